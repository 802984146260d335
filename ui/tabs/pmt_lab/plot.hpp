// The plots of the PMT lab, as plain data that can be drawn, saved and overlaid with measurements.
#pragma once

#include <optional>

#include "io/lab_table.hpp"
#include "ui/plots.hpp"

namespace lucerna::ui {

struct LabSeries {
    enum class Style { line, thin_line, filled_steps, points };

    std::string label;
    ImU32 colour = kAccent;
    Style style = Style::line;
    std::vector<double> x, y, errors;
};

/// A labelled vertical line.
struct LabMark {
    std::string label;
    double x;
};

struct LabPlot {
    std::string name;  ///< the stem of its files
    std::string title, x_label, y_label;
    DVec2 x_range{}, y_range{};
    std::vector<LabSeries> series;
    std::vector<LabMark> marks;

    /// How measured points are read for it, if they can be. Energies are shown as wavelengths, and shares in per cent.
    std::optional<LabAxis> axis;
    LabQuantity quantity = LabQuantity::fraction;
};

/// Values over angle and wavelength, in per cent.
struct LabMap {
    std::string title;
    std::vector<double> angles, wavelengths;
    std::vector<double> values;  ///< a row for each wavelength, the longest first
};

/// Every column of a file. Throws InputError.
std::vector<LabSeries> read_measured(const LabPlot& plot, const std::filesystem::path& file);

void draw_plot(Host& host, const LabPlot& plot, const std::vector<LabSeries>& measured, ImVec2 size);
void draw_map(Host& host, const LabMap& map, ImVec2 size);

}  // namespace lucerna::ui
