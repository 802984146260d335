// The photons that a block of threads has in hand, in its shared memory, and the queues that they wait in.
//
// The pool is a grid of slots with a column for each lane of a warp and up to 32 rows. A lane serves its own column
// only. So a queue is one word for each column, with a bit for each row; and no two lanes meet in a memory bank.
#pragma once

#include "transport/stepper.hpp"

namespace lucerna {

inline constexpr unsigned kLanes = 32, kMaxRows = 32, kWholeWarp = 0xffffffffU;

/// Photons in one queue run the same code, and take much the same way through it. Queues are served in this order.
enum class Queue : unsigned {
    vacant,
    dropped,  ///< ended, with nothing to write
    kept,     ///< ended, and to be written out
    search,
    wide_search,  ///< among many daughters
    ambiguous,
    bulk,
    way_out,  ///< at the volume's own boundary
    way_in,   ///< at a daughter's
    none,
};
inline constexpr unsigned kQueues = unsigned(Queue::none);

/// The fixed part of a pool.
struct alignas(16) QueueMasks {
    std::uint32_t waiting[kQueues][kLanes];
    Queue serving;
    std::uint32_t exhausted;  ///< the launch has no photon left to start
};

struct PoolShape {
    unsigned rows, threads;
    unsigned path_words;  ///< odd, to spread the lanes over the banks

    unsigned lanes_to_stay = 0;   ///< the warps leave a queue that fills fewer
    unsigned passes_untimed = 0;  ///< a power of two: one pass in so many reads the clock, which is slow to read

    LUCERNA_HD unsigned slots() const { return rows * kLanes; }
    LUCERNA_HD unsigned bytes() const {
        return sizeof(QueueMasks) + slots() * sizeof(StepperState) +
               (slots() + threads) * path_words * sizeof(std::uint32_t);
    }
};

class Pool {
public:
    __device__ Pool(uint4* memory, PoolShape shape)
        : masks_(*reinterpret_cast<QueueMasks*>(memory)),
          states_(memory + sizeof(QueueMasks) / sizeof(uint4)),
          shape_(shape) {}

    /// Called by every thread of the block.
    __device__ void clear() {
        if (threadIdx.x >= kLanes) return;
        for (auto& queue : masks_.waiting) queue[lane()] = 0;
        waiting(Queue::vacant) = every_row();
        masks_.serving = Queue::vacant;
        masks_.exhausted = 0;
    }

    /// Chooses a queue for the whole warp, and takes from it a slot for each lane that can have one; kNone for the
    /// rest. All warps stay with one queue while it lasts and then go on to the next together, because a
    /// multiprocessor's instruction cache holds the code of one or two stages and not of all.
    __device__ Queue take(unsigned& row) {
        Queue queue = Queue(__shfl_sync(kWholeWarp, unsigned(masks_.serving), 0));
        unsigned lanes = lanes_in(queue);
        if (lanes < shape_.lanes_to_stay) {
            queue = next_after(queue, lanes);
            if (lanes == 0) return Queue::none;
            masks_.serving = queue;
        }
        row = claim(queue);
        if (2 * unsigned(__popc(__ballot_sync(kWholeWarp, row != kNone))) > lanes) return queue;
        if (row != kNone) put(row, queue);  // another warp was quicker
        row = kNone;
        return Queue::none;
    }

    __device__ void put(unsigned row, Queue queue) {
        __threadfence_block();
        atomicOr(const_cast<std::uint32_t*>(&waiting(queue)), 1U << row);
    }

    __device__ void set_exhausted() { masks_.exhausted = 1; }
    /// For the whole warp.
    __device__ bool is_done() {
        return __all_sync(kWholeWarp, masks_.exhausted != 0 && waiting(Queue::vacant) == every_row());
    }

    __device__ PathRef path(unsigned row) const {
        auto* const paths = reinterpret_cast<std::uint32_t*>(states_ + shape_.slots() * kParts);
        return {paths + (row * kLanes + lane()) * shape_.path_words,
                paths + (shape_.slots() + threadIdx.x) * shape_.path_words};
    }

    /// The compiler drops the loads of whatever a stage does not use.
    __device__ StepperState load(unsigned row) const {
        uint4 parts[kParts];
#pragma unroll
        for (unsigned i = 0; i < kParts; ++i) parts[i] = part(row, i);
        StepperState state;
        memcpy(&state, parts, sizeof state);
        return state;
    }

    /// Stores the state from the member at byte `From` to its end.
    template <std::size_t From = 0>
    __device__ void store(unsigned row, const StepperState& state) const {
        uint4 parts[kParts];
        memcpy(parts, &state, sizeof state);
#pragma unroll
        for (unsigned i = From / sizeof(uint4); i < kParts; ++i) part(row, i) = parts[i];
    }

    __device__ static unsigned lane() { return threadIdx.x % kLanes; }

private:
    static constexpr unsigned kParts = sizeof(StepperState) / sizeof(uint4);
    static constexpr unsigned kLanesToStart = 16;

    __device__ uint4& part(unsigned row, unsigned i) const { return states_[(row * kParts + i) * kLanes + lane()]; }
    __device__ volatile std::uint32_t& waiting(Queue queue) { return masks_.waiting[unsigned(queue)][lane()]; }
    __device__ std::uint32_t every_row() const { return kWholeWarp >> (32 - shape_.rows); }

    __device__ unsigned lanes_in(Queue queue) {
        return __popc(
            __ballot_sync(kWholeWarp, waiting(queue) != 0 && (queue != Queue::vacant || masks_.exhausted == 0)));
    }

    /// The first in turn that would fill enough lanes, or else the fullest.
    __device__ Queue next_after(Queue served, unsigned& lanes) {
        unsigned best = 0;
#pragma unroll
        for (unsigned each = 0; each < kQueues; ++each) {
            const unsigned filled = lanes_in(Queue(each)), soonness = (each > unsigned(served) ? 31 : 15) - each;
            best = max(best, min(filled, kLanesToStart) << 24 | soonness << 16 | filled << 8 | each);
        }
        lanes = best >> 8 & 0xff;
        return Queue(best & 0xff);
    }

    __device__ unsigned claim(Queue queue) {
        unsigned row = kNone;
        for (std::uint32_t rows = waiting(queue); rows != 0 && row == kNone;) {
            const unsigned tried = 31 - __clz(int(rows));
            rows = atomicAnd(const_cast<std::uint32_t*>(&waiting(queue)), ~(1U << tried));
            if ((rows >> tried & 1) != 0) row = tried;
        }
        __threadfence_block();
        return row;
    }

    volatile QueueMasks& masks_;
    uint4* states_;
    PoolShape shape_;
};

}  // namespace lucerna
