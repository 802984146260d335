#pragma once

#include "core/atomic.hpp"
#include "readout/tallies.hpp"
#include "readout/time_kernels.hpp"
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

/// An integer that is greater for an earlier time, and never 0, so that a maximum over zeroed memory finds the first.
LUCERNA_HD std::uint64_t earliness(double time) {
    std::uint64_t bits = 0;
    memcpy(&bits, &time, sizeof bits);
    return bits >> 63 != 0 ? bits : ~bits & ~(std::uint64_t{1} << 63);
}
/// Infinite for 0.
inline double from_earliness(std::uint64_t bits) {
    return bits == 0 ? HUGE_VAL : std::bit_cast<double>(bits >> 63 != 0 ? bits : ~bits & ~(std::uint64_t{1} << 63));
}

/// The sums of one of several events that share launches.
struct EventSums {
    std::uint64_t fates[kFateCount];
    std::uint64_t steps, hits, born_outside;
    std::uint64_t first_time;  ///< its earliness()
};

/// For each run of kSlots photons, most of which are of one event.
struct TallyEvents {
    static constexpr std::size_t kSlots = 32;

    SourceView source;
    Batch batch;
    Span<const PhotonTotals> totals;
    Span<EventSums> sums;

    LUCERNA_HD void operator()(std::size_t run) const {
        const std::size_t end = min<std::size_t>((run + 1) * kSlots, batch.count);
        for (std::size_t slot = run * kSlots; slot < end;) {
            const PhotonKey first = batch.keys[slot];
            std::uint64_t steps = 0, outside = 0, fates = 0;  // a byte for each fate
            for (; slot < end && batch.keys[slot].event == first.event; ++slot) {
                const PhotonTotals photon = totals[slot];
                steps += photon.steps;
                outside += photon.born_outside;
                fates += std::uint64_t{1} << 8 * photon.fate;
            }
            EventSums& event = sums[source.event_of(first)];
            atomic_add(event.steps, steps);
            if (outside > 0) atomic_add(event.born_outside, outside);
            for (int fate = 0; fate < kFateCount; ++fate, fates >>= 8) {
                if ((fates & 0xff) != 0) atomic_add(event.fates[fate], fates & 0xff);
            }
        }
    }
};

/// For each hit.
struct TallyHits {
    Span<const std::uint32_t> slots;
    Span<const TrackEnd> track_ends;
    Span<const HitStamp> stamps;
    Span<std::uint64_t> sensor_hits, first_times;
    Span<EventSums> events;  ///< empty for one event
    // Empty without details.
    Span<const Photon> photons;
    Span<std::uint64_t> times, wavelengths;
    double time_origin;

    LUCERNA_HD void operator()(std::size_t i) const {
        const SensorRow sensor = track_ends[slots[i]].sensor;
        const HitStamp stamp = stamps[i];
        if (!events.empty()) atomic_count(events[stamp.event].hits);
        if (sensor != kNoSensor) {
            atomic_count(sensor_hits[sensor]);
            atomic_max(first_times[sensor], earliness(stamp.time));
            if (!events.empty()) atomic_max(events[stamp.event].first_time, earliness(stamp.time));
        }
        if (times.empty()) return;
        atomic_count(times[time_bin(float(stamp.time - time_origin))]);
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

/// For each run of equal keys.
struct MeasureRuns {
    Span<const std::uint64_t> sorted_keys;
    Span<const std::uint32_t> run_starts;
    Span<HistoryCount> out;

    LUCERNA_HD void operator()(std::size_t run) const {
        const std::size_t end = run + 1 < run_starts.size ? run_starts[run + 1] : sorted_keys.size;
        out[run] = {{sorted_keys[run_starts[run]]}, end - run_starts[run]};
    }
};

struct CountValues {
    Span<const std::uint32_t> values;
    Span<std::uint64_t> counts;
    LUCERNA_HD void operator()(std::size_t i) const { atomic_count(counts[values[i]]); }
};

}  // namespace lucerna
