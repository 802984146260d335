// The order in which a SortedPool serves its photons. In a round some queues are served, in order: each of their
// photons takes one stage, and is then filed under what it needs next. A queue is sorted before it is served, so that
// the lanes of a warp take the same way through the code. And all warps run the same code at about the same time, since
// a multiprocessor's instruction cache holds one stage and not a whole step.
#pragma once

#include "transport/cuda/queues.cuh"

namespace lucerna {

class Schedule {
public:
    /// The photons that one warp takes at once.
    struct Pass {
        Queue queue;
        unsigned first, count;  ///< places in the round's order
    };

    static unsigned bytes(unsigned slots) {
        return sizeof(Tallies) + slots * (sizeof(std::uint32_t) + sizeof(std::uint16_t));
    }

    __device__ Schedule(uint4* memory, const PoolShape& shape)
        : tallies_(*reinterpret_cast<Tallies*>(memory)), shape_(shape) {}

    /// Makes every slot vacant. Called by the whole block, as is begin_round().
    __device__ void clear() {
        for (unsigned i = threadIdx.x; i < kQueues * kBins; i += blockDim.x) tallies_.filed[i] = 0;
        __syncthreads();
        for (unsigned slot = threadIdx.x; slot < shape_.slots; slot += blockDim.x) file(slot, {Queue::vacant});
    }

    /// Chooses the queues to serve, and orders their photons by a counting sort. Returns false if there are none.
    /// Vacant slots are served only while there are photons to start. Follows a barrier.
    __device__ bool begin_round(bool can_start) {
        const unsigned warp = threadIdx.x / kLanes;
        for (unsigned queue = warp; queue < kQueues; queue += blockDim.x / kLanes) place_bins(queue);
        __syncthreads();
        // Here a lane stands for a queue.
        const unsigned size = to_serve(lane() < kQueues ? tallies_.sizes[lane()] : 0, can_start);
        const unsigned served = __ballot_sync(kWholeWarp, size > 0), queue_place = sum_before<kQueues + 1>(size);
        if (warp == 0) plan_passes(size, queue_place);
        for (unsigned queue = warp; queue < kQueues; queue += blockDim.x / kLanes) {
            if ((served >> queue & 1) != 0) four_bins(queue) = {};
        }
#pragma unroll 2
        for (unsigned slot = threadIdx.x; slot < shape_.slots; slot += blockDim.x) {
            const unsigned ticket = tickets()[slot], key = ticket >> 16, queue = key / kBins;
            const unsigned start = __shfl_sync(kWholeWarp, queue_place, int(queue));
            if ((served >> queue & 1) != 0) order()[start + tallies_.bin_places[key] + (ticket & 0xffff)] = slot;
        }
        __syncthreads();
        return served != 0;
    }

    /// For the whole warp. Queue::none when the round is all handed out.
    __device__ Pass take() {
        unsigned pass = 0;
        if (lane() == 0) pass = atomicAdd(&tallies_.next_pass, 1);
        pass = __shfl_sync(kWholeWarp, pass, 0);
        const unsigned queue =
            __popc(__ballot_sync(kWholeWarp, lane() < kQueues && pass >= tallies_.first_passes[lane() + 1]));
        if (queue == kQueues) return {Queue::none};
        const unsigned within = (pass - tallies_.first_passes[queue]) << tallies_.lanes_log2;
        return {Queue(queue), tallies_.places[queue] + within,
                min(tallies_.sizes[queue] - within, 1U << tallies_.lanes_log2)};
    }

    __device__ unsigned slot_at(unsigned place) const { return order()[place]; }
    /// Whether each pass of this round has one photon.
    __device__ bool is_sparse() const { return tallies_.lanes_log2 == 0; }

    /// For each slot that has been served.
    __device__ void file(unsigned slot, Filing filing) {
        const unsigned key = unsigned(filing.queue) * kBins + filing.bin;
        tickets()[slot] = key << 16 | atomicAdd(&tallies_.filed[key], 1);
    }

private:
    /// A shorter queue for a rare stage waits.
    static constexpr unsigned kFewestServed = 8 * kLanes;

    struct alignas(16) Tallies {
        std::uint32_t filed[kQueues * kBins];
        std::uint16_t bin_places[kQueues * kBins];  ///< within the queue
        std::uint32_t sizes[kQueues], places[kQueues], first_passes[kQueues + 1];
        std::uint32_t lanes_log2, next_pass;
    };

    /// By slot: its queue and bin, and how many were filed there before it.
    __device__ std::uint32_t* tickets() const { return reinterpret_cast<std::uint32_t*>(&tallies_ + 1); }
    __device__ std::uint16_t* order() const { return reinterpret_cast<std::uint16_t*>(tickets() + shape_.slots); }
    __device__ uint4& four_bins(unsigned queue) const {
        return reinterpret_cast<uint4*>(tallies_.filed)[queue * kLanes + lane()];
    }

    /// The sum over the lanes below this one; right in the first `Lanes`.
    template <unsigned Lanes>
    __device__ static unsigned sum_before(unsigned value) {
        unsigned sum = value;
#pragma unroll
        for (unsigned step = 1; step < Lanes; step *= 2) {
            const unsigned below = __shfl_up_sync(kWholeWarp, sum, step);
            if (lane() >= step) sum += below;
        }
        return sum - value;
    }

    __device__ void place_bins(unsigned queue) {
        const uint4 counts = four_bins(queue);
        const unsigned a = sum_before<kLanes>(counts.x + counts.y + counts.z + counts.w);
        const unsigned b = a + counts.x, c = b + counts.y, d = c + counts.z;
        reinterpret_cast<uint2*>(tallies_.bin_places)[queue * kLanes + lane()] = {a | b << 16, c | d << 16};
        if (lane() == kLanes - 1) tallies_.sizes[queue] = d + counts.w;
    }

    /// All of this lane's queue, or 0 if it is to wait and grow. Searches and interactions take turns.
    __device__ unsigned to_serve(unsigned size, bool can_start) const {
        const auto size_of = [this](Queue queue) { return tallies_.sizes[unsigned(queue)]; };
        const auto queue = Queue(lane());
        if (queue == Queue::vacant) return can_start ? size : 0;
        const unsigned searches = size_of(Queue::search), interactions = size_of(Queue::face) + size_of(Queue::bulk);
        if (!can_start || max(searches, interactions) < blockDim.x) return size;
        const bool is_turn = queue == Queue::search                         ? searches > interactions
                             : queue == Queue::face || queue == Queue::bulk ? searches <= interactions
                                                                            : size >= kFewestServed;
        return is_turn ? size : 0;
    }

    /// A few photons finish sooner if they are spread over the warps.
    __device__ void plan_passes(unsigned size, unsigned place) {
        const unsigned photons = __shfl_sync(kWholeWarp, place, kQueues);
        const unsigned lanes_log2 = min(32U - __clz(int(photons * kLanes / blockDim.x)), 5U);
        const unsigned first_pass = sum_before<kQueues + 1>((size + (1U << lanes_log2) - 1) >> lanes_log2);
        if (lane() < kQueues) tallies_.places[lane()] = place;
        if (lane() <= kQueues) tallies_.first_passes[lane()] = first_pass;
        if (lane() > 0) return;
        tallies_.lanes_log2 = lanes_log2;
        tallies_.next_pass = 0;
    }

    Tallies& tallies_;
    const PoolShape& shape_;
};

}  // namespace lucerna
