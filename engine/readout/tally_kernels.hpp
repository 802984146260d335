#pragma once

#include "core/atomic.hpp"
#include "readout/tallies.hpp"
#include "transport/launch_params.hpp"

namespace lucerna {

/// Maps floats to integers of the same order, so that an integer minimum serves.
LUCERNA_HD std::uint32_t ordered_bits(float x) {
    const std::uint32_t bits = float_bits(x);
    return (bits & 0x80000000U) != 0 ? ~bits : bits | 0x80000000U;
}
inline float from_ordered_bits(std::uint32_t bits) {
    return std::bit_cast<float>((bits & 0x80000000U) != 0 ? bits & 0x7fffffffU : ~bits);
}

/// For each hit.
struct TallyHits {
    Span<const std::uint32_t> slots;
    Span<const TrackEnd> track_ends;
    Span<std::uint64_t> sensor_hits;
    Span<std::uint32_t> first_times;
    // Empty without details.
    Span<const Photon> photons;
    Span<std::uint64_t> times, wavelengths;

    LUCERNA_HD void operator()(std::size_t i) const {
        const TrackEnd track_end = track_ends[slots[i]];
        if (track_end.sensor != kNoSensor) {
            atomic_count(sensor_hits[track_end.sensor]);
            atomic_min(first_times[track_end.sensor], ordered_bits(track_end.time));
        }
        if (times.empty()) return;
        atomic_count(times[time_bin(track_end.time)]);
        atomic_count(wavelengths[std::uint32_t(min(photons[slots[i]].wavelength, float(kWavelengthBins - 1)))]);
    }
};

/// For each photon.
struct TallyTrackEnds {
    Span<const TrackEnd> track_ends;
    Span<const Sequence> seq;
    std::uint32_t world;
    Span<FateCounts> by_volume, by_surface;
    Span<std::uint64_t> history_keys;

    LUCERNA_HD void operator()(std::size_t slot) const {
        const TrackEnd track_end = track_ends[slot];
        const auto fate = std::size_t(track_end.fate());
        atomic_count(by_volume[track_end.volume == kNone ? world : track_end.volume][fate]);
        if (track_end.surface() != kNone) atomic_count(by_surface[track_end.surface()][fate]);
        history_keys[slot] = History::of(seq[slot], track_end.fate()).key;
    }
};

struct KeyCount {
    std::uint64_t key, count;
};

/// For each run of equal keys.
struct MeasureRuns {
    Span<const std::uint64_t> sorted_keys;
    Span<const std::uint32_t> run_starts;
    Span<KeyCount> out;

    LUCERNA_HD void operator()(std::size_t run) const {
        const std::size_t end = run + 1 < run_starts.size ? run_starts[run + 1] : sorted_keys.size;
        out[run] = {sorted_keys[run_starts[run]], end - run_starts[run]};
    }
};

struct CountValues {
    Span<const std::uint32_t> values;
    Span<std::uint64_t> counts;
    LUCERNA_HD void operator()(std::size_t i) const { atomic_count(counts[values[i]]); }
};

}  // namespace lucerna
