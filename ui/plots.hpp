// What every plot and table needs besides ImPlot.
#pragma once

#include "ui/widgets.hpp"

namespace lucerna::ui {

/// For a user's words in a title or a legend, which ImPlot would cut short at "##".
std::string plot_label(std::string words);

/// What a saved picture takes in: the plot, or its whole window if it cannot be read without its neighbours.
enum class Pictured { plot, window };

/// Call straight after ImPlot::EndPlot(), or a table's end. It puts a small Save button in the corner, which offers
/// the picture as PNG and the text that `csv` makes. `name` is the stem of the file's name.
void plot_export(Host& host, const std::string& name, const std::function<std::string()>& csv,
                 Pictured pictured = Pictured::plot);
/// Asks where, and writes the text.
void save_csv(Host& host, const std::string& name, std::string csv);

}  // namespace lucerna::ui
