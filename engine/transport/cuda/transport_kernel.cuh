// The transport kernel. Photons differ in what they need next and in how long they live, so no thread owns one. Each
// multiprocessor keeps a pool of them, from which a warp takes 32 that wait for the same stage.
#pragma once

#include "transport/cuda/pool.cuh"

namespace lucerna {

using FlyKernel = void (*)(Job, PoolShape, uint4*, bool);

/// For a geometry that has only boxes, and so no rare solids.
FlyKernel fly_among_boxes(Features features);

// Each file that includes this has kernels of its own, which differ by kOnlyBoxes.
namespace {

/// A kernel parks its pools and returns after this long, so that a display stays alive and Stop is prompt.
constexpr std::uint64_t kTimeSliceNs = 50'000'000;
constexpr unsigned kPassesUntimed = 32, kIdleNs = 200;
/// With more, each would have too few registers.
constexpr unsigned kMostThreads = 512;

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
class Server {
public:
    __device__ Server(const Job& job, Pool& pool, Sums& sums) : job_(job), pool_(pool), sums_(sums) {}

    /// Runs the stage that a queue waits for, and returns the photon's next queue. `peers` are the lanes taking part.
    __device__ Queue serve(Queue queue, unsigned row, unsigned peers) {
        if (queue <= Queue::kept) return turn_over(queue, row, peers);
        if (queue <= Queue::wide_search) {
            return run<offsetof(FlightState, leg)>(row, pool_.load(row), [](auto& flight) { return flight.search(); });
        }
        if (queue == Queue::doubt) return run(row, pool_.load(row), [](auto& flight) { return flight.settle_doubt(); });
        if (queue == Queue::bulk) return run(row, pool_.load(row), [](auto& flight) { return flight.meet_bulk(); });
        return meet_boundary(row);
    }

private:
    template <std::size_t ChangesFrom = 0, class Work>
    __device__ Queue run(unsigned row, const FlightState& before, Work work) {
        Flight<Built> flight(job_, pool_.path(row), before);
        const Stage stage = work(flight);
        const FlightState state = flight.state();
        pool_.store<ChangesFrom>(row, state);
        switch (stage) {
            case Stage::search:
                return is_node(job_.scene.geometry.cells[state.where.volume].daughters) ? Queue::wide_search
                                                                                        : Queue::search;
            case Stage::doubt: return Queue::doubt;
            case Stage::bulk: return Queue::bulk;
            case Stage::boundary: return state.leg.nearest.instance == kNone ? Queue::way_out : Queue::way_in;
            default: return flight.is_kept() ? Queue::kept : Queue::dropped;
        }
    }

    /// The cargo is loaded only for the second half, which leaves the first more registers.
    __device__ Queue meet_boundary(unsigned row) {
        Flight<Built> flight(job_, pool_.path(row), pool_.load(row));
        Step step{};
        const bool crossed = flight.reach_face(step);
        FlightState state = pool_.load(row);
        state.where = flight.state().where;
        state.leg = flight.state().leg;
        return run(row, state, [&](auto& rest) { return crossed ? rest.meet_boundary(step) : Stage::doubt; });
    }

    /// Writes out the photons that have ended, and seats new ones.
    __device__ Queue turn_over(Queue queue, unsigned row, unsigned peers) {
        const unsigned lane = Pool::lane(), rank = __popc(peers & ((1U << lane) - 1));
        std::uint32_t first = 0;
        if (rank == 0) first = atomicAdd(&job_.counters->next_slot, __popc(peers));
        if (queue != Queue::vacant) {
            const Flight<Built> flight(job_, pool_.path(row), pool_.load(row));
            atomicAdd(&sums_.fates[int(flight.finish())][lane], 1);
            atomicAdd(&sums_.steps[lane], flight.steps());
        }
        first = __shfl_sync(peers, first, __ffs(int(peers)) - 1);
        if (first + rank >= job_.batch.count) {
            pool_.set_exhausted();
            return Queue::vacant;
        }
        fetch_ahead(first, rank);
        return run(row, {}, [slot = first + rank](auto& flight) { return flight.start(slot); });
    }

    /// Brings the starts that some warp will need shortly into the second-level cache; a lane to each array.
    __device__ void fetch_ahead(std::uint32_t first, unsigned rank) const {
        constexpr std::uint32_t kAhead = 1 << 15;
        const std::size_t count = job_.batch.count, slot = first + kAhead;
        if (slot + kLanes >= count) return;
        // Of each part, 32 starts take four lines of the cache.
        constexpr unsigned kLines = 4, kPartLanes = Starts::kParts * kLines;
        const std::size_t level = (rank - kPartLanes) * count + slot;
        if (rank < kPartLanes) {
            prefetch(&job_.starts.parts[rank / kLines * count + slot + rank % kLines * (kLanes / kLines)]);
        } else if (level < job_.start_paths.size) {
            prefetch(&job_.start_paths[level]);
        }
    }

    const Job& job_;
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
__global__ void __launch_bounds__(kMostThreads, 1)
    fly(const __grid_constant__ Job job, const __grid_constant__ PoolShape shape, uint4* parking, bool resuming) {
    extern __shared__ uint4 memory[];
    __shared__ Sums sums;
    __shared__ std::uint64_t deadline;
    const unsigned size = shape.bytes() / sizeof(uint4);
    Pool pool(memory, shape);
    if (resuming) {
        copy_by_block(memory, parking + blockIdx.x * size, size);
    } else {
        pool.clear();
    }
    if (threadIdx.x < kLanes) {
        for (auto& fate : sums.fates) fate[threadIdx.x] = 0;
        sums.steps[threadIdx.x] = 0;
    }
    if (threadIdx.x == 0) deadline = nanoseconds() + kTimeSliceNs;
    __syncthreads();

    Server<Built> server(job, pool, sums);
    for (;;) {
        unsigned row = kNone;
        const Queue queue = pool.take(row);
        if (queue == Queue::none) {
            if (pool.is_done()) break;
            __nanosleep(kIdleNs);
        }
        const unsigned peers = __ballot_sync(kWholeWarp, row != kNone);
        if (row != kNone) pool.put(row, server.serve(queue, row, peers));
        __syncwarp();
        // The clock is slow to read, so the cycle counter picks the passes that do.
        if (__any_sync(kWholeWarp, clock() / 16 % kPassesUntimed == 0 && nanoseconds() > deadline)) break;
    }

    __syncthreads();
    const bool done = pool.is_done();
    // A block that is done parks only its Board, which says so.
    copy_by_block(parking + blockIdx.x * size, memory, done ? sizeof(Board) / sizeof(uint4) : size);
    if (!done) job.counters->unfinished = 1;
    add_sums(sums, *job.counters);
}

}  // namespace
}  // namespace lucerna
