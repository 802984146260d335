// What the two kinds of pool have in common. A pool holds the photons that a block of threads has in hand, and hands
// each warp up to 32 that wait for the same stage.
#pragma once

#include "transport/cuda/warp.cuh"
#include "transport/stepper.hpp"

namespace lucerna {

/// What a slot waits for. The slow stages come first.
enum class Queue : unsigned {
    ambiguous,
    unsure_face,
    face,
    search,
    bulk,
    kept,  ///< ended, and to be written out
    vacant,
    dropped,  ///< ended, with nothing to write
    none,
};
inline constexpr unsigned kBins = 4 * kLanes;

/// The photons in a bin take much the same way through their stage, since they are in the same volume or at the same
/// face. The lower half of the bins is for searches among many daughters, and for faces of daughters.
struct Filing {
    Queue queue;
    unsigned bin = 0;
    bool is_in_sparse_volume = false;  ///< of a search; see VolumeRecord

    __device__ static unsigned bin_of(bool lower_half, std::uint32_t likeness) {
        return (lower_half ? 0 : kBins / 2) + (likeness * 0x9E3779B9U >> 26);  // Fibonacci hashing
    }
};

/// Besides its state, a photon has words: those of the job's observer, and then its placements. Sizes are in parts of
/// 16 bytes. Shared memory holds the queues, and then the photons of a SharedPool or the words of those that a
/// SortedPool has in hand.
struct PoolShape {
    unsigned slots, threads;
    unsigned chunks;      ///< of a SortedPool
    unsigned word_parts;  ///< of a photon
    unsigned queue_parts, photon_parts;
    bool searches_briefly;  ///< a SharedPool does so right after a stage only where nearly all its searches are brief

    std::size_t shared_bytes() const { return (queue_parts + photon_parts) * sizeof(uint4); }
};

inline constexpr unsigned kWordsOfPart = sizeof(uint4) / sizeof(std::uint32_t);
inline constexpr unsigned kStateParts = Parts<StepperState>::kCount;

struct Notice;

/// In main memory, with a share for each block.
struct PoolMemory {
    uint4* chunks;    ///< of a SortedPool
    Notice* notices;  ///< likewise
    uint4* saved;     ///< shared memory, between two kernels
};

/// What the warps of a block know of its kernel's end.
struct TimeSlice {
    std::uint64_t deadline;      ///< ns
    unsigned passes_untimed;     ///< a power of two: one pass in so many reads the clock, which is slow to read
    std::uint64_t exhausted_at;  ///< or 0; known only in a SortedPool
    bool is_over;
    bool is_exhausted;  ///< the launch has no photon left to start
    bool has_left_partner;
};

}  // namespace lucerna
