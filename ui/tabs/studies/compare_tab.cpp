#include <implot.h>

#include <algorithm>

#include "core/error.hpp"
#include "study/comparison.hpp"
#include "ui/model/pin.hpp"
#include "ui/plots.hpp"

namespace lucerna::ui {
namespace {

constexpr const char* kCompareWork = "Comparison";
constexpr std::array kSideColours{kAccent, kWarning};
constexpr double kLargePull = 3;

using Bin = Contrast::Bin;

/// In percent, of A (0) or B (1).
double fraction_of(const Contrast& contrast, const Bin& bin, std::size_t side) {
    return side == 0 ? 100 * double(bin.a) / double(contrast.total_a) : 100 * double(bin.b) / double(contrast.total_b);
}

/// The edges of the bins: in their unit, or else by rank.
std::vector<double> edges_of(const Contrast& contrast) {
    const bool ranked = contrast.unit.empty(), ids = contrast.unit == "id";
    std::vector<double> edges;
    edges.reserve(contrast.bins.size() + 1);
    for (const Bin& bin : contrast.bins)
        edges.push_back(ranked ? double(edges.size()) + 0.5 : bin.low - (ids ? 0.5 : 0));
    edges.push_back(ranked ? double(edges.size()) + 0.5 : contrast.bins.back().high + (ids ? 0.5 : 0));
    return edges;
}

void set_up_abscissa(const Contrast& contrast, const std::vector<double>& edges) {
    const std::string title =
        contrast.unit.empty() ? contrast.name + ", by rank" : fmt::format("{} ({})", contrast.name, contrast.unit);
    ImPlot::SetupAxis(ImAxis_X1, title.c_str());
    if (contrast.unit == "ns" && edges.back() > 20 * edges[0]) ImPlot::SetupAxisScale(ImAxis_X1, ImPlotScale_Log10);
    ImPlot::SetupAxisLimits(ImAxis_X1, edges[0], edges.back(), ImPlotCond_Always);
    if (contrast.name != "fates" && contrast.name != "hits") return;
    std::vector<std::string> words(contrast.bins.size());
    std::vector<const char*> labels(words.size());
    for (std::size_t i = 0; i < words.size(); ++i) {
        words[i] = contrast.bins[i].label;
        std::ranges::replace_if(words[i], [](char c) { return c == '_' || c == ' '; }, '\n');
        labels[i] = words[i].c_str();
    }
    if (labels.size() > 1)
        ImPlot::SetupAxisTicks(ImAxis_X1, 1, double(labels.size()), int(labels.size()), labels.data());
}

void draw_fractions(const Contrast& contrast, const std::vector<double>& edges,
                    const std::array<std::string, 2>& folders) {
    std::array<std::vector<double>, 2> heights;
    double least = HUGE_VAL, most = 0;
    for (std::size_t side = 0; side < 2; ++side) {
        for (std::size_t i = 0; i < contrast.bins.size(); ++i) {
            const double height = fraction_of(contrast, contrast.bins[i], side) / (edges[i + 1] - edges[i]);
            heights[side].push_back(height);
            least = height > 0 ? min(least, height) : least;
            most = max(most, height);
        }
        heights[side].push_back(heights[side].back());
    }

    set_up_abscissa(contrast, edges);
    const bool logarithmic = most > 100 * least;
    ImPlot::SetupAxis(ImAxis_Y1, contrast.unit.empty() ? "Share (%)" : fmt::format("% per {}", contrast.unit).c_str());
    ImPlot::SetupAxisScale(ImAxis_Y1, logarithmic ? ImPlotScale_Log10 : ImPlotScale_Linear);
    ImPlot::SetupAxisLimits(ImAxis_Y1, logarithmic ? least / 2 : 0, (logarithmic ? 2 : 1.15) * most, ImPlotCond_Always);
    ImPlot::SetupLegend(ImPlotLocation_NorthEast);
    for (std::size_t side = 0; side < 2; ++side) {
        ImPlot::SetNextLineStyle(as_vector(kSideColours[side]), em(side == 0 ? 0.2f : 0.1f));
        const std::filesystem::path name = (std::filesystem::path(folders[side]) / "").parent_path().filename();
        ImPlot::PlotStairs(plot_label(fmt::format("{}: {}", "AB"[side], name.native())).c_str(), edges.data(),
                           heights[side].data(), int(edges.size()));
    }
}

void draw_pulls(const Contrast& contrast, const std::vector<double>& edges) {
    set_up_abscissa(contrast, edges);
    const double reach = 1.15 * max(kLargePull + 1, std::fabs(contrast.worst()[0]->pull));
    ImPlot::SetupAxis(ImAxis_Y1, "Pull of B");
    ImPlot::SetupAxisLimits(ImAxis_Y1, -reach, reach, ImPlotCond_Always);
    const std::array limits{-kLargePull, kLargePull};
    ImPlot::SetNextLineStyle(as_vector(kMuted));
    ImPlot::PlotInfLines("##limits", limits.data(), 2, ImPlotInfLinesFlags_Horizontal);
    ImPlot::PushPlotClipRect();
    for (std::size_t i = 0; i < contrast.bins.size(); ++i) {
        const double pull = contrast.bins[i].pull;
        ImPlot::GetPlotDrawList()->AddRectFilled(ImPlot::PlotToPixels(edges[i], pull),
                                                 ImPlot::PlotToPixels(edges[i + 1], 0),
                                                 std::fabs(pull) > kLargePull ? kFailure : kMuted);
    }
    ImPlot::PopPlotClipRect();
}

Figure contrast_figure(const Contrast& contrast, const std::vector<double>& edges, bool pulls) {
    const bool ranked = contrast.unit.empty();
    Figure figure{"Comparison of " + contrast.name,
                  fmt::format("{} entries in A, and {} in B", grouped(contrast.total_a), grouped(contrast.total_b)),
                  {ranked ? contrast.name + ", by rank" : fmt::format("{} ({})", contrast.name, contrast.unit),
                   edges[0], edges.back(), contrast.unit == "ns" && edges[0] > 0 && edges.back() > 20 * edges[0]},
                  {pulls    ? "Pull of B"
                   : ranked ? "Share (%)"
                            : "% per " + contrast.unit}};
    for (std::size_t side = 0; side < (pulls ? 1 : 2); ++side) {
        Figure::Series& series = figure.series.emplace_back(side == 0 ? "A" : "B", Figure::Series::Style::steps, edges);
        for (std::size_t i = 0; i < contrast.bins.size(); ++i) {
            const Bin& bin = contrast.bins[i];
            series.y.push_back(pulls ? bin.pull : fraction_of(contrast, bin, side) / (edges[i + 1] - edges[i]));
        }
    }
    for (std::size_t i = 0; (contrast.name == "fates" || contrast.name == "hits") && i < contrast.bins.size(); ++i) {
        figure.x.names.push_back(contrast.bins[i].label);
        figure.x.places.push_back(double(i + 1));
    }
    return figure;
}

class CompareTab final : public Tab {
public:
    void draw_controls(Host& host) override {
        draw_folder(host, 0);
        draw_folder(host, 1);
        ImGui::Spacing();
        if (start_or_stop(host, kCompareWork, "Compare folders")) start(host);
        if (!result_) return;
        if (ImGui::Button("Save table…", {-FLT_MIN, 0})) save_csv(host, "comparison", to_csv(*result_));
        heading("Result");
        const char* const verdict = result_->agrees() ? "A and B agree" : "A and B differ";
        wrapped(verdict, result_->agrees() ? kGood : kFailure);
        landmark(verdict);
        for (const std::string& note : result_->notes) wrapped(note, kMuted);

        const auto histories = std::ranges::find(result_->contrasts, "histories", &Contrast::name);
        if (histories == result_->contrasts.end()) return;
        for (const Bin* bin : histories->worst()) {
            if (bin->history.empty()) continue;
            heading("Worst history");
            wrapped(fmt::format("{}, with a pull of {:+.1f}", bin->label, bin->pull));
            if (primary_button("Open it in the scene", -FLT_MIN)) open_history(host, *bin);
            tip("From the folder that has more of it. A click on any history in the table does the same");
            break;
        }
    }

