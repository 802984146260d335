// The transport kernel. Photons differ in what they need next and in how long they live, so no thread owns one. Each
// multiprocessor keeps a pool of them, from which a warp takes 32 that wait for the same stage.
#pragma once

#include "transport/cuda/shared_pool.cuh"
#include "transport/cuda/sorted_pool.cuh"
#include "transport/cuda/stages.cuh"

namespace lucerna {

template <class Job>
using TransportKernel = void (*)(LaunchParams, Job, PoolShape, PoolMemory, bool);

namespace {

/// A kernel saves its pools and returns after this long, so that a display stays alive and Stop is prompt.
constexpr std::uint64_t kTimeSliceNs = 50'000'000, kSharedTimeSliceNs = 8'000'000;
/// With more, each would have too few registers.
constexpr unsigned kMaxThreads = 512;

template <Features Built, class Pool, class Job>
__global__ void __launch_bounds__(kMaxThreads, 1)
    transport_kernel(const __grid_constant__ LaunchParams launch, const __grid_constant__ Job job,
                     const __grid_constant__ PoolShape shape, const __grid_constant__ PoolMemory main, bool resuming) {
    extern __shared__ uint4 memory[];
    __shared__ Sums sums;
    __shared__ TimeSlice slice;
    Pool pool(launch.scene.geometry, memory, main, shape, job.observer_words(), slice);
    const unsigned saved_parts = shape.queue_parts + shape.photon_parts;
    if (resuming) {
        copy_by_block(memory, main.saved + blockIdx.x * saved_parts, saved_parts);
    } else {
        pool.clear();
    }
    sums.clear();
    if (threadIdx.x == 0) {
        slice = {.deadline = nanoseconds() + (launch.shares_gpu ? kSharedTimeSliceNs : kTimeSliceNs),
                 .passes_untimed = launch.shares_gpu ? 1U : 32U};
    }
    __syncthreads();

    std::uint32_t entered[kMaxDepth];
    const auto stages_of = [&](StepperState& photon, void* words) {
        const PathRef path(static_cast<std::uint32_t*>(words) + job.observer_words(), entered);
        return StageDispatcher<Built, Job>(launch, job, sums, slice, photon, path, static_cast<float*>(words));
    };
    const auto has_secondaries = [&] {
        const volatile std::uint64_t& taken = launch.counters->slots_taken;
        return Built == Features::all && taken > launch.end_slot;
    };
    const bool done = pool.run(stages_of, has_secondaries);

    copy_by_block(main.saved + blockIdx.x * saved_parts, memory, done ? shape.queue_parts : saved_parts);
    if (!done) launch.counters->unfinished = 1;
    if (threadIdx.x == 0 && slice.exhausted_at > 0)
        atomicMax(&launch.counters->tail_ns, std::uint32_t(nanoseconds() - slice.exhausted_at));
    sums.add_to(*launch.counters);
}

}  // namespace
}  // namespace lucerna
