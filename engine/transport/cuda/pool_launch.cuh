// Sizes the pools for the card in use, and launches the transport kernel on them.
#pragma once

#include <mutex>

#include "core/cuda.cuh"
#include "transport/cuda/transport_kernel.cuh"

namespace lucerna {
namespace {

/// Shared memory is taken from the first-level cache, which the geometry needs too.
constexpr std::size_t kMaxSharedBytes = 192 << 10;
constexpr unsigned kSortedSlots = 16384;

inline std::size_t shared_bytes_allowed() {
    int device = 0, shared = 0;
    check_cuda(cudaGetDevice(&device), "asking which card is in use");
    check_cuda(cudaDeviceGetAttribute(&shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
               "asking the card's size");
    return min<std::size_t>(shared - 2 * sizeof(Sums), kMaxSharedBytes);
}

inline unsigned parts_of(std::size_t words) { return round_up(words, kWordsOfPart) / kWordsOfPart; }

/// As many rows as fit the card, and half as many warps, so that the lists have something to choose from. Odd strides
/// spread the lanes over the banks.
inline PoolShape shared_shape(std::size_t depth, bool searches_briefly) {
    PoolShape shape{.word_parts = ((kStateParts + parts_of(depth)) | 1) - kStateParts,
                    .queue_parts = SharedPool::kQueueParts,
                    .searches_briefly = searches_briefly};
    const std::size_t limit = shared_bytes_allowed();
    for (unsigned rows = SharedPool::kMaxRows;; --rows) {
        shape.slots = rows * kLanes;
        shape.threads = min(rows / 2 * kLanes, kMaxThreads);
        shape.photon_parts = shape.slots * (kStateParts + shape.word_parts);
        if (shape.shared_bytes() <= limit || rows == 2) return shape;
    }
}

/// Where shared memory is short, it has fewer slots, and only then fewer threads.
inline PoolShape sorted_shape(std::size_t depth, std::size_t observer_words, std::size_t photons_of_block) {
    PoolShape shape{.slots = min(kSortedSlots, round_up(photons_of_block + 1, kLanes)),
                    .threads = kMaxThreads,
                    .word_parts = max(parts_of(depth + observer_words), 1U)};
    for (const std::size_t limit = shared_bytes_allowed();;) {
        shape.chunks = Schedule::chunks_for(shape.slots);
        shape.queue_parts = Schedule::bytes(shape.chunks) / sizeof(uint4);
        shape.photon_parts = shape.threads * (shape.word_parts | 1);
        if (shape.shared_bytes() <= limit || shape.threads == kLanes) return shape;
        shape.slots > kSortedSlots / 4 ? shape.slots -= kSortedSlots / 16 : shape.threads -= kLanes;
    }
}

/// A pool for each multiprocessor.
struct Pools {
    Backend& backend;
    PoolShape shape;

    static constexpr std::size_t kNoticeBytes = kNotices * sizeof(Notice);

    std::size_t chunk_parts() const {
        return std::size_t(backend.workers()) * shape.chunks * kChunk * StoredPhoton::parts(shape.word_parts);
    }
    /// Of main memory.
    std::size_t bytes() const {
        return kNoticeBytes + chunk_parts() * sizeof(uint4) + backend.workers() * shape.shared_bytes();
    }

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
        if (shape.chunks > 0) backend.fill(memory, 0, kNoticeBytes);
        auto* const chunks = reinterpret_cast<uint4*>(memory + kNoticeBytes);
        kernel<<<backend.workers(), shape.threads, shared, backend.stream()>>>(
            launch, job, shape, {chunks, reinterpret_cast<Notice*>(memory), chunks + chunk_parts()}, resuming);
        check_cuda(cudaGetLastError(), "launching transport");
    }
};

}  // namespace
}  // namespace lucerna
