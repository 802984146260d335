#include "ui/panels/histogram.hpp"

#include <fmt/format.h>
#include <implot.h>

#include <algorithm>
#include <numeric>

namespace lucerna::ui {
namespace {

constexpr int kMaxBins = 170;

struct Bars {
    std::vector<double> edges;           ///< one more than there are bins
    std::vector<double> values, errors;  ///< the last value comes twice, to close the outline
    std::vector<double> centres;
};

/// The least of 1, 2, 5, 10, 20 ... that leaves no more than `most` bins.
std::size_t bins_to_join(double fine_bins, double most) {
    for (std::size_t decade = 1;; decade *= 10) {
        for (const std::size_t step : {1, 2, 5}) {
            if (fine_bins <= most * double(step * decade)) return step * decade;
        }
    }
}

Bars join(const FineBins& fine, std::size_t joined) {
    Bars bars;
    for (std::size_t first = 0; first < fine.counts.size(); first += joined) {
        const auto part = fine.counts.subspan(first, min(joined, fine.counts.size() - first));
        const auto count = double(std::accumulate(part.begin(), part.end(), std::uint64_t{0}));
        bars.edges.push_back(fine.low + double(first) * fine.width);
        bars.centres.push_back(bars.edges.back() + 0.5 * double(joined) * fine.width);
        bars.values.push_back(count * fine.weight);
        bars.errors.push_back(std::sqrt(count) * fine.weight);
    }
    bars.edges.push_back(fine.low + double(bars.values.size() * joined) * fine.width);
    bars.values.push_back(bars.values.empty() ? 0 : bars.values.back());
    return bars;
}

/// From the first count to where all but `tail` of them have come, with a margin.
std::pair<double, double> natural_limits(const FineBins& fine, double tail) {
    const auto total = double(std::accumulate(fine.counts.begin(), fine.counts.end(), std::uint64_t{0}));
    std::size_t first = 0, last = 0;
    for (std::uint64_t below = 0; last < fine.counts.size() && double(below) < (1 - tail) * total;
         below += fine.counts[last++]) {
        if (below == 0) first = last;
    }
    const double margin = max(0.04 * double(last - first), 3.0);
    return {fine.low + (double(first) - margin) * fine.width, fine.low + (double(last) + margin) * fine.width};
}

/// In bins near to a width, and scaled to it.
Bars join_to_width(const FineBins& fine, double width) {
    const auto joined = std::size_t(max(1.0, std::round(width / fine.width)));
    FineBins scaled = fine;
    scaled.weight *= width / (double(joined) * fine.width);
    return join(scaled, joined);
}

void plot(const char* name, Bars bars, ImU32 colour, double floor, float fill = 0.22f) {
    const int bins = int(bars.centres.size());
    for (double& value : bars.values) value = max(value, floor);
    ImPlot::SetNextLineStyle(as_vector(colour));
    ImPlot::SetNextFillStyle(as_vector(colour), fill);
    ImPlot::PlotStairs(name, bars.edges.data(), bars.values.data(), bins + 1, ImPlotStairsFlags_Shaded);
    ImPlot::SetNextErrorBarStyle(as_vector(colour), 0);
    ImPlot::PlotErrorBars(name, bars.centres.data(), bars.values.data(), bars.errors.data(), bins);
}

double tallest(const Bars& bars, std::pair<double, double> limits) {
    double top = 1;
    for (std::size_t i = 0; i < bars.centres.size(); ++i) {
        if (bars.edges[i + 1] > limits.first && bars.edges[i] < limits.second)
            top = max(top, bars.values[i] + bars.errors[i]);
    }
    return top;
}

std::string to_csv(const Bars& all, const std::optional<Bars>& chosen) {
    std::string csv = chosen ? "from,to,count,error,chosen,chosen_error\n" : "from,to,count,error\n";
    std::size_t first = 0, end = all.centres.size();
    while (end > 0 && all.values[end - 1] == 0) --end;
    while (first < end && all.values[first] == 0) ++first;
    for (std::size_t i = first; i < end; ++i) {
        csv +=
            fmt::format("{:.7g},{:.7g},{:.10g},{:.6g}", all.edges[i], all.edges[i + 1], all.values[i], all.errors[i]);
        csv += chosen ? fmt::format(",{:.10g},{:.6g}\n", chosen->values[i], chosen->errors[i]) : "\n";
    }
    return csv;
}

/// How many entries there are, and how many of them lie outside the limits or beyond the last bin.
std::string entries_text(const Histogram::Data& data, std::pair<double, double> limits) {
    double below = 0, within = 0, above = double(data.all.overflow);
    for (std::size_t i = 0; i < data.all.counts.size(); ++i) {
        const double centre = data.all.low + (double(i) + 0.5) * data.all.width;
        (centre < limits.first ? below : centre > limits.second ? above : within) += double(data.all.counts[i]);
    }
    const auto count = [&](double part) { return grouped(std::llround(part * data.all.weight)); };
    std::string words = count(below + within + above) + " entries";
    if (below > 0) words += fmt::format(", {} below the range", count(below));
    if (above > 0) words += fmt::format(", {} above the range", count(above));
    return data.all.weight > 1 ? fmt::format("{}; from a sample of one in {:.3g}", words, data.all.weight) : words;
}

Figure::Series series_of(const char* label, Bars bars) {
    bars.values.pop_back();
    return {label, Figure::Series::Style::filled_steps, std::move(bars.edges), std::move(bars.values),
            std::move(bars.errors)};
}

int format_count(double value, char* out, int size, void* /*unused*/) {
    return std::snprintf(out, size, "%s", rounded(value).c_str());
}

}  // namespace

bool Histogram::drag_range(view::Range& range, double bin_width) {
    const double here = std::round(ImPlot::GetPlotMousePos().x / bin_width) * bin_width;
    if (ImPlot::IsPlotHovered() && ImGui::IsMouseClicked(ImGuiMouseButton_Left)) drag_start_ = here;
    const view::Range shown =
        drag_start_ ? view::Range{float(min(*drag_start_, here)), float(max(*drag_start_, here))} : range;
    if (shown != view::Range{}) {
        const ImPlotRect limits = ImPlot::GetPlotLimits();
        ImPlot::PushPlotClipRect();
        ImPlot::GetPlotDrawList()->AddRectFilled(ImPlot::PlotToPixels(shown.low, limits.Y.Max),
                                                 ImPlot::PlotToPixels(shown.high, limits.Y.Min),
                                                 ImGui::GetColorU32(kAccent, 0.14f));
        ImPlot::PopPlotClipRect();
    }
    if (!drag_start_ || ImGui::IsMouseDown(ImGuiMouseButton_Left)) return false;
    drag_start_.reset();
    const view::Range before = std::exchange(range, shown.low < shown.high ? shown : view::Range{});
    return range != before;
}

bool Histogram::draw(Host& host, const Data& data, view::Range* range) {
    if ((std::exchange(edition_, data.edition) != data.edition && !moved_) || refit_) {
        limits_ = natural_limits(data.all, data.tail);
        moved_ = refit_ = false;
    }
    if (log_x) limits_.first = max(limits_.first, min(data.all.width, limits_.second / 10));
    const double most_bins = clamp(double(ImGui::GetContentRegionAvail().x / em(0.25f)), 20.0, double(kMaxBins));
    const auto total = double(std::accumulate(data.all.counts.begin(), data.all.counts.end(), std::uint64_t{0}));
    const std::size_t joined = bins_to_join(min((limits_.second - limits_.first) / data.all.width, 1e6),
                                            min(most_bins, 12 + 2 * std::sqrt(total)));
    const Bars all = join(data.all, joined);
    const std::optional<Bars> chosen = data.chosen ? std::optional(join(*data.chosen, joined)) : std::nullopt;
    const double bin_width = double(joined) * data.all.width;
    const std::optional<Bars> pinned =
        data.pinned ? std::optional(join_to_width(*data.pinned, bin_width)) : std::nullopt;
    const double top = max(tallest(all, limits_), pinned ? tallest(*pinned, limits_) : 0);
    const std::string across =
        labels_.unit.empty() ? labels_.quantity : fmt::format("{} ({})", labels_.quantity, labels_.unit);
    const std::string up = labels_.unit.empty()
                               ? labels_.counted
                               : fmt::format("{} / {:.3g} {}", labels_.counted, bin_width, labels_.unit);

    const std::string entries = entries_text(data, limits_);
    const DVec2 heights{log_y ? 0.5 : 0, top * (log_y ? 3 : 1.16)};

    // The left button chooses a range, so the right one pans.
    const ImPlotInputMap usual = ImPlot::GetInputMap();
    ImPlot::GetInputMap().Pan = ImGuiMouseButton_Right;
    const SmallType small;
    bool changed = false;
    clicked_.reset();
    const bool drawn = ImPlot::BeginPlot(("##" + labels_.name).c_str(), {-1, -1},
                                         ImPlotFlags_NoMenus | ImPlotFlags_NoBoxSelect | ImPlotFlags_NoMouseText |
                                             (chosen || pinned ? 0 : ImPlotFlags_NoLegend));
    if (drawn) {
        ImPlot::SetupAxes(across.c_str(), up.c_str(), ImPlotAxisFlags_NoHighlight, ImPlotAxisFlags_NoHighlight);
        ImPlot::SetupAxisScale(ImAxis_X1, log_x ? ImPlotScale_Log10 : ImPlotScale_Linear);
        ImPlot::SetupAxisScale(ImAxis_Y1, log_y ? ImPlotScale_Log10 : ImPlotScale_Linear);
        ImPlot::SetupAxisFormat(ImAxis_Y1, format_count);
        const std::pair<double, double> before = limits_;
        ImPlot::SetupAxisLinks(ImAxis_X1, &limits_.first, &limits_.second);
        ImPlot::SetupAxisLimits(ImAxis_Y1, heights.x, heights.y, ImPlotCond_Always);
        ImPlot::SetupLegend(ImPlotLocation_East, ImPlotLegendFlags_NoButtons);
        if (pinned) plot("pinned", *pinned, kWarning, log_y ? 0.1 : 0, 0);
        plot(pinned && !chosen ? "now" : "all", all, chosen ? kMuted : kAccent, log_y ? 0.1 : 0);
        if (chosen) plot("chosen", *chosen, kAccent, log_y ? 0.1 : 0);
        const ImVec2 corner = ImPlot::GetPlotPos() + ImVec2(ImPlot::GetPlotSize().x - em(0.4f), em(0.1f));
        ImPlot::PushPlotClipRect();
        ImPlot::GetPlotDrawList()->AddText(corner - ImVec2(ImGui::CalcTextSize(entries.c_str()).x, 0), kMuted,
                                           entries.c_str());
        ImPlot::PopPlotClipRect();
        if (data.mark) {
            ImPlot::SetNextLineStyle(as_vector(kWarning));
            ImPlot::PlotInfLines("##mark", &*data.mark, 1);
        }
        landmark("plot " + labels_.name, ImPlot::GetPlotPos(), ImPlot::GetPlotPos() + ImPlot::GetPlotSize());
        if (ImPlot::IsPlotHovered() && ImGui::IsMouseClicked(ImGuiMouseButton_Left))
            clicked_ = ImPlot::GetPlotMousePos().x;
        changed = range != nullptr && drag_range(*range, bin_width);
        refit_ = ImPlot::IsPlotHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
        ImPlot::EndPlot();
        moved_ = moved_ || limits_ != before;
    }
    ImPlot::GetInputMap() = usual;
    const auto figure = [&] {
        Figure made{labels_.title,
                    entries,
                    {across, limits_.first, limits_.second, log_x},
                    {up, heights.x, heights.y, log_y},
                    {series_of("all", all)}};
        if (chosen) made.series.push_back(series_of("chosen", *chosen));
        if (pinned) made.series.push_back(series_of("pinned", *pinned));
        return made;
    };
    if (drawn) plot_export(host, labels_.name, [&] { return to_csv(all, chosen); }, figure);
    return changed;
}

namespace {

/// Scales the pin's counts to the number of events that is shown.
FineBins as_many_events(FineBins pinned, const Workbench& workbench) {
    pinned.weight *= workbench.shown().sample()->events / workbench.reference()->events;
    return pinned;
}

/// Returns false if there is nothing to plot.
bool draw_scale_buttons(const Workbench& workbench, Histogram& histogram, bool sampled) {
    if (workbench.tallies() == nullptr || workbench.tallies()->hits == 0) {
        placeholder(workbench.tallies() == nullptr ? "Run an event to see its hits"
                    : workbench.tallies()->photons == 0
                        ? "This event has no photons"
                        : "No photon was detected. The loss budget tells where they ended.");
        return false;
    }
    ImGui::BeginGroup();
    if (toggle_button("log y", histogram.log_y, "A logarithmic scale of counts")) histogram.log_y = !histogram.log_y;
    if (toggle_button("log x", histogram.log_x, "A logarithmic scale across")) histogram.log_x = !histogram.log_x;
    if (sampled && workbench.shown().all().weight > 1) {
        text("sample", kMuted);
        tip(fmt::format("From one photon in {:.3g}, scaled up", workbench.shown().all().weight));
    }
    ImGui::EndGroup();
    ImGui::SameLine();
    return true;
}

}  // namespace

FineBins hit_times_of(const view::FilteredTallies& filtered) {
    const view::Range range = filtered.even_range;
    return {range.low, to_digits((range.high - range.low) / view::kEvenTimeBins, 3), filtered.even_times,
            filtered.weight,
            filtered.tallies.hits -
                std::accumulate(filtered.even_times.begin(), filtered.even_times.end(), std::uint64_t{0})};
}

void HitPlots::draw_times(Workbench& workbench) {
    if (!draw_scale_buttons(workbench, times_, true)) return;
    const Shown& shown = workbench.shown();
    view::Filter filter = shown.filter();
    const auto chosen = shown.is_filtered() ? std::optional(hit_times_of(shown.chosen())) : std::nullopt;
    const Pin* const pin = workbench.reference();
    const auto pinned =
        pin != nullptr ? std::optional(as_many_events(hit_times_of(pin->sampled), workbench)) : std::nullopt;
    if (times_.draw(workbench, {hit_times_of(shown.all()), chosen, workbench.editions, 0.02, pinned}, &filter.time))
        workbench.set_filter(filter);
}

void HitPlots::draw_wavelengths(Workbench& workbench) {
    const Shown& shown = workbench.shown();
    if (shown.sample() && !shown.sample()->has_wavelengths) return placeholder("This folder holds no wavelengths");
    if (!draw_scale_buttons(workbench, wavelengths_, shown.is_filtered())) return;
    view::Filter filter = shown.filter();
    const auto chosen =
        shown.is_filtered()
            ? std::optional(FineBins{0, 1, shown.chosen().tallies.details.hit_wavelengths, shown.chosen().weight})
            : std::nullopt;
    const Pin* const pin = workbench.reference();
    const auto pinned = pin != nullptr
                            ? std::optional(as_many_events({0, 1, pin->tallies.details.hit_wavelengths}, workbench))
                            : std::nullopt;
    if (wavelengths_.draw(workbench,
                          {{0, 1, shown.tallies().details.hit_wavelengths}, chosen, workbench.editions, 0.001, pinned},
                          &filter.wavelength))
        workbench.set_filter(filter);
}

void HitPlots::draw_occupancy(Workbench& workbench) {
    const Shown& shown = workbench.shown();
    if (!draw_scale_buttons(workbench, occupancy_, shown.is_filtered())) return;
    const std::vector<std::uint64_t>& hits = shown.tallies().sensor_hits;
    if (hits.empty()) return placeholder("No sensor is known");
    std::vector<double> pinned_hits;
    if (const Pin* const pin = workbench.reference()) {
        for (const std::uint64_t count : pin->tallies.sensor_hits)
            pinned_hits.push_back(double(count) * shown.sample()->events / pin->events);
    }
    const double most = max(double(std::ranges::max(hits)), pinned_hits.empty() ? 0 : std::ranges::max(pinned_hits));
    const auto width = double(bins_to_join(most + 1, 4000));
    const auto count = [&](const auto& values) {
        std::vector<std::uint64_t> bins(std::size_t(most / width) + 1);
        for (const auto value : values) ++bins[min(std::size_t(double(value) / width), bins.size() - 1)];
        return bins;
    };
    const std::vector<std::uint64_t> all = count(hits), chosen = count(shown.sensor_hits()),
                                     pinned = count(pinned_hits);
    occupancy_.draw(workbench,
                    {{0, width, all},
                     chosen != all ? std::optional(FineBins{0, width, chosen}) : std::nullopt,
                     workbench.editions,
                     0,
                     pinned_hits.empty() ? std::nullopt : std::optional(FineBins{0, width, pinned})},
                    nullptr);
}

}  // namespace lucerna::ui
