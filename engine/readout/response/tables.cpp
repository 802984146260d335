#include "readout/response/tables.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "readout/response/channels.hpp"

namespace lucerna {
namespace {

constexpr double kElectronCharge = 1.602176634e-7;  // mV ns / ohm
constexpr double kBytesPerPulse = 128, kMaxEventPulses = 1e9, kMaxEventSamples = 1e9;

struct Quantiles {
    Polyline line;
    double mean = 0;
};

/// Of a density that is linear between its points, from `least` on.
Quantiles add_quantiles(const MeasuredCurve& curve, double least, const std::string& key, std::vector<Vec2>& points) {
    if (curve.empty()) return {};
    const std::size_t cuts = max<std::size_t>(1024 / curve.at.size(), 1);
    std::vector<DVec2> sums;
    double total = 0, moment = 0;
    for (std::size_t i = 1; i < curve.at.size(); ++i) {
        for (std::size_t cut = 0; cut < cuts; ++cut) {
            const auto along = [&](const std::vector<double>& of, double part) {
                return std::lerp(of[i - 1], of[i], (double(cut) + part) / double(cuts));
            };
            const double low = max(along(curve.at, 0), least), high = along(curve.at, 1);
            if (high <= low) continue;
            if (sums.empty()) sums.push_back({0, low});
            const double weight = along(curve.values, 0.5) * (high - low);
            sums.push_back({total += weight, high});
            moment += weight * (low + high) / 2;
        }
    }
    if (!(total > 0)) throw InputError("{}: its table holds nothing{}", key, least == 0 ? " above a charge of 0" : "");
    const Polyline line{std::uint32_t(points.size()), std::uint32_t(sums.size())};
    for (const DVec2 sum : sums) points.push_back({float(sum.x / total), float(sum.y)});
    return {line, moment / total};
}

TimeSampler time_sampler(const TimeDistribution& time, const std::string& key, std::vector<Vec2>& points) {
    return {float(time.centre), float(time.sigma), float(time.tail), float(time.width),
            add_quantiles(time.table, -HUGE_VAL, key, points).line};
}

/// A time that hardly any draw passes.
double reach_of(const TimeDistribution& time) {
    return max(
        time.centre + 5 * time.sigma + 10 * time.tail + time.width + (time.table.empty() ? 0 : time.table.at.back()),
        0.0);
}

ChargeSampler charge_sampler(const ChargeDistribution& charge, const std::string& key, std::vector<Vec2>& points) {
    const Quantiles table = add_quantiles(charge.table, 0, key, points);
    // The mean of a Gaussian that is drawn again below zero.
    const double z = 1 / max(charge.width, 1e-3);
    const double peak =
        1 + charge.width * std::exp(-z * z / 2) / std::sqrt(kTwoPi) / (std::erfc(-z / std::numbers::sqrt2) / 2);
    const double mean = charge.table.empty() ? std::lerp(peak, charge.exponential_start + charge.exponential_mean,
                                                         charge.exponential_share)
                                             : table.mean;
    return {float(charge.width),
            float(charge.exponential_share),
            float(charge.exponential_start),
            float(charge.exponential_mean),
            table.line,
            float(1 / mean)};
}

ShapeModel shape_model(const PulseShape& shape, const std::string& key, std::vector<Vec2>& points) {
    using Form = PulseShape::Form;
    if (shape.form == Form::log_normal)
        return {shape.form,
                float(shape.median),
                float(shape.sigma),
                {},
                0,
                float(shape.median * std::exp(6 * shape.sigma))};
    if (shape.form == Form::exponentials) {
        const auto [rise, fall] = std::minmax(shape.rise, shape.fall);
        return {shape.form, float(rise), float(fall), {}, 0, float(16 * fall)};
    }
    const MeasuredCurve& table = shape.table;
    double area = 0;
    for (std::size_t i = 1; i < table.at.size(); ++i)
        area += (table.at[i] - table.at[i - 1]) * (table.values[i] + table.values[i - 1]) / 2;
    if (area == 0) throw InputError("{}: its table has no area, so it cannot be scaled to a charge", key);
    const Polyline line{std::uint32_t(points.size()), std::uint32_t(table.at.size())};
    for (std::size_t i = 0; i < table.at.size(); ++i)
        points.push_back({float(table.at[i]), float(table.values[i] / area)});
    return {shape.form, 0, 0, line, float(table.at.front()), float(table.at.back())};
}

ElectronicsModel electronics_model(const Electronics& given, const std::string& label, std::vector<Vec2>& points) {
    if (given.baseline_mv >= given.range_mv)
        throw InputError("{0}.baseline_mv is beyond the ADC's range; lower it, or raise {0}.range_mv", label);
    const double counts = std::ldexp(1.0, int(given.bits)), per_mv = counts / given.range_mv;
    const auto samples_in = [&](double time) { return std::uint32_t(min(std::round(time / given.sample_time), 2e9)); };
    return {given.digitiser,
            given.window_start,
            given.window,
            given.gate,
            given.dead_time,
            given.time_step,
            given.sample_time,
            float(given.threshold),
            shape_model(given.shape, label + ".shape", points),
            float(kElectronCharge * given.gain * given.load_ohm * per_mv),
            float(given.noise_mv * per_mv),
            float(std::round(given.baseline_mv * per_mv)),
            float(counts - 1),
            float(given.threshold_mv * per_mv),
            float(given.fraction),
            std::uint32_t(min<std::size_t>(given.samples(), 2'000'000'000)),
            samples_in(given.gate_lead),
            max(samples_in(given.gate), 1U),
            given.baseline_samples,
            given.keep_empty};
}

double offspring_of(const ResponseGroup& group) {
    return group.afterpulses + (group.kind == ResponseGroup::Kind::sipm ? group.crosstalk : 0);
}

SensorModel sensor_model(const ResponseGroup& group, const std::string& label, double pulse_length,
                         std::vector<Vec2>& points) {
    const bool is_sipm = group.kind == ResponseGroup::Kind::sipm;
    if (offspring_of(group) >= 1) {
        throw InputError(
            "{0}.afterpulses{1} {2:g}, so each pulse would set off a cascade that cannot end; keep it below 1", label,
            is_sipm ? fmt::format(" and {}.crosstalk add up to", label) : " is", offspring_of(group));
    }
    if (!is_sipm && group.early_share + group.late_share > 1)
        throw InputError("{0}.early_share and {0}.late_share add up to more than 1; lower one", label);
    // So many generations of afterpulses that fewer than one in a thousand are left out.
    const double generations = group.afterpulses > 0 ? std::ceil(std::log(1e-3) / std::log(group.afterpulses)) : 0;
    const double delay = max(reach_of(group.afterpulse_delay),
                             group.slow_afterpulse_share > 0 ? reach_of(group.slow_afterpulse_delay) : 0);
    return {is_sipm,
            time_sampler(group.transit, label + ".transit", points),
            time_sampler(group.late_delay, label + ".late_delay", points),
            time_sampler(group.afterpulse_delay, label + ".afterpulse_delay", points),
            time_sampler(group.slow_afterpulse_delay, label + ".slow_afterpulse_delay", points),
            charge_sampler(group.charge, label + ".charge", points),
            float(is_sipm ? 0 : group.early_share),
            float(group.early_time),
            float(group.early_charge),
            float(is_sipm ? 0 : group.late_share),
            float(group.afterpulses),
            float(group.slow_afterpulse_share),
            float(is_sipm ? group.crosstalk : 0),
            float(group.recovery),
            group.cells,
            group.recovery_lowers_efficiency,
            group.crosstalk_anywhere,
            1e-6 * group.dark_rate_khz,
            generations * delay + pulse_length + (is_sipm ? 10 * group.recovery : 0)};
}

void check_outputs(const RunSettings& settings) {
    if (settings.response.empty())
        throw InputError("pulses, digits and waveforms need a [[response]] in the setup; try response.preset=r12860");
    if (const std::uint32_t mask = settings.hit_mask.bits;
        mask != 0 && mask != bit(Flag::detect) && mask != bit(Flag::collect))
        throw InputError(
            "run.hit_mask chooses other photons than those that the sensors detect, so they cannot respond; leave it "
            "out");
}

}  // namespace

std::uint32_t ResponseTables::add_group(const ResponseGroup& group, const std::string& label) {
    const ElectronicsModel electronics = electronics_model(group.electronics, label, points);
    groups.push_back({sensor_model(group, label, max(electronics.shape.end, 0.0f), points), electronics});
    return std::uint32_t(groups.size() - 1);
}

bool needs_waveforms(const RunSettings& settings) {
    return settings.save.has(Array::waveform) ||
           std::ranges::any_of(settings.response.groups, [](const ResponseGroup& group) {
               return group.electronics.digitiser != Electronics::Digitiser::gate;
           });
}

ResponseTables compile_response(const Scene& scene, const RunSettings& settings, std::size_t free_bytes) {
    check_outputs(settings);
    const std::vector<ResponseGroup>& groups = settings.response.groups;
    ResponseTables tables{.channels = response_channels(scene, settings.response)};
    if (settings.response.trigger_sensors > tables.channels.size()) {
        throw InputError("trigger.sensors is {}, and only {} sensors respond, so no event would be recorded",
                         settings.response.trigger_sensors, tables.channels.size());
    }
    for (std::uint32_t i = 0; i < groups.size(); ++i) {
        const std::string label = response_label(settings.response, i);
        const GroupModel& model = tables.groups[tables.add_group(groups[i], label)];
        const double each = model.sensor.dark_rate * (model.sensor.dark_lead + model.electronics.window) /
                            (1 - offspring_of(groups[i]));
        tables.dark_pulses += each * double(std::ranges::count(tables.channels, i, &ResponseChannel::group));
        const double room = min(double(free_bytes) / 2 / kBytesPerPulse, kMaxEventPulses);
        if (each > kMaxSensorPulses / 2.0 || tables.dark_pulses > room) {
            throw InputError(
                "{0}.dark_rate_khz would make {1:.3g} pulses an event, and {2:.3g} a sensor, where {3:.3g} and {4:.3g} "
                "fit; lower it, or {0}.window",
                label, tables.dark_pulses, each, room, kMaxSensorPulses / 2.0);
        }
        const double samples = double(groups[i].electronics.samples()) * double(tables.channels.size());
        const double room_for_samples = min(double(free_bytes) / 4 / sizeof(float), kMaxEventSamples);
        if (needs_waveforms(settings) && samples > room_for_samples) {
            throw InputError(
                "{0}.window would make {1:.3g} samples an event, where {2:.3g} fit; lower it, or raise {0}.sample_time",
                label, samples, room_for_samples);
        }
    }
    return tables;
}

}  // namespace lucerna
