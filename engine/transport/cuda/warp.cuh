// Small tools for the threads of a block.
#pragma once

#include "core/math.hpp"

namespace lucerna {

inline constexpr unsigned kLanes = 32, kWholeWarp = 0xffffffffU;

__device__ inline unsigned lane() { return threadIdx.x % kLanes; }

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

/// Both of these move 16 bytes at a time. The compiler drops the loads of whatever goes unused.
template <class Record>
__device__ Record load_whole(const Record& from) {
    uint4 parts[sizeof(Record) / sizeof(uint4)];
#pragma unroll
    for (unsigned i = 0; i < sizeof(Record) / sizeof(uint4); ++i) parts[i] = reinterpret_cast<const uint4*>(&from)[i];
    Record record;
    memcpy(&record, parts, sizeof record);
    return record;
}

template <class Record>
__device__ void store_whole(Record& to, const Record& record) {
    uint4 parts[sizeof(Record) / sizeof(uint4)];
    memcpy(parts, &record, sizeof record);
#pragma unroll
    for (unsigned i = 0; i < sizeof(Record) / sizeof(uint4); ++i) reinterpret_cast<uint4*>(&to)[i] = parts[i];
}

}  // namespace lucerna
