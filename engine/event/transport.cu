// The transport kernel. Photons live for very different numbers of steps, so the grid is only as large as the card,
// and a warp takes new photons into its idle lanes as it goes.
#include "core/cuda.cuh"
#include "event/flight.hpp"
#include "event/transport.hpp"

namespace lucerna {
namespace {

constexpr int kThreads = 128, kBlocksPerMultiprocessor = 4;
constexpr unsigned kWholeWarp = 0xffffffffU;
/// Ending and starting photons is worth a pass once this many lanes are idle.
constexpr int kIdleLanes = 8;
/// A kernel parks its photons and returns after this long, so that a display stays alive and Stop is prompt.
constexpr std::uint64_t kTimeSliceNs = 50'000'000;

struct Parked {
    FlightState state;
    std::uint32_t placements[kMaxDepth];
    bool flying;
};

__device__ std::uint64_t nanoseconds() {
    std::uint64_t time = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

template <Features Built>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    fly(const __grid_constant__ Job job, Parked* parking, bool resuming) {
    __shared__ std::uint32_t fates[kFateCount];
    __shared__ std::uint64_t deadline;
    if (threadIdx.x < kFateCount) fates[threadIdx.x] = 0;
    if (threadIdx.x == 0) deadline = nanoseconds() + kTimeSliceNs;
    __syncthreads();

    Path path;
    Flight<Built> flight(job, path);
    Parked& parked = parking[blockIdx.x * kThreads + threadIdx.x];
    bool flying = resuming && parked.flying;
    if (flying) {
        flight.resume(parked.state);
        for (std::uint32_t level = 0; level < parked.state.where.depth; ++level)
            path.placements[level] = parked.placements[level];
    }

    bool holding = flying, more = true, late = false;
    std::uint64_t steps = 0;
    for (std::uint32_t pass = 1;; ++pass) {
        if (pass % 16 == 0) late = __any_sync(kWholeWarp, nanoseconds() > deadline);
        const unsigned idle = __ballot_sync(kWholeWarp, !flying);
        if (late || idle == kWholeWarp || (more && __popc(idle) >= kIdleLanes)) {
            if (holding && !flying) {
                atomicAdd(&fates[int(flight.finish())], 1);
                steps += flight.steps();
                holding = false;
            }
            if (late || !more) break;

            std::uint32_t first = 0;
            if (threadIdx.x % 32 == 0) first = atomicAdd(&job.counters->next_slot, __popc(idle));
            first = __shfl_sync(kWholeWarp, first, 0);
            const std::uint32_t slot = first + __popc(idle & ((1U << threadIdx.x % 32) - 1));
            more = first + __popc(idle) < job.batch.count;
            if (!flying && slot < job.batch.count) {
                flying = flight.start(slot);
                holding = true;
            }
            __syncwarp();
        }
        if (flying) flying = flight.step();
    }

    parked.flying = flying;
    if (flying) {
        parked.state = flight.state();
        for (std::uint32_t level = 0; level < parked.state.where.depth; ++level)
            parked.placements[level] = path.placements[level];
    }
    if (flying || more) job.counters->unfinished = 1;

    for (int lanes = 16; lanes > 0; lanes /= 2) steps += __shfl_down_sync(kWholeWarp, steps, lanes);
    if (threadIdx.x % 32 == 0) atomic_add(job.counters->steps, steps);
    __syncthreads();
    if (threadIdx.x < kFateCount) atomic_add(job.counters->fates[threadIdx.x], fates[threadIdx.x]);
}

}  // namespace

void Transport::fly_on_cuda(const Job& job, bool resuming) {
    const auto kernel = rare_solids_    ? fly<Features::everything>
                        : rare_physics_ ? fly<Features::rare_physics>
                                        : fly<Features::common>;
    const unsigned resident = backend_.workers() * kBlocksPerMultiprocessor;
    parking_.resize(std::size_t(resident) * kThreads * sizeof(Parked));
    const unsigned blocks = min(resident, (job.batch.count + kThreads - 1) / kThreads);
    kernel<<<blocks, kThreads, 0, backend_.stream()>>>(job, reinterpret_cast<Parked*>(parking_.data()), resuming);
    check_cuda(cudaGetLastError(), "launching transport");
}

}  // namespace lucerna
