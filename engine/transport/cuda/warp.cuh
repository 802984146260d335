// Small tools for the threads of a block.
#pragma once

#include "core/math.hpp"

namespace lucerna {

inline constexpr unsigned kLanes = 32, kWholeWarp = 0xffffffffU;

inline unsigned round_up(std::size_t count, unsigned unit) { return unsigned((count + unit - 1) / unit * unit); }

__device__ inline unsigned lane() { return threadIdx.x % kLanes; }

/// How many of these lanes are below this one.
__device__ inline unsigned rank_among(unsigned lanes) { return __popc(lanes & ((1U << lane()) - 1)); }

/// The sum over the lanes below this one; right in the first `Lanes`. For the whole warp.
template <unsigned Lanes>
__device__ unsigned sum_before(unsigned value) {
    unsigned sum = value;
#pragma unroll
    for (unsigned step = 1; step < Lanes; step *= 2) {
        const unsigned below = __shfl_up_sync(kWholeWarp, sum, step);
        if (lane() >= step) sum += below;
    }
    return sum - value;
}

__device__ inline std::uint64_t nanoseconds() {
    std::uint64_t time = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

__device__ inline void prefetch(const void* address) { asm volatile("prefetch.global.L2 [%0];" : : "l"(address)); }

__device__ inline void copy_by_block(uint4* to, const uint4* from, unsigned count) {
    LUCERNA_ROLLED
    for (unsigned i = threadIdx.x; i < count; i += blockDim.x) to[i] = from[i];
}

template <class To, class From>
__device__ To recast(const From& from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

/// A record as it is moved, 16 bytes at a time.
template <class Record>
struct Parts {
    static constexpr unsigned kCount = sizeof(Record) / sizeof(uint4);
    uint4 of[kCount];
};

/// The compiler drops the loads of whatever goes unused.
template <class Record>
__device__ Record load_whole(const Record& from) {
    Parts<Record> parts;
#pragma unroll
    for (unsigned i = 0; i < parts.kCount; ++i) parts.of[i] = reinterpret_cast<const uint4*>(&from)[i];
    return recast<Record>(parts);
}

template <class Record>
__device__ void store_whole(Record& to, const Record& record) {
    const auto parts = recast<Parts<Record>>(record);
#pragma unroll
    for (unsigned i = 0; i < parts.kCount; ++i) reinterpret_cast<uint4*>(&to)[i] = parts.of[i];
}

}  // namespace lucerna
