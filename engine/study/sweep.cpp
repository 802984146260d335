#include "study/sweep.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/words.hpp"
#include "io/csv.hpp"
#include "readout/response/tables.hpp"
#include "run/events.hpp"
#include "source/plan.hpp"

namespace lucerna {
namespace {

constexpr double kMaxValues = 10'000;
constexpr std::size_t kMaxPoints = 1'000'000;

std::optional<double> number_in(std::string_view text) {
    if (text.starts_with('+')) text.remove_prefix(1);
    const std::optional<double> value = parse_exactly<double>(text);
    return value && std::isfinite(*value) ? value : std::nullopt;
}

/// But not within brackets, which hold a vector or a curve.
std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> parts(1);
    for (int depth = 0; const char c : text) {
        depth += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
        if (c == separator && depth == 0) {
            parts.emplace_back();
        } else {
            parts.back() += c;
        }
    }
    for (std::string& part : parts) part = std::string(trim(part));
    return parts;
}

std::vector<std::string> steps_of(std::string_view list, const std::vector<std::string>& parts) {
    const auto number = [&](std::size_t i) { return i < parts.size() ? number_in(parts[i]).value_or(NAN) : NAN; };
    const double from = number(0), to = number(1), count = number(2);
    const bool logarithmic = parts.size() == 4 && lower_case(parts[3]) == "log";
    if (std::isnan(to) || count != std::floor(count) || count < 2 || count > kMaxValues ||
        (parts.size() > 3 && !logarithmic)) {
        throw InputError(
            "'{}' is not FROM:TO:N or FROM:TO:N:log, where N is how many values, from 2 to {}; such as 0.8:1:5", list,
            kMaxValues);
    }
    if (logarithmic && (from <= 0 || to <= 0)) throw InputError("'{}': both ends of a log range must be above 0", list);

    std::vector<std::string> values(static_cast<std::size_t>(count));
    for (std::size_t i = 0; i < values.size(); ++i) {
        const double along = double(i) / (count - 1);
        double value = logarithmic ? from * std::pow(to / from, along) : std::lerp(from, to, along);
        if (!logarithmic && std::fabs(value) < 1e-14 * std::fabs(to - from)) value = 0;
        values[i] = fmt::format("{:.12g}", value);
    }
    return values;
}

/// Keeps only the distribution of the hits' times.
class HitTimes final : public Writer, ArraySink {
public:
    void choose_outputs(RunSettings& settings) const override {
        settings.save = {Array::hit_time};
        settings.details = false;
    }
    bool takes_batches() const override { return true; }
    ArraySink& begin_events(std::span<const EventInput> /*inputs*/) override { return *this; }

    Timing timing;

private:
    void write(Array /*array*/, std::span<const std::byte> rows) override {
        for (const double time : std::span(reinterpret_cast<const double*>(rows.data()), rows.size() / sizeof(double)))
            timing.add(time);
    }
};

Settings setup_at(Settings setup, const Sweep& sweep, std::size_t point) {
    for (std::size_t axis = 0; axis < sweep.axes.size(); ++axis)
        set_key(setup, sweep.axes[axis].key + "=" + sweep.value(axis, point));
    return setup;
}

/// An automatic source would move with the optics, and an aimed one with what blocks its view.
Settings with_sources_held(const Simulation& base, const Sweep& sweep, const Progress& progress) {
    Settings setup = base.settings();
    const auto varies = [&](std::string_view part) {
        return std::ranges::any_of(sweep.axes, [&](const SweepAxis& axis) { return axis.key.starts_with(part); });
    };
    if (varies("geometry") || varies("gdml_setup") || varies("define.") || varies("input.")) return setup;
    const std::vector<LightSource> placed = place_sources(setup.source, *base.scene(), progress);
    setup.source.sources.resize(placed.size(), {.kind = LightSource::Kind::automatic});
    for (std::size_t i = 0; i < placed.size(); ++i) {
        LightSource& source = setup.source.sources[i];
        if (source.kind == LightSource::Kind::automatic || (source.distance > 0 && !varies("source.")))
            source = placed[i];
    }
    return setup;
}

SweepPoint measure(Simulation& simulation, Progress& progress, std::vector<std::string>& warnings) {
    HitTimes hits;
    const Summary summary = simulation.run({}, hits, progress);
    warnings = summary.warnings;
    SweepPoint point{summary.photons,
                     summary.hits,
                     probability_of(summary.hits, summary.photons, summary.secondaries > 0),
                     hits.timing.mean(),
                     hits.timing.median(),
                     hits.timing.spread()};
    if (summary.response && summary.response->recorded_events > 0) {
        const auto events = double(summary.response->recorded_events);
        const double mean = summary.response->mean_charge, spread = events > 1 ? summary.response->charge_spread : NAN;
        point.charge = {mean, spread / std::sqrt(events)};
        const double resolution = events > 1 ? summary.response->resolution() : NAN;
        point.resolution = {resolution, resolution * std::sqrt((0.5 + square(resolution)) / (events - 1))};
    }
    return point;
}

/// Tries each value of each key, so that a long sweep does not fail near its end.
void check_values(const Settings& setup, Sweep& sweep, Simulation& simulation, const Progress& progress) {
    if (sweep.axes.size() > 1 && sweep.axes[0].key == sweep.axes[1].key)
        throw InputError("{} is varied twice; give all its values at once", sweep.axes[0].key);
    if (sweep.size() > kMaxPoints)
        throw InputError("{} points are too many for a sweep; the most is {}", sweep.size(), kMaxPoints);
    if (setup.source.file && setup.source.file->kind == SourceFile::Kind::rays)
        throw InputError("rays make no hits, so there is nothing to sweep; give a source of light");

    const std::size_t row = sweep.axes[0].values.size();
    bool detects = false;
    for (std::size_t point = 0; point < sweep.size(); point += point < row ? 1 : row) {
        progress.check();
        const Settings tried = setup_at(setup, sweep, point);
        simulation.update(tried);
        detects = detects || !simulation.scene()->sensors().list().empty() || tried.run.hit_mask.bits != 0;
        simulation.events(progress);
        sweep.has_response = !tried.run.response.empty();
        if (sweep.has_response) compile_response(*simulation.scene(), tried.run, simulation.backend()->free_bytes());
    }
    if (!detects) throw InputError("a sweep needs sensors: {}", simulation.scene()->sensors().description());
    for (const NumericKey& known : numeric_keys(setup_at(setup, sweep, 0))) {
        for (SweepAxis& axis : sweep.axes) axis.unit = axis.key == known.key ? known.note : axis.unit;
    }
}

}  // namespace