    void draw_results(Host& host) override {
        if (!result_) return placeholder("Choose two pinned results, or results from Lucerna, Opticks or Geant4");
        draw_tests();
        draw_contrast(host, result_->contrasts[chosen_]);
    }

private:
    void draw_folder(Host& host, std::size_t side) {
        const char* const name = side == 0 ? "Folder A" : "Folder B";
        ImGui::PushID(name);
        text(name, kSideColours[side]);
        ImGui::SetNextItemWidth(-em(5));
        text_box("##folder", folders_[side], "An event folder");
        tip(folders_[side]);
        landmark(name);
        ImGui::SameLine();
        if (ImGui::Button("Choose…", {-FLT_MIN, 0})) {
            host.choose_file(
                {FileRequest::Kind::open_folder, name, {}, "", [this, side](const std::filesystem::path& folder) {
                     folders_[side] = folder;
                 }});
        }
        for (const Pin& pin : host.pins()) {
            if (&pin != &host.pins().front()) same_line_if_room(em(3.6f));
            if (toggle_button(pin.name.c_str(), folders_[side] == pin.name, "A pinned result"))
                folders_[side] = pin.name;
            landmark(fmt::format("{} as {}", pin.name, "AB"[side]));
        }
        ImGui::PopID();
    }

    void start(Host& host) {
        host.start(kCompareWork,
                   [this, folders = folders_, pins = host.pins()](Simulation&, Progress& progress) -> Host::Done {
                       if (folders[0].empty() || folders[1].empty()) throw InputError("Choose both folders");
                       const auto distributions = [&](const std::string& name) {
                           const auto pin = std::ranges::find(pins, name, &Pin::name);
                           return pin != pins.end() ? distributions_of(pin->tallies, pin->sensor_ids, name)
                                                    : distributions_of(name, progress);
                       };
                       const Comparison found = compare(distributions(folders[0]), distributions(folders[1]));
                       return [this, folders, found] {
                           compared_ = folders;
                           result_ = found;
                           chosen_ = std::ranges::min_element(found.contrasts, {}, &Contrast::probability) -
                                     found.contrasts.begin();
                       };
                   });
    }

