#include <mutex>

#include "core/cuda.cuh"
#include "transport/cuda/transport_kernel.cuh"
#include "transport/generate_primaries.hpp"
#include "transport/transport.hpp"

namespace lucerna {
namespace {

/// Shared memory is taken from the first-level cache, which the geometry needs too.
constexpr std::size_t kMaxSharedBytes = 192 << 10;
constexpr unsigned kSortedSlots = 8192;

std::size_t shared_bytes_allowed() {
    int device = 0, shared = 0;
    check_cuda(cudaGetDevice(&device), "asking which card is in use");
    check_cuda(cudaDeviceGetAttribute(&shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
               "asking the card's size");
    return min<std::size_t>(shared - 2 * sizeof(Sums), kMaxSharedBytes);
}

unsigned round_up(std::size_t count, unsigned unit) { return unsigned((count + unit - 1) / unit * unit); }

unsigned parts_of_photon(std::size_t depth) {
    return round_up(sizeof(StepperState) + depth * sizeof(std::uint32_t), sizeof(uint4)) / sizeof(uint4);
}

/// As many rows as fit the card, and half as many warps, so that the lists have something to choose from. Odd strides
/// spread the lanes over the banks.
PoolShape shared_shape(std::size_t depth) {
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
PoolShape sorted_shape(std::size_t depth, std::size_t photons_of_block) {
    PoolShape shape{.slots = min(kSortedSlots, round_up(photons_of_block + 1, kLanes)),
                    .threads = kMaxThreads,
                    .stride = round_up(parts_of_photon(depth), 4),
                    .entered_words = unsigned(depth) | 1,
                    .stages_alone = 32};
    for (const std::size_t limit = shared_bytes_allowed();; shape.slots = round_up(shape.slots * 7 / 8, kLanes)) {
        shape.queue_parts = Schedule::bytes(shape.slots) / sizeof(uint4);
        if (shape.shared_bytes() <= limit) return shape;
        if (shape.slots <= 4 * shape.threads) shape.threads /= 2;
    }
}

TransportKernel sorted_kernel(Features features) {
    return features == Features::all              ? transport_kernel<Features::all, SortedPool>
           : features == Features::complex_solids ? transport_kernel<Features::complex_solids, SortedPool>
           : features == Features::full_physics   ? transport_kernel<Features::full_physics, SortedPool>
                                                  : transport_kernel<Features::basic, SortedPool>;
}

struct PoolPlan {
    PoolShape shape;
    std::size_t photon_parts = 0;  ///< in main memory, of all blocks

    PoolPlan(bool is_shared, std::size_t depth, std::size_t photons, std::size_t blocks)
        : shape(is_shared ? shared_shape(depth) : sorted_shape(depth, photons / blocks)) {
        if (!is_shared) photon_parts = blocks * shape.slots * shape.stride;
    }
};

}  // namespace

void Transport::reserve_on_cuda(std::size_t slots) {
    const PoolPlan plan(has_short_steps_, depth_, slots, backend_.workers());
    pools_.resize(plan.photon_parts * sizeof(uint4) + backend_.workers() * plan.shape.shared_bytes());
}

Counters Transport::run_on_cuda(LaunchParams launch, Progress& progress) {
    generate_primaries_on_cuda(backend_.stream(), launch, has_complex_sources(launch));
    const TransportKernel kernel =
        has_short_steps_ ? transport_kernel<Features::basic, SharedPool> : sorted_kernel(features_);
    const int blocks = backend_.workers();
    const auto [shape, photon_parts] = PoolPlan(has_short_steps_, depth_, launch.capacity, blocks);
    auto* const pools = reinterpret_cast<uint4*>(pools_.data());
    for (bool resuming = false;; resuming = true) {
        {
            // The size belongs to the kernel, and another thread's simulation may set another.
            static std::mutex sizing;
            const std::scoped_lock lock(sizing);
            const auto bytes = int(shape.shared_bytes());
            check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
                       "sizing transport");
            kernel<<<blocks, shape.threads, bytes, backend_.stream()>>>(launch, shape, {pools, pools + photon_parts},
                                                                        resuming);
        }
        check_cuda(cudaGetLastError(), "launching transport");
        Counters counters = read_counters();
        counters.tail_seconds += 1e-9f * float(std::exchange(counters.tail_ns, 0));
        if (counters.slots_taken > launch.capacity ||
            (counters.unfinished == 0 && counters.slots_taken == launch.end_slot)) {
            progress.add(launch.batch.count);
            return counters;
        }
        // The secondaries made so far join the photons that are still in flight.
        progress.check();
        counters.unfinished = 0;
        counters.next_slot = min(counters.next_slot, launch.end_slot);
        launch.end_slot = std::uint32_t(counters.slots_taken);
        write_counters(counters);
    }
}

}  // namespace lucerna