SweepAxis::SweepAxis(std::string its_key, std::string_view list) : key(std::move(its_key)) {
    const std::vector<std::string> parts = split(list, ':');
    const bool range = parts.size() > 1 && number_in(parts[0]);
    values = range ? steps_of(list, parts) : split(list, ',');
    if (std::ranges::count(values, "") > 0)
        throw InputError("'{}' lacks a value; write a list such as 0.9,0.95,1, or a range such as 0.8:1:5", list);
    logarithmic = range && parts.size() == 4;
    numeric = std::ranges::all_of(values, [](const std::string& value) { return number_in(value).has_value(); });
    for (const std::string& value : values) places.push_back(numeric ? *number_in(value) : double(places.size()));
}

const std::string& Sweep::value(std::size_t axis, std::size_t point) const {
    const std::size_t row = axes[0].values.size();
    return axes[axis].values[axis == 0 ? point % row : point / row];
}

std::string Sweep::label(std::size_t point) const {
    std::string text;
    for (std::size_t axis = 0; axis < axes.size(); ++axis)
        text += fmt::format("{}{} = {}", axis > 0 ? ", " : "", axes[axis].key, value(axis, point));
    return text;
}

Sweep run_sweep(const Simulation& base, std::vector<SweepAxis> axes, Progress& progress,
                const std::function<void(const Sweep&)>& show, const Communicator& communicator) {
    Sweep sweep{std::move(axes)};
    const Settings setup = with_sources_held(base, sweep, progress);
    Simulation simulation = base.fork();
    check_values(setup, sweep, simulation, progress);

    using Words = std::array<std::uint64_t, sizeof(SweepPoint) / sizeof(std::uint64_t)>;
    const std::size_t ranks = communicator.shard.count, laps = (sweep.size() + ranks - 1) / ranks;
    for (std::size_t lap = 0; lap < laps; ++lap) {
        // Each rank fills in its own point and leaves zeros elsewhere, so a sum passes the points round.
        std::vector<Words> points(min(ranks, sweep.size() - lap * ranks));
        if (communicator.shard.index < points.size()) {
            const std::size_t point = lap * ranks + communicator.shard.index;
            simulation.update(setup_at(setup, sweep, point));
            progress.enter_part(lap, laps);
            std::vector<std::string> warnings;
            points[communicator.shard.index] = std::bit_cast<Words>(measure(simulation, progress, warnings));
            for (const std::string& warning : warnings)
                sweep.warnings.push_back(fmt::format("at {}: {}", sweep.label(point), warning));
        }
        for (Words& words : points) {
            communicator.sum(words);
            sweep.points.push_back(std::bit_cast<SweepPoint>(words));
        }
        show(sweep);
    }
    return sweep;
}

std::string to_csv(const Sweep& sweep) {
    std::string text;
    for (const SweepAxis& axis : sweep.axes) text += csv_text(axis.key) + ',';
    text +=
        "photons,hits,efficiency,efficiency_error,mean_time,mean_time_error,median_time,median_time_error,"
        "time_spread,time_spread_error";
    text += sweep.has_response ? ",charge,charge_error,resolution,resolution_error\n" : "\n";
    // Seven digits, but never coarser than a femtosecond, since times may be late.
    const auto cell = [](double value) {
        return std::isnan(value)       ? std::string()
               : std::fabs(value) < 10 ? fmt::format("{:.7g}", value)
                                       : fmt::format("{:.6f}", value);
    };
    for (std::size_t i = 0; const SweepPoint& point : sweep.points) {
        for (std::size_t axis = 0; axis < sweep.axes.size(); ++axis)
            text += (sweep.axes[axis].numeric ? sweep.value(axis, i) : csv_text(sweep.value(axis, i))) + ',';
        text += fmt::format("{},{}", point.photons, point.hits);
        const std::array estimates{point.efficiency,  point.mean_time, point.median_time,
                                   point.time_spread, point.charge,    point.resolution};
        for (const Estimate& estimate : std::span(estimates).first(sweep.has_response ? 6 : 4))
            text += fmt::format(",{},{}", cell(estimate.value), cell(estimate.error));
        text += '\n';
        ++i;
    }
    return text;
}

}  // namespace lucerna
