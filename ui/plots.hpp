// What every plot and table needs besides ImPlot.
#pragma once

#include "ui/widgets.hpp"

namespace lucerna::ui {

/// For a user's words in a title or a legend, which ImPlot would cut short at "##".
std::string plot_label(std::string words);

/// Call straight after ImPlot::EndPlot(). It puts a small Save button in the corner, which offers the figure and the
/// text that the two functions make. `name` is the stem of the file's name.
void plot_export(Host& host, const std::string& name, const std::function<std::string()>& csv,
                 const std::function<Figure()>& figure);
/// Asks where, and writes the text.
void save_csv(Host& host, const std::string& name, std::string csv);

}  // namespace lucerna::ui
