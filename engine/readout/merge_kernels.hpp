// The kernels that merge hits of equal sensor and time bucket. `Hit` is Photon or LitePhoton.
#pragma once

#include "core/atomic.hpp"
#include "core/span.hpp"
#include "source/photon.hpp"

namespace lucerna {

enum MergeFault : std::uint32_t { bucket_out_of_range = 1, count_too_large = 2 };

/// The identity, then a signed bucket of 40 bits.
template <class Hit>
struct MakeMergeKeys {
    Span<const Hit> hits;
    float window;
    Span<std::uint64_t> keys;
    std::uint32_t* faults;

    LUCERNA_HD void operator()(std::size_t i) const {
#ifdef __CUDA_ARCH__
        const float bucket = floorf(__fdiv_rn(hits[i].time, window));
#else
        const float bucket = std::floor(hits[i].time / window);
#endif
        const bool fits = std::fabs(bucket) < 0x1p39f;
        if (!fits) atomic_or(*faults, bucket_out_of_range);
        keys[i] = (std::uint64_t(hits[i].identity()) << 40) + (std::int64_t{1} << 39) + std::int64_t(fits ? bucket : 0);
    }
};

/// Marks the first of each run of equal keys.
struct MarkRuns {
    Span<const std::uint64_t> keys;
    Span<std::uint8_t> starts_run;
    LUCERNA_HD void operator()(std::size_t i) const { starts_run[i] = i == 0 || keys[i] != keys[i - 1] ? 1 : 0; }
};

/// Each run becomes its earliest hit, with the sum of the counts and the union of the flags.
template <class Hit>
struct CollapseRuns {
    Span<const Hit> hits;
    Span<const std::uint32_t> order, run_starts;
    Span<Hit> out;
    std::uint32_t* faults;

    LUCERNA_HD void operator()(std::size_t run) const {
        constexpr std::uint32_t kMaxHits = 0xffff;
        const std::size_t begin = run_starts[run], end = run + 1 < run_starts.size ? run_starts[run + 1] : order.size;
        std::uint32_t earliest = order[begin], count = 0, flags = 0;
        float first_time = hits[earliest].time;
        for (std::size_t i = begin; i < end && count <= kMaxHits; ++i) {
            const Hit& hit = hits[order[i]];
            count += max(hit.hit_count(), 1U);
            flags |= hit.flag_mask;
            if (hit.time < first_time) earliest = order[i];
            first_time = min(first_time, hit.time);
        }
        if (count > kMaxHits) atomic_or(*faults, count_too_large);
        Hit merged = hits[earliest];
        merged.flag_mask = flags;
        merged.set_hit_count(count);
        out[run] = merged;
    }
};

}  // namespace lucerna
