#include "ui/render/sensor_colours.hpp"

#include <algorithm>

#include "ui/quantities.hpp"
#include "view/light_kernels.hpp"

namespace lucerna::ui {
namespace {

using ScaleKind = SensorScale::Kind;

/// By row, and NaN for a sensor that stays dark.
struct SensorValues {
    ScaleKind kind = ScaleKind::count;
    std::string title;
    std::vector<double> values;
};

std::vector<double> where_lit(const std::vector<double>& amounts, std::vector<double> values) {
    for (std::size_t row = 0; row < values.size(); ++row) {
        if (amounts[row] <= 0) values[row] = NAN;
    }
    return values;
}

SensorValues sensor_values(const Workbench& workbench) {
    using enum ViewSettings::SensorColour;
    const Shown& shown = workbench.shown();
    const auto by = workbench.view.sensor_colour;
    if (!workbench.pulls().empty()) return {ScaleKind::change, "Pull of the data", workbench.pulls()};
    if (!shown.sample() || by == none) return {};
    if (by == first_time)
        return {ScaleKind::time, "First hit (ns)", where_lit(shown.sensor_hits(), shown.first_times())};
    if (const view::Signals* const signals = workbench.signals()) {
        if (by == charge) return {ScaleKind::count, "Charge (pe)", where_lit(signals->charges, signals->charges)};
        if (by == digit_time)
            return {ScaleKind::time, "First digit (ns)", where_lit(signals->charges, signals->first_times)};
    }
    if (by == change && workbench.reference() != nullptr) {
        SensorValues changes{ScaleKind::change, "Change from " + workbench.reference()->name + " (%)"};
        for (const std::optional<Change>& one : change_by_sensor(shown, *workbench.reference()))
            changes.values.push_back(one ? one->value : NAN);
        return changes;
    }
    return {ScaleKind::count, "Hits per sensor", where_lit(shown.sensor_hits(), shown.sensor_hits())};
}

/// Leaves out the few most extreme values, which would take most of the colours, and counts them.
SensorScale scale_for(const SensorValues& all) {
    std::vector<double> values = all.values;
    std::erase_if(values, [](double value) { return std::isnan(value); });
    SensorScale scale{all.kind, all.title, {0, 1}, values.size()};
    if (values.empty()) return scale;
    std::ranges::sort(values);
    const std::size_t skipped = values.size() / 100;
    double low = values[skipped], high = values[values.size() - 1 - skipped];
    if (all.kind == ScaleKind::count) {
        // The middle of the bar is a quarter of its top, and both should be round.
        const double grain = max(1.0, decade_of(high / 40));
        low = 0;
        high = 4 * grain * std::ceil(high / 4 / grain);
    } else if (all.kind == ScaleKind::change) {
        const double reach = std::max({-low, high, 3.0}), grain = decade_of(reach / 2);
        high = grain * std::ceil(reach / grain);
        low = -high;
    }
    scale.range = {float(low), float(high) > float(low) ? float(high) : float(high + 1)};
    scale.below = std::ranges::lower_bound(values, low) - values.begin();
    scale.above = values.end() - std::ranges::upper_bound(values, high);
    return scale;
}

}  // namespace

float radius_of(const Scene& scene, const Sensor& sensor) {
    const DVec3 size = scene.geometry().bounds(sensor.volume).size();
    std::array sides{size.x, size.y, size.z};
    std::ranges::sort(sides);
    return float(0.5 * sides[1]);
}

SensorColours sensor_colours(const Workbench& workbench) {
    const std::vector<Sensor>& sensors = workbench.scene()->sensors().list();
    SensorValues found = sensor_values(workbench);
    found.values.resize(sensors.size(), NAN);
    SensorColours colours;
    for (std::size_t row = 0; row < sensors.size(); ++row) {
        SensorState& state =
            colours.states.emplace_back(to_float(sensors[row].position), radius_of(*workbench.scene(), sensors[row]));
        // A lone sensor that spans the detector is a screen. It stays dark, so that the pattern of its hits shows.
        if (sensors.size() == 1 && state.radius > 0.2 * length(workbench.loaded().default_view.focus.size()))
            found.values[row] = NAN;
        if (std::isnan(found.values[row])) continue;
        state.value = float(found.values[row]);
        state.hits = found.kind == ScaleKind::count ? state.value : 1;
        const bool is_timed = found.kind != ScaleKind::change && workbench.shown().sensor_hits()[row] > 0;
        state.first_time = is_timed ? float(workbench.shown().first_times()[row]) : -view::kNever;
    }
    colours.scale = scale_for(found);
    return colours;
}

}  // namespace lucerna::ui
