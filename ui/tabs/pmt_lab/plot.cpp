#include "ui/tabs/pmt_lab/plot.hpp"

#include <fmt/format.h>
#include <implot.h>

#include <algorithm>
#include <array>

#include "io/csv.hpp"

namespace lucerna::ui {
namespace {

/// While it lives, a plot's text is small, and its last tick label has room.
class PlotStyle {
public:
    PlotStyle() { ImPlot::PushStyleVar(ImPlotStyleVar_PlotPadding, ImVec2(em(0.7f), em(0.35f))); }
    PlotStyle(const PlotStyle&) = delete;
    PlotStyle& operator=(const PlotStyle&) = delete;
    ~PlotStyle() { ImPlot::PopStyleVar(); }

private:
    SmallType small_;
};

void draw_series(const LabSeries& series, std::size_t id) {
    const std::string label = fmt::format("{} ##{}", plot_label(series.label), id);
    const ImVec4 colour = as_vector(series.colour);
    const double *x = series.x.data(), *y = series.y.data();
    const int count = int(series.x.size());
    if (!series.errors.empty()) {
        ImPlot::SetNextErrorBarStyle(colour, 0, em(0.08f));
        ImPlot::PlotErrorBars(label.c_str(), x, y, series.errors.data(), count);
    }
    ImPlot::SetNextLineStyle(colour, em(series.style == LabSeries::Style::line ? 0.17f : 0.1f));
    if (series.style == LabSeries::Style::points) {
        ImPlot::SetNextMarkerStyle(ImPlotMarker_Circle, em(0.2f), colour, 1, colour);
        ImPlot::PlotScatter(label.c_str(), x, y, count);
    } else if (series.style == LabSeries::Style::filled_steps) {
        ImPlot::SetNextFillStyle(colour, 0.25f);
        ImPlot::PlotStairs(label.c_str(), x, y, count, ImPlotStairsFlags_Shaded);
    } else {
        ImPlot::PlotLine(label.c_str(), x, y, count);
    }
}

void draw_marks(const std::vector<LabMark>& marks) {
    ImDrawList& list = *ImPlot::GetPlotDrawList();
    const float top = ImPlot::GetPlotPos().y, bottom = top + ImPlot::GetPlotSize().y;
    ImPlot::PushPlotClipRect();
    for (const LabMark& mark : marks) {
        const float x = std::round(ImPlot::PlotToPixels(mark.x, 0).x);
        for (int dash = 0; top + em(0.5f) * float(dash) < bottom; ++dash) {
            const float y = top + em(0.5f) * float(dash);
            list.AddLine({x, y}, {x, y + em(0.25f)}, kMuted);
        }
        // Of two, the first is labelled on its left, so that they do not run into each other.
        const bool left = marks.size() > 1 && &mark == &marks.front();
        const float start = left ? x - em(0.25f) - ImGui::CalcTextSize(mark.label.c_str()).x : x + em(0.3f);
        list.AddText({start, top + em(0.1f)}, kMuted, mark.label.c_str());
    }
    ImPlot::PopPlotClipRect();
}

/// A row for each abscissa, with empty cells where a series has no point.
std::string plot_csv(const LabPlot& plot, const std::vector<LabSeries>& measured) {
    std::string text = csv_text(plot.x_label);
    const char* const unit = plot.y_label.ends_with("(%)") ? " (%)" : "";
    std::map<std::pair<double, int>, std::map<int, double>> rows;
    int columns = 0;
    for (const std::vector<LabSeries>* group : {&plot.series, &measured}) {
        for (const LabSeries& series : *group) {
            text += ',' + csv_text(series.label + unit);
            if (!series.errors.empty()) text += ',' + csv_text(series.label + " error" + unit);
            std::map<double, int> repeats;
            for (std::size_t i = 0; i < series.x.size(); ++i) {
                std::map<int, double>& row = rows[{series.x[i], repeats[series.x[i]]++}];
                row[columns] = series.y[i];
                if (!series.errors.empty()) row[columns + 1] = series.errors[i];
            }
            columns += series.errors.empty() ? 1 : 2;
        }
    }
    for (const auto& [where, row] : rows) {
        text += fmt::format("\n{:.7g}", where.first);
        for (int column = 0; column < columns; ++column)
            text += row.contains(column) ? fmt::format(",{:.7g}", row.at(column)) : ",";
    }
    return text + '\n';
}

Figure plot_figure(const LabPlot& plot, const std::vector<LabSeries>& measured, DVec2 y_range) {
    Figure figure{plot.title, "", {plot.x_label, plot.x_range.x, plot.x_range.y}, {plot.y_label, y_range.x, y_range.y}};
    for (const LabMark& mark : plot.marks)
        figure.note += fmt::format("{}{} at {:.3g}", figure.note.empty() ? "" : ", ", mark.label, mark.x);
    for (const std::vector<LabSeries>* group : {&plot.series, &measured}) {
        for (const LabSeries& series : *group) {
            using enum Figure::Series::Style;
            const auto style = series.style == LabSeries::Style::points         ? points
                               : series.style == LabSeries::Style::filled_steps ? filled_steps
                                                                                : line;
            figure.series.push_back({series.label, style, series.x, series.y, series.errors});
        }
    }
    return figure;
}

std::string map_csv(const LabMap& map) {
    std::string text = fmt::format("wavelength (nm),angle (deg),{}\n", csv_text(map.title));
    for (std::size_t i = 0; i < map.values.size(); ++i) {
        text += fmt::format("{:g},{:g},{:.7g}\n", map.wavelengths[map.wavelengths.size() - 1 - i / map.angles.size()],
                            map.angles[i % map.angles.size()], map.values[i]);
    }
    return text;
}

}  // namespace

std::vector<LabSeries> read_measured(const LabPlot& plot, const std::filesystem::path& file) {
    constexpr std::array kColours{IM_COL32(176, 182, 192, 255), IM_COL32(250, 224, 96, 255),
                                  IM_COL32(226, 140, 240, 255)};
    std::vector<LabSeries> all;
    for (const LabColumn& column : read_lab_columns(file, *plot.axis, plot.quantity)) {
        LabSeries series{fmt::format("{} {}", file.filename().native(), column.name),
                         kColours[all.size() % kColours.size()], LabSeries::Style::points};
        for (const DVec2 point : column.points) {
            series.x.push_back(plot.axis == LabAxis::energy_ev ? kHc / point.x : point.x);
            series.y.push_back(point.y * (plot.quantity == LabQuantity::fraction ? 100 : 1));
        }
        all.push_back(std::move(series));
    }
    return all;
}

void draw_plot(Host& host, const LabPlot& plot, const std::vector<LabSeries>& measured, ImVec2 size) {
    const PlotStyle style;
    DVec2 y_range = plot.y_range;
    for (const LabSeries& series : measured) y_range.y = std::max(y_range.y, 1.05 * std::ranges::max(series.y));
    // A plot keeps its zoom until its ranges change.
    const std::string id =
        fmt::format("{}##{} {} {} {}", plot.title, plot.name, plot.x_range.x, plot.x_range.y, y_range.y);
    if (!ImPlot::BeginPlot(id.c_str(), size, ImPlotFlags_NoMenus)) return;
    ImPlot::SetupAxes(plot.x_label.c_str(), plot.y_label.c_str());
    ImPlot::SetupAxesLimits(plot.x_range.x, plot.x_range.y, y_range.x, y_range.y);
    ImPlot::SetupLegend(ImPlotLocation_South, ImPlotLegendFlags_Horizontal | ImPlotLegendFlags_Outside);
    draw_marks(plot.marks);
    std::size_t count = 0;
    for (const std::vector<LabSeries>* group : {&plot.series, &measured}) {
        for (const LabSeries& series : *group) draw_series(series, count++);
    }
    ImPlot::EndPlot();
    plot_export(
        host, plot.name, [&] { return plot_csv(plot, measured); },
        [&] { return plot_figure(plot, measured, y_range); });
}

void draw_map(Host& host, const LabMap& map, ImVec2 size) {
    const PlotStyle style;
    const double most = std::max(std::ceil(std::ranges::max(map.values)), 1.0);
    const DVec2 half{(map.angles[1] - map.angles[0]) / 2, (map.wavelengths[1] - map.wavelengths[0]) / 2};
    const ImPlotPoint low(map.angles.front() - half.x, map.wavelengths.front() - half.y);
    const ImPlotPoint high(map.angles.back() + half.x, map.wavelengths.back() + half.y);
    const float bar = em(4.4f);
    ImGui::BeginGroup();
    ImPlot::PushColormap(ImPlotColormap_Viridis);
    if (ImPlot::BeginPlot(map.title.c_str(), {size.x - bar, size.y}, ImPlotFlags_NoMenus | ImPlotFlags_NoLegend)) {
        ImPlot::SetupAxes("Angle of incidence in the medium (deg)", "Wavelength (nm)", ImPlotAxisFlags_NoGridLines,
                          ImPlotAxisFlags_NoGridLines);
        ImPlot::SetupAxesLimits(low.x, high.x, low.y, high.y, ImPlotCond_Always);
        ImPlot::PlotHeatmap("map", map.values.data(), int(map.wavelengths.size()), int(map.angles.size()), 0, most,
                            nullptr, low, high);
        ImPlot::EndPlot();
    }
    ImGui::SameLine(0, 0);
    ImPlot::ColormapScale("##scale", 0, most, {bar, size.y});
    ImPlot::PopColormap();
    ImGui::EndGroup();
    plot_export(
        host, "pmt-map", [&] { return map_csv(map); },
        [&] {
            Figure::Cells cells{{map.title, 0, most}, map.angles.size()};
            for (auto end = map.values.end(); end != map.values.begin(); end -= std::ptrdiff_t(cells.columns))
                cells.values.insert(cells.values.end(), end - std::ptrdiff_t(cells.columns), end);
            return Figure{map.title,
                          "",
                          {"Angle of incidence in the medium (deg)", low.x, high.x},
                          {"Wavelength (nm)", low.y, high.y},
                          {},
                          cells};
        });
}

}  // namespace lucerna::ui
