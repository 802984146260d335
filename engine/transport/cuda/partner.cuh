// Two multiprocessors share an instruction cache of 32 KB. If one searches while the other meets boundaries, each
// evicts the other's code. So their blocks begin every round together, and serve the same queues.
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
    /// `has_left` is the block's own, and false when the kernel begins.
    __device__ Partner(Notice* notices, bool& has_left)
        : notices_(reinterpret_cast<std::uint64_t*>(notices)), has_left_(has_left) {}

    /// Waits for the other block to begin this round, counted from 1, and returns its proposal. That is empty once
    /// either has left. This one leaves if the other does not come, as when it is not running.
    __device__ Proposal meet(std::uint32_t round, Proposal own) const {
        constexpr std::uint64_t kPatienceNs = 2'000'000;
        if (has_left_) return {};
        notices_[multiprocessor()] = recast<std::uint64_t>(Notice{round, own});
        for (const std::uint64_t deadline = nanoseconds() + kPatienceNs; nanoseconds() < deadline;) {
            const auto notice = recast<Notice>(std::uint64_t{notices_[multiprocessor() ^ 1]});
            if (notice.round >= round) return notice.proposal;
        }
        leave();
        return {};
    }

    __device__ void leave() const {
        notices_[multiprocessor()] = recast<std::uint64_t>(Notice{kNone});
        has_left_ = true;
    }

private:
    __device__ static unsigned multiprocessor() {
        unsigned number = 0;
        asm volatile("mov.u32 %0, %%smid;" : "=r"(number));
        return number % kNotices;
    }

    volatile std::uint64_t* notices_;
    bool& has_left_;
};

}  // namespace lucerna
