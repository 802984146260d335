#include "ui/tabs/pmt_lab/response_page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "io/response_tables.hpp"
#include "readout/response/tables.hpp"
#include "setup/response_presets.hpp"
#include "setup/settings.hpp"

namespace lucerna::ui {
namespace {

constexpr std::array kMeasuredKinds{Measured::charge_spectrum, Measured::time_spectrum, Measured::pulse_shape};

/// With unit area, over all but the far tails.
LabPlot density_plot(LabPlot plot, std::vector<double> values, std::optional<double> from) {
    constexpr std::size_t kBins = 120;
    std::ranges::sort(values);
    const double first = values[values.size() / 5000], last = values[values.size() - 1 - values.size() / 500];
    const double margin = max(0.05 * (last - first), 0.05), low = from.value_or(first - margin),
                 width = (last + margin - low) / kBins;
    LabSeries series{"model", kAccent, LabSeries::Style::filled_steps, {}, std::vector<double>(kBins + 1)};
    for (std::size_t i = 0; i <= kBins; ++i) series.x.push_back(low + double(i) * width);
    for (const double value : values) {
        if (value >= low && value < series.x.back())
            series.y[std::size_t((value - low) / width)] += 1 / width / double(values.size());
    }
    plot.x_range = {low, series.x.back()};
    plot.y_range = {0, 1.1 * std::ranges::max(series.y)};
    plot.series = {std::move(series)};
    return plot;
}

/// Drawn with the samplers that a run uses. Throws InputError.
std::vector<LabPlot> response_plots(const ResponseGroup& group) {
    constexpr std::uint32_t kDraws = 200'000, kPulsePoints = 400;
    ResponseTables tables;
    tables.add_group(group, "response");
    const Span<const Vec2> points = tables.host_view().points;
    const SensorModel& sensor = tables.groups[0].sensor;
    std::vector<double> charges, times;
    for (std::uint32_t i = 0; i < kDraws; ++i) {
        Random random(0, 0, i);
        const float kind = random.uniform();
        const bool early = kind < sensor.early_share, late = !early && kind < sensor.early_share + sensor.late_share;
        times.push_back(sensor.transit.draw(points, random) + (early  ? sensor.early_time
                                                               : late ? sensor.late_delay.draw(points, random)
                                                                      : 0));
        double charge = 0;
        for (int waiting = 1; waiting > 0; --waiting) {
            charge += sensor.charge.draw(points, random);
            for (float sum = random.exponential(); sum < sensor.crosstalk;) {
                ++waiting;
                sum += random.exponential();
            }
        }
        charges.push_back(early ? sensor.early_charge : charge);
    }

    const ShapeModel& shape = tables.groups[0].electronics.shape;
    const double area =
        tables.groups[0].electronics.area * group.electronics.range_mv / std::ldexp(1.0, int(group.electronics.bits));
    LabSeries pulse{"model"};
    for (std::uint32_t i = 0; i <= kPulsePoints; ++i) {
        pulse.x.push_back(std::lerp(shape.begin, shape.end, square(double(i) / kPulsePoints)));
        pulse.y.push_back(area * shape.at(points, float(pulse.x.back())));
    }
    const auto [lowest, peak] = std::ranges::minmax(pulse.y);
    std::size_t end = kPulsePoints;
    while (end > 1 && std::fabs(pulse.y[end]) < 0.004 * peak) --end;
    return {density_plot({"charge", "Charge from one photoelectron", "Charge (pe)", "Density (1/pe)"}, charges, 0),
            density_plot({"transit", "Transit time", "Time (ns)", "Density (1/ns)"}, times, std::nullopt),
            {"pulse",
             "Pulse of one photoelectron",
             "Time (ns)",
             "Voltage (mV)",
             {min(pulse.x[0], 0.0), pulse.x[end]},
             {1.1 * lowest, 1.1 * peak},
             {pulse}}};
}

double area_under(const std::vector<double>& x, const std::vector<double>& y) {
    double area = 0;
    for (std::size_t i = 1; i < x.size(); ++i) area += (x[i] - x[i - 1]) * (y[i] + y[i - 1]) / 2;
    return area;
}

}  // namespace

void ResponsePage::draw_choice(const Host& host) {
    std::vector<ResponseGroup> groups = host.setup().run.response.groups;
    const std::size_t own = groups.size();
    std::ranges::copy(response_presets(), std::back_inserter(groups));
    std::vector<std::string> names;
    for (const ResponseGroup& group : groups)
        names.push_back(names.size() >= own  ? group.preset + " (built in)"
                        : group.name.empty() ? fmt::format("response {}", names.size() + 1)
                                             : group.name);
    if (place_ >= own) place_.reset();
    int index = int(place_.value_or(group_ ? std::ranges::find(groups.begin() + std::ptrdiff_t(own), groups.end(),
                                                               group_->preset, &ResponseGroup::preset) -
                                                 groups.begin()
                                           : 0));
    form_label("Response", "Those of this setup, and then those that are built in");
    if (combo("##response", index, names) || !group_) {
        group_ = groups.at(index);
        place_ = std::size_t(index) < own ? std::optional<std::size_t>(index) : std::nullopt;
    }
    landmark("response");
}

void ResponsePage::draw_numbers() {
    if (!group_) return;
    ResponseGroup& group = *group_;
    if (group.charge.table.empty()) {
        number_field("Peak width", group.charge.width, "", "The deviation of the charge peak, over its place",
                     {0, 10, 0.002});
        number_field("Exp. share", group.charge.exponential_share, "", "Of charges that are exponential",
                     {0, 1, 0.002});
        if (group.charge.exponential_share > 0)
            number_field("Exp. mean", group.charge.exponential_mean, "", "Over the place of the peak",
                         {1e-3, 100, 0.005});
    }
    number_field("Transit", group.transit.centre, "ns", "The fixed part of the transit time", {-1e6, 1e6, 0.1});
    number_field("Jitter", group.transit.sigma, "ns", "The deviation of its Gaussian part", {0, 1e6, 0.01});
    number_field("Tail", group.transit.tail, "ns", "The mean of its exponential part", {0, 1e6, 0.01});
    if (group.kind == ResponseGroup::Kind::pmt) {
        number_field("Late share", group.late_share, "", "Of pulses that come late", {0, 1, 0.001});
    } else {
        number_field("Crosstalk", group.crosstalk, "", "The mean number of cells that one sets off", {0, 0.95, 0.001});
    }
    number_field("Dark rate", group.dark_rate_khz, "kHz", "Of each sensor", {0, 1e9});
    PulseShape& shape = group.electronics.shape;
    if (shape.form == PulseShape::Form::exponentials) {
        number_field("Rise", shape.rise, "ns", "The time constant of the pulse's rise", {0, shape.fall, 0.02});
        number_field("Fall", shape.fall, "ns", "And of its fall", {max(shape.rise, 0.01), 1e6, 0.05});
    } else if (shape.form == PulseShape::Form::log_normal) {
        number_field("Median", shape.median, "ns", "Of the log-normal pulse", {0.01, 1e6, 0.05});
        number_field("Sigma", shape.sigma, "", "Of its logarithm", {0.001, 3, 0.001});
    }
    number_field("Gain", group.electronics.gain, "", "Electrons for one photoelectron", {1, 1e15});
}

void ResponsePage::draw_overlay_button(Host& host) {
    heading("Measured points");
    if (toggle_button("Lay over…", false, "From a CSV file of two columns, scaled to the model's area"))
        ImGui::OpenPopup("overlay");
    ImGui::SameLine();
    ImGui::BeginDisabled(measured_.empty());
    if (ImGui::Button("Clear")) measured_.clear();
    ImGui::EndDisabled();
    if (!ImGui::BeginPopup("overlay")) return;
    for (std::size_t i = 0; i < plots_.size(); ++i) {
        if (!menu_item(plots_[i].title.c_str())) continue;
        host.choose_file({FileRequest::Kind::open,
                          plots_[i].title,
                          {".csv", ".txt", ".tsv", ".dat"},
                          "",
                          [this, name = plots_[i].name, i](const std::filesystem::path& file) {
                              measured_[name] = read_measured_curve(file, kMeasuredKinds[i]);
                          }});
    }
    ImGui::EndPopup();
}

void ResponsePage::draw_controls(Host& host) {
    draw_choice(host);
    draw_numbers();
    if (!group_) return;
    const std::vector<ResponseGroup>& own = host.setup().run.response.groups;
    ImGui::BeginDisabled(!problem_.empty() || (place_ && own[*place_] == group_));
    const bool applied = primary_button(place_ ? "Apply to detector" : "Give to all sensors", -FLT_MIN);
    ImGui::EndDisabled();
    draw_overlay_button(host);
    const auto preset = std::ranges::find(response_presets(), group_->preset, &ResponseGroup::preset);
    if (const SmallType small; preset != response_presets().end() && *preset == group_) wrapped(group_->note, kMuted);
    if (!applied) return;
    Settings setup = host.setup();
    if (!place_) setup.run.response.groups.assign(1, {});
    place_ = place_.value_or(0);
    setup.run.response.groups[*place_] = *group_;
    host.edit(std::move(setup));
}

void ResponsePage::draw_plots(Host& host) {
    if (!group_)
        group_ = host.setup().run.response.empty() ? response_presets().front()
                                                   : host.setup().run.response.groups[(place_ = 0).value_or(0)];
    if (std::exchange(plotted_, group_) != group_) {
        problem_.clear();
        try {
            plots_ = response_plots(*group_);
        } catch (const InputError& error) {
            problem_ = error.what();
        }
    }
    if (!problem_.empty()) return placeholder(problem_);
    const ImVec2 room = ImGui::GetContentRegionAvail(), half = 0.5f * (room - ImGui::GetStyle().ItemSpacing);
    for (std::size_t i = 0; i < plots_.size(); ++i) {
        std::vector<LabSeries> measured;
        if (const auto found = measured_.find(plots_[i].name); found != measured_.end()) {
            const MeasuredCurve& curve = found->second;
            LabSeries& series =
                measured.emplace_back("measured", kWarning, LabSeries::Style::points, curve.at, curve.values);
            const double scale =
                area_under(plots_[i].series[0].x, plots_[i].series[0].y) / area_under(curve.at, curve.values);
            for (double& y : series.y) y *= scale;
        }
        if (i == 1) ImGui::SameLine();
        ImGui::BeginGroup();
        draw_plot(host, plots_[i], measured, {i < 2 ? half.x : room.x, half.y});
        ImGui::EndGroup();
    }
}

}  // namespace lucerna::ui
