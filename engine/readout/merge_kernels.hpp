// The kernels that merge hits of equal sensor and time bucket. `Hit` is Photon or LitePhoton.
#pragma once

#include "core/atomic.hpp"
#include "core/span.hpp"
#include "readout/time_kernels.hpp"
#include "source/photon.hpp"

namespace lucerna {

enum MergeFault : std::uint32_t { bucket_out_of_range = 1, count_too_large = 2 };

/// The identity, then a signed bucket of 40 bits.
template <class Hit>
struct MakeMergeKeys {
    Span<const Hit> hits;
    Span<const HitStamp> stamps;
    double window, first_bucket;
    Span<std::uint64_t> keys;
    std::uint32_t* faults;

    /// A time that a float holds is divided in float, as Opticks does.
    LUCERNA_HD double bucket_of(double time, float rounded) const {
        if (time != rounded || std::fabs(rounded) > 0x1p20f) return std::floor(time / window);
#ifdef __CUDA_ARCH__
        return floorf(__fdiv_rn(rounded, float(window)));
#else
        return std::floor(rounded / float(window));
#endif
    }

    LUCERNA_HD void operator()(std::size_t i) const {
        const double bucket = bucket_of(stamps[i].time, hits[i].time) - first_bucket;
        const bool fits = std::fabs(bucket) < 0x1p39;
        if (!fits) atomic_or(*faults, bucket_out_of_range);
        keys[i] = (std::uint64_t(hits[i].identity()) << 40) + (std::int64_t{1} << 39) + std::int64_t(fits ? bucket : 0);
    }
};

/// Marks the first of each run of equal keys.
struct MarkRuns {
    Span<const std::uint64_t> keys;
    Span<const std::uint32_t> order;
    Span<const HitStamp> stamps;  ///< if given, a run is also of one event
    Span<std::uint8_t> starts_run;

    LUCERNA_HD void operator()(std::size_t i) const {
        starts_run[i] = i == 0 || keys[i] != keys[i - 1] ||
                                (!stamps.empty() && stamps[order[i]].event != stamps[order[i - 1]].event)
                            ? 1
                            : 0;
    }
};

struct MakeEventKeys {
    Span<const HitStamp> stamps;
    Span<std::uint64_t> keys;
    LUCERNA_HD void operator()(std::size_t i) const { keys[i] = stamps[i].event; }
};

/// Each run becomes its earliest hit, with the sum of the counts and the union of the flags.
template <class Hit>
struct CollapseRuns {
    Span<const Hit> hits;
    Span<const HitStamp> stamps;
    Span<const std::uint32_t> order, run_starts;
    Span<Hit> out;
    Span<HitStamp> out_stamps;
    std::uint32_t* faults;

    LUCERNA_HD void operator()(std::size_t run) const {
        constexpr std::uint32_t kMaxHits = 0xffff;
        const std::size_t begin = run_starts[run], end = run + 1 < run_starts.size ? run_starts[run + 1] : order.size;
        std::uint32_t earliest = order[begin], count = 0, flags = 0;

        for (std::size_t i = begin; i < end && count <= kMaxHits; ++i) {
            const Hit& hit = hits[order[i]];
            count += max(hit.hit_count(), 1U);
            flags |= hit.flag_mask;
            if (stamps[order[i]].time < stamps[earliest].time) earliest = order[i];
        }
        if (count > kMaxHits) atomic_or(*faults, count_too_large);
        Hit merged = hits[earliest];
        merged.flag_mask = flags;
        merged.set_hit_count(count);
        out[run] = merged;
        out_stamps[run] = stamps[earliest];
    }
};

}  // namespace lucerna
