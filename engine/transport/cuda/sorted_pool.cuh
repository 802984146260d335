// A large pool in main memory, for scenes whose steps run through much code. Each instruction that is fetched serves
// thousands of photons, and even the rare stages fill their warps.
#pragma once

#include "transport/cuda/schedule.cuh"

namespace lucerna {

class SortedPool {
public:
    __device__ SortedPool(uint4* memory, uint4* in_main_memory, const PoolShape& shape, TimeSlice& slice)
        : schedule_(memory, shape),
          photons_(in_main_memory + std::size_t(blockIdx.x) * shape.slots * shape.stride),
          shape_(shape),
          slice_(slice) {}

    /// Called by the whole block.
    __device__ void clear() { schedule_.clear(); }

    /// As SharedPool::run(). `has_more()` says whether another kernel would find photons to start.
    template <class Work, class HasMore>
    __device__ bool run(Work work, HasMore has_more) {
        while (!slice_.is_over && schedule_.begin_round(!slice_.is_exhausted)) {
            for (Schedule::Pass pass; (pass = schedule_.take()).queue != Queue::none;) {
                if (lane() < pass.count) serve(pass, work);
                __syncwarp();
            }
            __syncthreads();
            if (threadIdx.x == blockDim.x - 1) watch_clock(has_more);
            __syncthreads();
        }
        return !slice_.is_over;
    }

private:
    /// When every photon has a warp to itself, there is nothing to gain by sorting them between stages.
    template <class Work>
    __device__ void serve(const Schedule::Pass& pass, Work work) {
        const unsigned slot = schedule_.slot_at(pass.first + lane());
        auto& photon = *reinterpret_cast<StepperState*>(photons_ + slot * shape_.stride);
        Filing next{pass.queue};
        LUCERNA_ROLLED
        for (unsigned left = schedule_.is_sparse() ? shape_.stages_alone : 1; left > 0; --left) {
            next = work(next.queue, photon, kWholeWarp >> (kLanes - pass.count));
            if (next.queue == Queue::vacant) break;
        }
        schedule_.file(slot, next);
    }

    /// A block with nothing to start gives way soon to a kernel that would have more.
    template <class HasMore>
    __device__ void watch_clock(HasMore has_more) {
        constexpr std::uint64_t kSoonNs = 500'000;
        const std::uint64_t now = nanoseconds();
        if (slice_.is_exhausted && slice_.exhausted_at == 0) slice_.exhausted_at = now;
        if (slice_.is_exhausted && has_more()) slice_.deadline = min(slice_.deadline, now + kSoonNs);
        slice_.is_over = now > slice_.deadline;
    }

    Schedule schedule_;
    uint4* photons_;
    const PoolShape& shape_;
    TimeSlice& slice_;
};

}  // namespace lucerna
