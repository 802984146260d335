// Atomic updates of tallies, for host and device.
#pragma once

#include <atomic>
#include <cstdint>

#include "core/portability.hpp"

namespace lucerna {

/// Returns the value before the addition.
LUCERNA_HD std::uint64_t atomic_add(std::uint64_t& target, std::uint64_t value) {
#ifdef __CUDA_ARCH__
    return atomicAdd(reinterpret_cast<unsigned long long*>(&target), value);
#else
    return std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
#endif
}

LUCERNA_HD void atomic_or(std::uint32_t& target, std::uint32_t bits) {
#ifdef __CUDA_ARCH__
    atomicOr(&target, bits);
#else
    std::atomic_ref(target).fetch_or(bits, std::memory_order_relaxed);
#endif
}

LUCERNA_HD void atomic_min(std::uint32_t& target, std::uint32_t value) {
#ifdef __CUDA_ARCH__
    if (value < target) atomicMin(&target, value);
#else
    const std::atomic_ref shared(target);
    std::uint32_t seen = shared.load(std::memory_order_relaxed);
    while (value < seen && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
    }
#endif
}

LUCERNA_HD void atomic_max(std::uint64_t& target, std::uint64_t value) {
#ifdef __CUDA_ARCH__
    if (value > target) atomicMax(reinterpret_cast<unsigned long long*>(&target), value);
#else
    const std::atomic_ref shared(target);
    std::uint64_t seen = shared.load(std::memory_order_relaxed);
    while (value > seen && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
    }
#endif
}

/// Adds one. On the device, the lanes of a warp that share a target make one update between them.
LUCERNA_HD void atomic_count(std::uint64_t& target) {
#ifdef __CUDA_ARCH__
    const unsigned peers = __match_any_sync(__activemask(), reinterpret_cast<unsigned long long>(&target));
    if (int(threadIdx.x % 32) == __ffs(int(peers)) - 1) atomic_add(target, __popc(peers));
#else
    atomic_add(target, 1);
#endif
}

}  // namespace lucerna