    void open_history(Host& host, const Bin& bin) const {
        const std::string& name = compared_[bin.pull > 0 ? 1 : 0];
        if (std::ranges::count(host.pins(), name, &Pin::name) > 0)
            return host.notify("A pinned result keeps no photons to show", false);
        host.open(name, bin.history);
    }

    static bool begin_table(const char* id, std::initializer_list<const char*> columns, float height) {
        if (!ImGui::BeginTable(id, int(columns.size()),
                               ImGuiTableFlags_RowBg | (height > 0 ? ImGuiTableFlags_ScrollY : 0), {0, height}))
            return false;
        for (const char* const& column : columns)
            ImGui::TableSetupColumn(column, ImGuiTableColumnFlags_WidthStretch, &column == columns.begin() ? 2.5f : 1);
        ImGui::TableSetupScrollFreeze(0, 1);
        ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
        for (const char* const& column : columns) {
            ImGui::TableNextColumn();
            &column == columns.begin() ? text(column) : right_aligned(column);
        }
        return true;
    }

    /// Returns whether it was clicked.
    static bool draw_row(int id, const std::string& label, bool chosen, std::initializer_list<std::string> cells,
                         ImU32 colour) {
        ImGui::TableNextColumn();
        ImGui::PushID(id);
        const bool clicked = choosable(label, chosen, ImGuiSelectableFlags_SpanAllColumns);
        ImGui::PopID();
        for (const std::string& cell : cells) {
            ImGui::TableNextColumn();
            right_aligned(cell, &cell == cells.end() - 1 ? colour : 0);
        }
        return clicked;
    }

    void draw_tests() {
        if (!begin_table("tests", {"Distribution", "Chi-square", "ndf", "p", "Verdict"}, 0)) return;
        for (std::size_t i = 0; i < result_->contrasts.size(); ++i) {
            const Contrast& test = result_->contrasts[i];
            if (draw_row(int(i), test.name, i == chosen_,
                         {fmt::format("{:.1f}", test.chi_square), fmt::to_string(test.degrees),
                          fmt::format("{:.2g}", test.probability), test.agrees ? "agree" : "differ"},
                         test.agrees ? kGood : kFailure)) {
                chosen_ = i;
            }
        }
        ImGui::EndTable();
    }

    void draw_contrast(Host& host, const Contrast& contrast) const {
        const ImVec2 room = ImGui::GetContentRegionAvail() - ImGui::GetStyle().ItemSpacing;
        const std::vector<double> edges = edges_of(contrast);
        for (const bool pulls : {false, true}) {
            if (pulls) ImGui::SameLine();
            ImGui::BeginGroup();
            if (ImPlot::BeginPlot(pulls ? "##pulls" : "##shares", {room.x / 2, 0.6f * room.y},
                                  ImPlotFlags_NoMenus | ImPlotFlags_NoMouseText)) {
                pulls ? draw_pulls(contrast, edges) : draw_fractions(contrast, edges, compared_);
                ImPlot::EndPlot();
                plot_export(
                    host, pulls ? "pulls" : "shares", [&] { return to_csv(Comparison{{contrast}}); },
                    [&] { return contrast_figure(contrast, edges, pulls); });
            }
            ImGui::EndGroup();
        }

        if (!begin_table("bins", {"Largest pulls", "A", "A (%)", "B", "B (%)", "Pull"}, max(em(), 0.4f * room.y)))
            return;
        const std::vector<const Bin*> worst = contrast.worst();
        ImGuiListClipper clipper;
        for (clipper.Begin(int(worst.size())); clipper.Step();) {
            for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
                const Bin& bin = *worst[row];
                const bool clicked =
                    draw_row(row, bin.label, false,
                             {grouped(bin.a), fmt::format("{:.4g}", fraction_of(contrast, bin, 0)), grouped(bin.b),
                              fmt::format("{:.4g}", fraction_of(contrast, bin, 1)), fmt::format("{:+.1f}", bin.pull)},
                             std::fabs(bin.pull) > kLargePull ? kFailure : 0);
                if (clicked && !bin.history.empty()) open_history(host, bin);
            }
        }
        ImGui::EndTable();
    }

    std::array<std::string, 2> folders_, compared_;
    std::optional<Comparison> result_;
    std::size_t chosen_ = 0;
};

}  // namespace

std::unique_ptr<Tab> make_compare_tab() { return std::make_unique<CompareTab>(); }

}  // namespace lucerna::ui
