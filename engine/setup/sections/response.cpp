// [[response]] and [trigger]. Every number is written, so that a stored setup does not depend on the presets.
#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/words.hpp"
#include "io/assets.hpp"
#include "io/response_tables.hpp"
#include "setup/response_presets.hpp"
#include "setup/sections/sections.hpp"

namespace lucerna {
namespace {

constexpr KeyRange kShare{0, 1}, kDuration{0, 1e12}, kMoment{-1e12, 1e12}, kStep{1e-4, 1e12};

/// The keys `file`, or `at` and `value`. Returns whether a table was given.
bool describe_measured(Keys& keys, MeasuredCurve& curve, Measured what) {
    std::filesystem::path file;
    keys.path("file", file);
    keys.numbers("at", curve.at, kMoment);
    keys.numbers("value", curve.values, what == Measured::pulse_shape ? KeyRange{} : KeyRange{0});
    if (!file.empty()) curve = read_measured_curve(file, what);
    if (file.empty() && !keys.given("at") && !keys.given("value")) return false;
    const char* key = file.empty() ? "at" : "file";
    if (curve.at.size() != curve.values.size() || curve.at.size() == 1 ||
        std::ranges::adjacent_find(curve.at, std::greater_equal{}) != curve.at.end())
        keys.fail(key, "needs two or more rising points, and a value for each");
    return !curve.empty();
}

void describe_time(Keys& keys, Keys::Name name, TimeDistribution& time) {
    keys.table(name, [&](Keys& parts) {
        // A table takes the place of the formula, and only the parts that come with it or after it are added to it.
        if (describe_measured(parts, time.table, Measured::time_spectrum)) time = {.table = time.table};
        parts.number("centre", time.centre, kMoment, "ns");
        parts.number("sigma", time.sigma, kDuration, "ns");
        parts.number("tail", time.tail, kDuration, "ns");
        parts.number("width", time.width, kDuration, "ns");
    });
}

void describe_charge(Keys& keys, ChargeDistribution& charge) {
    describe_measured(keys, charge.table, Measured::charge_spectrum);
    if (!charge.table.empty()) {
        charge = {.table = charge.table};
        for (const char* key : {"width", "exponential_share", "exponential_start", "exponential_mean"})
            keys.refuse(key, "has no effect beside a table");
        return;
    }
    keys.number("width", charge.width, {0, 10});
    keys.number("exponential_share", charge.exponential_share, kShare);
    keys.number("exponential_start", charge.exponential_start, {0, 100});
    keys.number("exponential_mean", charge.exponential_mean, {1e-3, 100});
}

void describe_shape(Keys& keys, PulseShape& shape) {
    if (describe_measured(keys, shape.table, Measured::pulse_shape)) shape.form = PulseShape::Form::table;
    keys.choice("form", shape.form, {"exponentials", "log_normal", "table"});
    if (shape.form == PulseShape::Form::table && shape.table.empty()) keys.fail("form", "needs a table; give file");
    const auto number = [&](PulseShape::Form form, const char* key, double& member, KeyRange range, const char* unit) {
        shape.form == form ? keys.number(key, member, range, unit)
                           : keys.refuse(key, "is of another form of pulse; set form first");
    };
    number(PulseShape::Form::exponentials, "rise", shape.rise, kDuration, "ns");
    number(PulseShape::Form::exponentials, "fall", shape.fall, kStep, "ns");
    number(PulseShape::Form::log_normal, "median", shape.median, kStep, "ns");
    number(PulseShape::Form::log_normal, "sigma", shape.sigma, {1e-3, 2}, "");
}

void describe_electronics(Keys& keys, Electronics& electronics) {
    keys.choice("digitiser", electronics.digitiser, {"gate", "threshold", "constant_fraction"});
    keys.number("window_start", electronics.window_start, kMoment, "ns");
    keys.number("window", electronics.window, kDuration, "ns");
    keys.number("gate", electronics.gate, kDuration, "ns");
    keys.number("dead_time", electronics.dead_time, kDuration, "ns");
    keys.number("threshold", electronics.threshold, {0}, "pe");
    keys.number("time_step", electronics.time_step, kDuration, "ns");
    keys.number("sample_time", electronics.sample_time, kStep, "ns");
    keys.number("gain", electronics.gain, {1, 1e15});
    keys.number("load_ohm", electronics.load_ohm, {1e-3, 1e9});
    keys.number("noise_mv", electronics.noise_mv, {0, 1e6});
    keys.number("baseline_mv", electronics.baseline_mv, {0, 1e6});
    keys.number("range_mv", electronics.range_mv, {1e-3, 1e6});
    keys.number("bits", electronics.bits, {1, 24});
    keys.number("threshold_mv", electronics.threshold_mv, {1e-6, 1e6});
    keys.number("fraction", electronics.fraction, {1e-3, 1});
    keys.number("gate_lead", electronics.gate_lead, kDuration, "ns");
    keys.number("baseline_samples", electronics.baseline_samples, {0, 1e6});
    keys.flag("keep_empty", electronics.keep_empty);
    keys.table("shape", [&](Keys& parts) { describe_shape(parts, electronics.shape); });
}

void describe_kind(Keys& keys, ResponseGroup& group) {
    const bool is_pmt = group.kind == ResponseGroup::Kind::pmt;
    if (is_pmt) {
        keys.number("early_share", group.early_share, kShare);
        keys.number("early_time", group.early_time, kMoment, "ns");
        keys.number("early_charge", group.early_charge, {0, 100}, "pe");
        keys.number("late_share", group.late_share, kShare);
        describe_time(keys, "late_delay", group.late_delay);
    } else {
        keys.number("cells", group.cells, {1, 1e9});
        keys.number("recovery", group.recovery, kDuration, "ns");
        keys.number("crosstalk", group.crosstalk, {0});
        keys.flag("recovery_lowers_efficiency", group.recovery_lowers_efficiency);
        keys.flag("cell_by_position", group.cell_by_position);
        keys.flag("crosstalk_anywhere", group.crosstalk_anywhere);
    }
    const char* others = is_pmt
                             ? "cells recovery crosstalk recovery_lowers_efficiency cell_by_position crosstalk_anywhere"
                             : "early_share early_time early_charge late_share late_delay";
    for (const std::string& key : split_list(others, ' '))
        keys.refuse(key, fmt::format("applies only with kind = \"{}\"", is_pmt ? "sipm" : "pmt"));
}

/// The keys that a preset's own file has.
void describe_model(Keys& keys, ResponseGroup& group) {
    keys.text("note", group.note);
    keys.choice("kind", group.kind, {"pmt", "sipm"});
    keys.number("gain_spread", group.gain_spread, kShare);
    keys.number("offset_spread", group.offset_spread, kDuration, "ns");
    keys.number("dark_rate_khz", group.dark_rate_khz, {0});
    keys.number("afterpulses", group.afterpulses, {0});
    keys.number("slow_afterpulse_share", group.slow_afterpulse_share, kShare);
    describe_kind(keys, group);
    describe_time(keys, "transit", group.transit);
    keys.table("charge", [&](Keys& parts) { describe_charge(parts, group.charge); });
    describe_time(keys, "afterpulse_delay", group.afterpulse_delay);
    describe_time(keys, "slow_afterpulse_delay", group.slow_afterpulse_delay);
    describe_electronics(keys, group.electronics);
}

/// A text, a number, or a list of either.
void describe_members(Keys& keys, std::string& sensors) {
    const Value* given = keys.exchange("sensors", sensors.empty() ? Value{} : text_value(sensors));
    if (given == nullptr) return;
    sensors.clear();
    for (const Value& item : given->is(Value::Type::list) ? std::span(given->items) : std::span(given, 1))
        sensors +=
            (sensors.empty() ? "" : ",") + (item.is(Value::Type::number) ? item.text : keys.as_text("sensors", item));
    if (lower_case(sensors) == "all") sensors.clear();
}

void describe_response_group(Keys& keys, ResponseGroup& group) {
    keys.text("name", group.name);
    describe_members(keys, group.sensors);
    keys.text("preset", group.preset);
    if (keys.given("preset")) {
        const auto found =
            std::ranges::find(response_presets(), lower_case(trim(group.preset)), &ResponseGroup::preset);
        if (found == response_presets().end()) {
            std::vector<std::string> names;
            for (const ResponseGroup& preset : response_presets()) names.push_back(preset.preset);
            keys.fail("preset", fmt::format("cannot be '{}'; {}", group.preset, suggest(group.preset, names)));
        }
        apply_preset(group, *found);
    }
    keys.path("calibration", group.calibration);
    if (keys.given("calibration"))
        group.calibrations =
            group.calibration.empty() ? std::vector<SensorCalibration>{} : read_calibrations(group.calibration);
    describe_model(keys, group);
}

}  // namespace

void describe_response(Keys& keys, ResponseSettings& response) {
    keys.tables("response", response.groups, describe_response_group, {}, &ResponseGroup::name);
    if (!keys.reading() && response == ResponseSettings{}) return;
    keys.table("trigger", [&](Keys& trigger) {
        trigger.number("sensors", response.trigger_sensors, {}, "0 records every event");
        trigger.number("window", response.trigger_window, kDuration, "ns");
    });
}

void apply_preset(ResponseGroup& group, const ResponseGroup& preset) {
    ResponseGroup chosen = preset;
    chosen.name = group.name;
    chosen.sensors = group.sensors;
    chosen.calibration = group.calibration;
    chosen.calibrations = group.calibrations;
    group = std::move(chosen);
}

const std::vector<ResponseGroup>& response_presets() {
    static const std::vector<ResponseGroup> all = [] {
        std::vector<ResponseGroup> presets;
        for (const Asset& file : assets()) {
            if (!file.name.starts_with("assets/response/")) continue;
            ResponseGroup& preset = presets.emplace_back();
            preset.preset = std::filesystem::path(file.name).stem();
            Keys::read({}, parse_toml(file.bytes, std::string(file.name)),
                       [&](Keys& keys) { describe_model(keys, preset); });
        }
        return presets;
    }();
    return all;
}

}  // namespace lucerna
