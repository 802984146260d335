// What a view keeps of each photon's end, and the kernels that gather, filter and count such ends.
#pragma once

#include "readout/tally_kernels.hpp"

namespace lucerna::view {

struct alignas(16) Outcome {
    Vec3 position;
    float wavelength;
    TrackEnd track_end;
    History history;
    std::uint32_t source;  ///< an index into EventSample::sources
    std::uint32_t is_hit;
};
static_assert(sizeof(Outcome) == 48, "shaders/light.glsl reads it as three vectors");

struct Range {
    float low = -kInfinity, high = kInfinity;

    LUCERNA_HD bool holds(float value) const { return value >= low && value <= high; }
    LUCERNA_HD float fraction(float value) const { return (value - low) / (high - low); }
    bool operator==(const Range&) const = default;
};

/// Chooses photons by how they ended. A field left as it is chooses all.
struct Filter {
    static constexpr std::uint64_t kAnyHistory = ~std::uint64_t{0};
    /// For `surface`: the photons that ended on none.
    static constexpr std::uint32_t kBare = kNone - 1;

    std::uint64_t history = kAnyHistory;
    std::uint32_t fate = kNone, volume = kNone, surface = kNone;
    SensorRow sensor = kNoSensor;
    std::uint32_t source = kNone;
    Range time, wavelength;  ///< of hits; a range leaves out the other photons
    bool operator==(const Filter&) const = default;

    LUCERNA_HD bool passes(const Outcome& outcome) const {
        const TrackEnd& end = outcome.track_end;
        const auto is = [](std::uint32_t wanted, std::uint32_t value) { return wanted == kNone || wanted == value; };
        const bool only_hits = sensor != kNoSensor || time.high < kInfinity || wavelength.high < kInfinity;
        return (history == kAnyHistory || history == outcome.history.key) && is(fate, std::uint32_t(end.fate())) &&
               is(volume, end.volume) && is(surface, end.surface() == kNone ? std::uint32_t(kBare) : end.surface()) &&
               is(sensor, end.sensor) && is(source, outcome.source) && time.holds(end.time) &&
               wavelength.holds(outcome.wavelength) && (outcome.is_hit != 0 || !only_hits);
    }
};

/// The place of the last key that is at most `key`, or 0.
LUCERNA_HD std::size_t last_at_most(Span<const std::uint64_t> keys, std::uint64_t key) {
    std::size_t low = 0, high = keys.size;
    while (high - low > 1) {
        const std::size_t middle = (low + high) / 2;
        (keys[middle] <= key ? low : high) = middle;
    }
    return low;
}

/// For each outcome that one launch gives.
struct GatherOutcomes {
    Batch batch;
    std::uint64_t first_slot, slot_stride;
    Span<const Photon> photons;
    Span<const TrackEnd> track_ends;
    Span<const Sequence> seq;
    HitMask hit_mask;
    std::uint32_t world;
    Span<const std::uint32_t> namesakes;      ///< by volume: the one that it is counted under
    Span<const std::uint64_t> source_starts;  ///< the first photon of each run of gensteps with one source
    Span<const std::uint32_t> sources;
    Span<Outcome> out;

    LUCERNA_HD void operator()(std::size_t i) const {
        const auto slot = std::uint32_t(first_slot + i * slot_stride);
        const Photon photon = photons[slot];
        TrackEnd track_end = track_ends[slot];
        track_end.volume = namesakes[track_end.volume == kNone ? world : track_end.volume];
        out[i] = {photon.position,
                  photon.wavelength,
                  track_end,
                  History::of(seq[slot], track_end.fate()),
                  sources[last_at_most(source_starts, batch.index(slot))],
                  hit_mask.selects(photon.flag_mask) ? 1U : 0U};
    }
};

struct FlagPassing {
    Span<const Outcome> outcomes;
    Filter filter;
    Span<std::uint8_t> flags;
    bool hits = true, others = true;

    LUCERNA_HD void operator()(std::size_t i) const {
        flags[i] = (outcomes[i].is_hit != 0 ? hits : others) && filter.passes(outcomes[i]) ? 1 : 0;
    }
};

/// Hit times also have this many even bins, which a plot joins as its zoom asks.
inline constexpr std::uint32_t kEvenTimeBins = 8192;

/// For each outcome. The spans are parts of one array of counts.
struct CountOutcomes {
    Span<const Outcome> outcomes;
    Filter filter;
    Span<const std::uint64_t> history_keys;  ///< ascending
    Range even_range;
    Span<std::uint64_t> fates, by_volume, by_surface, histories, end_times;
    Span<std::uint64_t> sensor_hits, hit_times, even_times, wavelengths, end_wavelengths;
    Span<std::uint32_t> first_times;

    LUCERNA_HD void operator()(std::size_t i) const {
        const Outcome outcome = outcomes[i];
        if (!filter.passes(outcome)) return;
        const TrackEnd& end = outcome.track_end;
        const auto fate = std::size_t(end.fate());
        atomic_count(fates[fate]);
        atomic_count(by_volume[std::size_t(end.volume) * kFateCount + fate]);
        if (end.surface() != kNone) atomic_count(by_surface[std::size_t(end.surface()) * kFateCount + fate]);
        if (!history_keys.empty()) atomic_count(histories[last_at_most(history_keys, outcome.history.key)]);
        atomic_count(end_times[time_bin(end.time)]);
        const auto nm = std::uint32_t(clamp(outcome.wavelength, 0.0f, float(kWavelengthBins - 1)));
        atomic_count(end_wavelengths[nm]);
        if (outcome.is_hit == 0) return;

        if (end.sensor != kNoSensor) {
            atomic_count(sensor_hits[end.sensor]);
            atomic_min(first_times[end.sensor], ordered_bits(end.time));
        }
        atomic_count(hit_times[time_bin(end.time)]);
        atomic_count(wavelengths[nm]);
        const float fraction = even_range.fraction(end.time);
        if (fraction >= 0 && fraction < 1) atomic_count(even_times[std::uint32_t(fraction * kEvenTimeBins)]);
    }
};

}  // namespace lucerna::view
