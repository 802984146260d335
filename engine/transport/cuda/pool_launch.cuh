// Sizes the pools for the card in use, and launches the transport kernel on them.
#pragma once

#include <mutex>

#include "core/cuda.cuh"
#include "transport/cuda/transport_kernel.cuh"

namespace lucerna {
namespace {

/// Shared memory is taken from the first-level cache, which the geometry needs too.
constexpr std::size_t kMaxSharedBytes = 192 << 10;
constexpr unsigned kSortedSlots = 8192;

inline std::size_t shared_bytes_allowed() {
    int device = 0, shared = 0;
    check_cuda(cudaGetDevice(&device), "asking which card is in use");
    check_cuda(cudaDeviceGetAttribute(&shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
               "asking the card's size");
    return min<std::size_t>(shared - 2 * sizeof(Sums), kMaxSharedBytes);
}

inline unsigned round_up(std::size_t count, unsigned unit) { return unsigned((count + unit - 1) / unit * unit); }

inline unsigned parts_of_photon(std::size_t words) {
    return round_up(sizeof(StepperState) + words * sizeof(std::uint32_t), sizeof(uint4)) / sizeof(uint4);
}

/// As many rows as fit the card, and half as many warps, so that the lists have something to choose from. Odd strides
/// spread the lanes over the banks.
inline PoolShape shared_shape(std::size_t depth) {
    PoolShape shape{.stride = parts_of_photon(depth) | 1,
                    .queue_parts = SharedPool::kQueueParts,
                    .entered_words = unsigned(depth) | 1,
                    .lanes_to_stay = 18};
    const std::size_t limit = shared_bytes_allowed();
    for (unsigned rows = SharedPool::kMaxRows;; --rows) {
        shape.slots = rows * kLanes;
        shape.threads = min(rows / 2 * kLanes, kMaxThreads);
        shape.photon_parts = shape.slots * shape.stride;
        if (shape.shared_bytes() <= limit || rows == 2) return shape;
    }
}

/// Main memory is read 64 bytes at a time, so each photon begins on such a boundary.
inline PoolShape sorted_shape(std::size_t depth, std::size_t observer_words, std::size_t photons_of_block) {
    PoolShape shape{.slots = min(kSortedSlots, round_up(photons_of_block + 1, kLanes)),
                    .threads = kMaxThreads,
                    .stride = round_up(parts_of_photon(observer_words > 0 ? (depth | 1) + observer_words : depth), 4),
                    .entered_words = unsigned(depth) | 1,
                    .stages_alone = 32};
    for (const std::size_t limit = shared_bytes_allowed();; shape.slots = round_up(shape.slots * 7 / 8, kLanes)) {
        shape.queue_parts = Schedule::bytes(shape.slots) / sizeof(uint4);
        if (shape.shared_bytes() <= limit) return shape;
        if (shape.slots <= 4 * shape.threads) shape.threads /= 2;
    }
}

/// A pool for each multiprocessor.
struct Pools {
    Backend& backend;
    PoolShape shape;

    std::size_t photon_parts() const {
        return shape.photon_parts > 0 ? 0 : std::size_t(backend.workers()) * shape.slots * shape.stride;
    }
    /// Of main memory.
    std::size_t bytes() const { return photon_parts() * sizeof(uint4) + backend.workers() * shape.shared_bytes(); }

    /// Queues one time slice. The first of a launch is not `resuming`.
    template <class Job>
    void run(TransportKernel<Job> kernel, const LaunchParams& launch, const Job& job, std::byte* memory,
             bool resuming) const {
        // The size belongs to the kernel, and another thread's simulation may set another.
        static std::mutex sizing;
        const std::scoped_lock lock(sizing);
        const auto shared = int(shape.shared_bytes());
        check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared),
                   "sizing transport");
        auto* const photons = reinterpret_cast<uint4*>(memory);
        kernel<<<backend.workers(), shape.threads, shared, backend.stream()>>>(
            launch, job, shape, {photons, photons + photon_parts()}, resuming);
        check_cuda(cudaGetLastError(), "launching transport");
    }
};

}  // namespace
}  // namespace lucerna
