// The transport kernel. Photons differ in what they need next and in how long they live, so no thread owns one. Each
// multiprocessor keeps a pool of them, from which a warp takes 32 that wait for the same stage.
#pragma once

#include "transport/cuda/pool.cuh"

namespace lucerna {

using TransportKernel = void (*)(LaunchParams, PoolShape, uint4*, bool);

namespace {

/// A kernel saves its pools and returns after this long, so that a display stays alive and Stop is prompt.
constexpr std::uint64_t kTimeSliceNs = 50'000'000, kSharedTimeSliceNs = 5'000'000;
constexpr unsigned kIdleNs = 200;
/// With more, each would have too few registers.
constexpr unsigned kMaxThreads = 512;

__device__ std::uint64_t nanoseconds() {
    std::uint64_t time = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

__device__ void prefetch(const void* address) { asm volatile("prefetch.global.L2 [%0];" : : "l"(address)); }

/// What a block adds to the launch's counters, by lane.
struct Sums {
    std::uint32_t fates[kFateCount][kLanes];
    unsigned long long steps[kLanes];
};

template <Features Built>
class StageDispatcher {
public:
    __device__ StageDispatcher(const LaunchParams& launch, Pool& pool, Sums& sums)
        : launch_(launch), pool_(pool), sums_(sums) {}

    /// Runs the stage that a queue waits for, and returns the photon's next queue. `peers` are the lanes taking part.
    __device__ Queue dispatch(Queue queue, unsigned row, unsigned peers) {
        if (queue <= Queue::kept) return replace_ended(queue, row, peers);
        if (queue <= Queue::wide_search) {
            return run<offsetof(StepperState, segment)>(row, pool_.load(row),
                                                        [](auto& stepper) { return stepper.search(); });
        }
        if (queue == Queue::ambiguous)
            return run(row, pool_.load(row), [](auto& stepper) { return stepper.resolve_ambiguity(); });
        if (queue == Queue::bulk) return run(row, pool_.load(row), [](auto& stepper) { return stepper.meet_bulk(); });
        return meet_boundary(row);
    }

private:
    template <std::size_t ChangesFrom = 0, class Work>
    __device__ Queue run(unsigned row, const StepperState& before, Work work) {
        Stepper<Built> stepper(launch_, pool_.path(row), before);
        const Stage stage = work(stepper);
        const StepperState state = stepper.state();
        pool_.store<ChangesFrom>(row, state);
        switch (stage) {
            case Stage::search:
                return is_node(launch_.scene.geometry.volumes[state.where.volume].daughters) ? Queue::wide_search
                                                                                             : Queue::search;
            case Stage::ambiguous: return Queue::ambiguous;
            case Stage::bulk: return Queue::bulk;
            case Stage::boundary: return state.segment.nearest.daughter == kNone ? Queue::way_out : Queue::way_in;
            default: return stepper.is_kept() ? Queue::kept : Queue::dropped;
        }
    }

    /// The physics state is loaded only for the second half, which leaves the first more registers.
    __device__ Queue meet_boundary(unsigned row) {
        Stepper<Built> stepper(launch_, pool_.path(row), pool_.load(row));
        Step step{};
        const bool crossed = stepper.reach_face(step);
        StepperState state = pool_.load(row);
        state.where = stepper.state().where;
        state.segment = stepper.state().segment;
        return run(row, state, [&](auto& rest) { return crossed ? rest.meet_boundary(step) : Stage::ambiguous; });
    }

    /// Writes out the photons that have ended, and starts new ones in their slots.
    __device__ Queue replace_ended(Queue queue, unsigned row, unsigned peers) {
        const unsigned lane = Pool::lane(), rank = __popc(peers & ((1U << lane) - 1));
        std::uint32_t first = 0;
        if (rank == 0) first = atomicAdd(&launch_.counters->next_slot, __popc(peers));
        if (queue != Queue::vacant) {
            const Stepper<Built> stepper(launch_, pool_.path(row), pool_.load(row));
            atomicAdd(&sums_.fates[int(stepper.finish())][lane], 1);
            atomicAdd(&sums_.steps[lane], stepper.steps());
        }
        first = __shfl_sync(peers, first, __ffs(int(peers)) - 1);
        if (first + rank >= launch_.end_slot) {
            pool_.set_exhausted();
            return Queue::vacant;
        }
        fetch_ahead(first, rank);
        return run(row, {}, [slot = first + rank](auto& stepper) { return stepper.start(slot); });
    }

    /// Brings the starts that some warp will need shortly into the second-level cache; a lane to each array.
    __device__ void fetch_ahead(std::uint32_t first, unsigned rank) const {
        constexpr std::uint32_t kAhead = 1 << 15;
        const std::size_t count = launch_.capacity, slot = first + kAhead;
        if (slot + kLanes >= launch_.end_slot) return;
        // Of each part, 32 starts take four lines of the cache.
        constexpr unsigned kLines = 4, kPartLanes = TrackInitializers::kParts * kLines;
        const std::size_t level = (rank - kPartLanes) * count + slot;
        if (rank < kPartLanes) {
            prefetch(&launch_.initializers.parts[rank / kLines * count + slot + rank % kLines * (kLanes / kLines)]);
        } else if (level < launch_.initial_paths.size) {
            prefetch(&launch_.initial_paths[level]);
        }
    }

    const LaunchParams& launch_;
    Pool& pool_;
    Sums& sums_;
};

__device__ void copy_by_block(uint4* to, const uint4* from, unsigned count) {
    LUCERNA_ROLLED
    for (unsigned i = threadIdx.x; i < count; i += blockDim.x) to[i] = from[i];
}

__device__ void add_sums(const Sums& sums, Counters& counters) {
    if (threadIdx.x > kFateCount) return;
    const bool is_fate = threadIdx.x < kFateCount;
    std::uint64_t sum = 0;
    LUCERNA_ROLLED
    for (unsigned i = 0; i < kLanes; ++i) sum += is_fate ? sums.fates[threadIdx.x][i] : sums.steps[i];
    atomic_add(is_fate ? counters.fates[threadIdx.x] : counters.steps, sum);
}

template <Features Built>
__global__ void __launch_bounds__(kMaxThreads, 1)
    transport_kernel(const __grid_constant__ LaunchParams launch, const __grid_constant__ PoolShape shape,
                     uint4* saved_pools, bool resuming) {
    extern __shared__ uint4 memory[];
    __shared__ Sums sums;
    __shared__ std::uint64_t deadline;
    const unsigned size = shape.bytes() / sizeof(uint4);
    Pool pool(memory, shape);
    if (resuming) {
        copy_by_block(memory, saved_pools + blockIdx.x * size, size);
    } else {
        pool.clear();
    }
    if (threadIdx.x < kLanes) {
        for (auto& fate : sums.fates) fate[threadIdx.x] = 0;
        sums.steps[threadIdx.x] = 0;
    }
    if (threadIdx.x == 0) deadline = nanoseconds() + (launch.shares_gpu ? kSharedTimeSliceNs : kTimeSliceNs);
    __syncthreads();

    StageDispatcher<Built> dispatcher(launch, pool, sums);
    for (;;) {
        unsigned row = kNone;
        const Queue queue = pool.take(row);
        if (queue == Queue::none) {
            if (pool.is_done()) break;
            __nanosleep(kIdleNs);
        }
        const unsigned peers = __ballot_sync(kWholeWarp, row != kNone);
        if (row != kNone) pool.put(row, dispatcher.dispatch(queue, row, peers));
        __syncwarp();
        const bool timed = (clock() / 16 & (shape.passes_untimed - 1)) == 0;
        if (__any_sync(kWholeWarp, timed && nanoseconds() > deadline)) break;
    }

    __syncthreads();
    const bool done = pool.is_done();
    // A block that is done saves only its QueueMasks, which say so.
    copy_by_block(saved_pools + blockIdx.x * size, memory, done ? sizeof(QueueMasks) / sizeof(uint4) : size);
    if (!done) launch.counters->unfinished = 1;
    add_sums(sums, *launch.counters);
}

}  // namespace
}  // namespace lucerna
