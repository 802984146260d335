// Two multiprocessors share an instruction cache of 32 KB. If one searches while the other meets boundaries, each evicts
// the other's code. So their blocks begin every round together, and serve the same queues.
#pragma once

#include "transport/cuda/warp.cuh"

namespace lucerna {

/// What a block would like to serve.
struct Proposal {
    std::int16_t searches_over_interactions;
    std::uint16_t rare_queues;  ///< a bit for each
};

/// A block's last proposal. There is one for each multiprocessor, zeroed before the kernel.
struct alignas(8) Notice {
    std::uint32_t round;
    Proposal proposal;
};
inline constexpr unsigned kNotices = 512;

/// For one thread of a block. Only speed depends on there being a partner.
class Partner {
public:
    __device__ explicit Partner(Notice* notices) : notices_(reinterpret_cast<std::uint64_t*>(notices)) {}

    /// Waits for the other block to begin this round, counted from 1. Its proposal is empty if it has left. One that is
    /// not running keeps this block waiting once.
    __device__ Proposal meet(std::uint32_t round, Proposal own) const {
        constexpr std::uint64_t kPatienceNs = 2'000'000;
        notices_[multiprocessor()] = recast<std::uint64_t>(Notice{round, own});
        volatile std::uint64_t& other = notices_[multiprocessor() ^ 1];
        for (const std::uint64_t deadline = nanoseconds() + kPatienceNs;;) {
            if (const auto notice = recast<Notice>(std::uint64_t{other}); notice.round >= round) return notice.proposal;
            if (nanoseconds() > deadline) other = recast<std::uint64_t>(Notice{kNone});
        }
    }

    __device__ void leave() const { notices_[multiprocessor()] = recast<std::uint64_t>(Notice{kNone}); }

private:
    __device__ static unsigned multiprocessor() {
        unsigned number = 0;
        asm volatile("mov.u32 %0, %%smid;" : "=r"(number));
        return number % kNotices;
    }

    volatile std::uint64_t* notices_;
};

}  // namespace lucerna
