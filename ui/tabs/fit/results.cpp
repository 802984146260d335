#include "ui/tabs/fit/results.hpp"

#include <fmt/format.h>
#include <implot.h>

#include <algorithm>
#include <map>

#include "scene/scene.hpp"
#include "ui/model/pin.hpp"
#include "ui/plots.hpp"
#include "ui/quantities.hpp"
#include "ui/tabs/pmt_lab/plot.hpp"

namespace lucerna::ui {
namespace {

/// The first column takes what the others leave.
bool begin_results_table(const char* id, std::initializer_list<std::pair<const char*, float>> columns,
                         ImGuiTableFlags flags) {
    if (!ImGui::BeginTable(id, int(columns.size()), ImGuiTableFlags_RowBg | ImGuiTableFlags_PadOuterX | flags))
        return false;
    for (const auto& [title, ems] : columns)
        ImGui::TableSetupColumn(title, ems > 0 ? ImGuiTableColumnFlags_WidthFixed : ImGuiTableColumnFlags_WidthStretch,
                                em(ems));
    ImGui::TableSetupScrollFreeze(0, 1);
    ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
    for (const auto& [title, ems] : columns) {
        ImGui::TableNextColumn();
        ems > 0 ? right_aligned(title, kMuted) : text(title, kMuted);
    }
    return true;
}

void draw_values(const FitResult& result) {
    if (!begin_results_table("values", {{"Parameter", 0}, {"Value", 11}, {"Most correlated with", 13}}, 0)) return;
    for (std::size_t i = 0; i < result.parameters.size(); ++i) {
        const FitResult::Value& one = result.parameters[i];
        ImGui::TableNextColumn();
        text(fmt::format("{}. {}", i + 1, one.key));
        ImGui::TableNextColumn();
        const int decimals =
            one.error > 0 && std::isfinite(one.error) ? clamp(1 - int(std::floor(std::log10(one.error))), 0, 9) : 3;
        right_aligned(one.is_determined ? fmt::format("{:.{}f} ± {:.{}f}", one.value, decimals, one.error, decimals)
                                        : "not determined",
                      one.is_determined && !one.is_at_bound ? 0 : kWarning);
        ImGui::TableNextColumn();
        std::pair<double, std::size_t> strongest{0, i};
        for (std::size_t k = 0; k < result.covariance.size() && i < result.covariance.size(); ++k) {
            const double correlation =
                result.covariance[i][k] / std::sqrt(result.covariance[i][i] * result.covariance[k][k]);
            if (k != i && std::fabs(correlation) > std::fabs(strongest.first)) strongest = {correlation, k};
        }
        if (strongest.second != i)
            right_aligned(fmt::format("{}, by {:+.2f}", strongest.second + 1, strongest.first), kMuted);
    }
    ImGui::EndTable();
}

LabPlot course_plot(const FitCourse& course) {
    LabPlot plot{"fit-course",
                 "Convergence",
                 "Iteration",
                 "Value over the latest",
                 {0.8, max(double(course.iterations.size()), 2.0) + 0.2},
                 {0.98, 1.02}};
    for (std::size_t i = 0; i < course.result.parameters.size(); ++i) {
        LabSeries& series =
            plot.series.emplace_back(std::to_string(i + 1), ImGui::GetColorU32(ImPlot::GetColormapColor(int(i))));
        for (const std::vector<FitResult::Value>& values : course.iterations) {
            const double ratio = values.at(i).value / course.result.parameters[i].value;
            if (!std::isfinite(ratio)) continue;
            series.x.push_back(double(series.x.size() + 1));
            series.y.push_back(ratio);
            plot.y_range = {min(plot.y_range.x, ratio - 0.02), max(plot.y_range.y, ratio + 0.02)};
        }
    }
    return plot;
}

LabPlot pull_plot(const FitResult& result) {
    constexpr int kBins = 24;
    constexpr double kReach = 6, kWidth = 2 * kReach / kBins;
    LabSeries found{"pulls", kAccent, LabSeries::Style::filled_steps, {}, std::vector<double>(kBins + 1)},
        normal{"unit Gaussian", kMuted, LabSeries::Style::thin_line};
    for (int i = 0; i <= kBins; ++i) found.x.push_back(i * kWidth - kReach);
    for (const FitResult::Pull& pull : result.pulls) {
        if (std::isfinite(pull.pull)) ++found.y[std::size_t(clamp((pull.pull + kReach) / kWidth, 0.0, kBins - 1.0))];
    }
    for (int i = 0; i <= 5 * kBins; ++i) {
        normal.x.push_back(i * kWidth / 5 - kReach);
        normal.y.push_back(double(result.pulls.size()) * kWidth * std::exp(-square(normal.x.back()) / 2) /
                           std::sqrt(kTwoPi));
    }
    return {"fit-pulls",
            "Pulls of the sensors",
            "(Data − model) / error",
            "Sensors",
            {-kReach, kReach},
            {0, 1.1 * std::max({std::ranges::max(found.y), std::ranges::max(normal.y), 1.0})},
            {found, normal}};
}

}  // namespace

std::optional<std::string> draw_ranking(Host& host, const Ranking& ranking) {
    if (toggle_button("Save table…", false, "As CSV")) save_csv(host, "sensitivity", to_csv(ranking));
    ImGui::SameLine();
    wrapped(
        fmt::format("How the {} hits change when a property rises by 1%. Click one to fit it.", rounded(ranking.hits)),
        kMuted);
    for (const std::string& warning : ranking.warnings) wrapped(warning, kWarning);
    std::optional<std::string> clicked;
    if (!begin_results_table("ranking", {{"Property", 0}, {"Change (%)", 10}, {"", 10}}, ImGuiTableFlags_ScrollY))
        return clicked;
    for (const Sensitivity& row : ranking.rows) {
        const Change change{row.change, row.error};
        ImGui::TableNextColumn();
        ImGui::PushID(&row);
        if (choosable(row.key, false, ImGuiSelectableFlags_SpanAllColumns)) clicked = row.key;
        if (ImGui::IsItemVisible()) landmark(fmt::format("rank {}", &row - ranking.rows.data() + 1));
        ImGui::PopID();
        ImGui::TableNextColumn();
        right_aligned(change.text(""), change.is_significant() ? 0 : kMuted);
        ImGui::TableNextColumn();
        const ImVec2 middle = ImGui::GetCursorScreenPos() + ImVec2(em(5), 0);
        const float reach = em(4.8f) * float(row.change / max(std::fabs(ranking.rows[0].change), 1e-30));
        ImGui::GetWindowDrawList()->AddRectFilled(middle + ImVec2(min(reach, -0.5f), em(0.15f)),
                                                  middle + ImVec2(max(reach, 0.5f), em(0.9f)),
                                                  !change.is_significant() ? kMuted
                                                  : row.change > 0         ? kAccent
                                                                           : kWarning);
    }
    ImGui::EndTable();
    return clicked;
}

void draw_fit(Host& host, const FitCourse& course) {
    const FitResult& result = course.result;
    const std::string state = !course.has_ended  ? fmt::format("Iteration {}", result.iterations)
                              : result.converged ? "Converged"
                                                 : "Not converged";
    text(state, !course.has_ended ? kMuted : result.converged ? kGood : kFailure);
    landmark("fit: " + state);
    ImGui::SameLine();
    text(fmt::format("Chi-square {:.1f} for {} degrees of freedom, p = {:.2g}", result.chi2, result.ndf,
                     result.probability));
    for (const std::string& warning : result.warnings) wrapped(warning, kWarning);
    draw_values(result);
    const ImVec2 room = ImGui::GetContentRegionAvail(),
                 size{(room.x - ImGui::GetStyle().ItemSpacing.x) / 2, max(room.y, em(10))};
    for (const LabPlot& plot : {course_plot(course), pull_plot(result)}) {
        ImGui::BeginGroup();
        draw_plot(host, plot, {}, size);
        ImGui::EndGroup();
        ImGui::SameLine();
    }
}

std::vector<double> pulls_by_sensor(const FitResult& result, std::size_t measurement, const Scene& scene) {
    std::map<std::uint32_t, double> by_id;
    for (const FitResult::Pull& pull : result.pulls) {
        if (pull.measurement == measurement) by_id[pull.sensor_id] = pull.pull;
    }
    std::vector<double> pulls;
    for (const Sensor& sensor : scene.sensors().list())
        pulls.push_back(by_id.contains(sensor.id) ? by_id[sensor.id] : NAN);
    return pulls;
}

}  // namespace lucerna::ui
