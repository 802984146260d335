// A pool in shared memory, for scenes whose steps are short. Its warps never wait for each other.
//
// It is a grid of slots with a column for each lane of a warp and up to 32 rows. A lane serves its own column only. So
// a list of waiting slots is one word for each column, with a bit for each row; and no two lanes meet in a memory bank.
#pragma once

#include "transport/cuda/queues.cuh"

namespace lucerna {

class SharedPool {
    /// The queues, some of them halved. They are served in this order.
    enum List : unsigned { vacant, dropped, kept, search, wide_search, ambiguous, bulk, way_out, way_in, kLists };

    struct InPlace {
        static constexpr bool kMoves = false;
        const StepperState& photon;
        __device__ StepperState load() const { return load_whole(photon); }
        __device__ StepperState load_ended() const { return load(); }
    };

    struct alignas(16) Lists {
        std::uint32_t waiting[kLists][kLanes];
        unsigned serving;
    };

public:
    static constexpr unsigned kMaxRows = 32, kQueueParts = sizeof(Lists) / sizeof(uint4);

    __device__ SharedPool(const GeometryView& /*geometry*/, uint4* memory, const PoolMemory& /*main*/,
                          const PoolShape& shape, unsigned /*path_begin*/, TimeSlice& slice)
        : memory_(memory), lists_(*reinterpret_cast<Lists*>(memory)), shape_(shape), slice_(slice) {}

    /// Called by the whole block.
    __device__ void clear() {
        if (threadIdx.x >= kLanes) return;
        for (unsigned list = 0; list < kLists; ++list) waiting(list) = list == vacant ? every_row() : 0;
        lists_.serving = vacant;
    }

    /// Until all its photons have ended, which it returns, or its time has. `stages_of(photon, words)` makes a
    /// StageDispatcher.
    template <class StagesOf, class HasMore>
    __device__ __forceinline__ bool run(StagesOf stages_of, HasMore /*has_more*/) {
        constexpr unsigned kIdleNs = 200;
        for (;;) {
            unsigned row = kNone;
            const unsigned list = take(row);
            if (list == kLists) {
                if (is_done()) break;
                __nanosleep(kIdleNs);
            }
            const unsigned peers = __ballot_sync(kWholeWarp, row != kNone);
            if (row != kNone) {
                auto stages = stages_of(photon(row), &photon(row) + 1);
                Filing next = stages.dispatch(queue_of(list), InPlace{photon(row)}, peers);
                if (shape_.searches_briefly && next.is_in_sparse_volume) next = stages.search_briefly(next);
                add(row, list_of(next));
            }
            __syncwarp();
            const bool timed = (unsigned(clock()) / 16 & (slice_.passes_untimed - 1)) == 0;
            if (__any_sync(kWholeWarp, timed && nanoseconds() > slice_.deadline)) break;
        }
        __syncthreads();
        return is_done();
    }

private:
    static constexpr unsigned kLanesToStart = 16, kLanesToStay = 18;

    /// A table of four bits an entry, which a register holds.
    template <class... Entries>
    __device__ static unsigned look_up(unsigned index, Entries... entries) {
        std::uint64_t table = 0;
        unsigned shift = 0;
        ((table |= std::uint64_t(entries) << shift, shift += 4), ...);
        return unsigned(table >> 4 * index) & 15;
    }

    __device__ static unsigned list_of(Filing filing) {
        const bool is_halved = filing.queue >= Queue::unsure_face && filing.queue <= Queue::search;
        return look_up(unsigned(filing.queue), ambiguous, way_out, way_out, search, bulk, kept, vacant, dropped) +
               (is_halved && filing.bin < kBins / 2 ? 1 : 0);
    }

    __device__ static Queue queue_of(unsigned list) {
        return Queue(look_up(list, Queue::vacant, Queue::dropped, Queue::kept, Queue::search, Queue::search,
                             Queue::ambiguous, Queue::bulk, Queue::face, Queue::face));
    }

    __device__ volatile std::uint32_t& waiting(unsigned list) { return lists_.waiting[list][lane()]; }
    __device__ std::uint32_t every_row() const { return kWholeWarp >> (kMaxRows - shape_.slots / kLanes); }
    __device__ bool is_done() { return __all_sync(kWholeWarp, slice_.is_exhausted && waiting(vacant) == every_row()); }
    __device__ StepperState& photon(unsigned row) const {
        const unsigned stride = kStateParts + shape_.word_parts;
        return *reinterpret_cast<StepperState*>(memory_ + kQueueParts + (row * kLanes + lane()) * stride);
    }

    /// All warps stay with one list while it lasts and then go on to the next together, because a multiprocessor's
    /// instruction cache holds the code of one or two stages and not of all. Gives the warp a list, or kLists, and a
    /// row to each lane that can have one.
    __device__ unsigned take(unsigned& row) {
        unsigned list = __shfl_sync(kWholeWarp, lists_.serving, 0), lanes = lanes_in(list);
        if (lanes < kLanesToStay) {
            list = next_after(list, lanes);
            if (lanes == 0) return kLists;
            lists_.serving = list;
        }
        row = claim(list);
        if (2 * unsigned(__popc(__ballot_sync(kWholeWarp, row != kNone))) > lanes) return list;
        if (row != kNone) add(row, list);  // another warp was quicker
        row = kNone;
        return kLists;
    }

    __device__ unsigned lanes_in(unsigned list) {
        const bool is_closed = list == vacant && slice_.is_exhausted;
        return __popc(__ballot_sync(kWholeWarp, waiting(list) != 0 && !is_closed));
    }

    /// The first in turn that would fill enough lanes, or else the fullest.
    __device__ unsigned next_after(unsigned served, unsigned& lanes) {
        unsigned best = 0;
#pragma unroll
        for (unsigned each = 0; each < kLists; ++each) {
            const unsigned filled = lanes_in(each), soonness = (each > served ? 31 : 15) - each;
            best = max(best, min(filled, kLanesToStart) << 24 | soonness << 16 | filled << 8 | each);
        }
        lanes = best >> 8 & 0xff;
        return best & 0xff;
    }

    /// The lanes leave the loop together. Otherwise they would not meet again, and the next vote would be slow.
    __device__ unsigned claim(unsigned list) {
        unsigned row = kNone;
        std::uint32_t rows = waiting(list);
        do {
            if (rows == 0) continue;
            const unsigned tried = 31 - __clz(int(rows));
            rows = atomicAnd(const_cast<std::uint32_t*>(&waiting(list)), ~(1U << tried));
            if ((rows >> tried & 1) == 0) continue;
            row = tried;
            rows = 0;
        } while (__any_sync(kWholeWarp, rows != 0));
        __threadfence_block();
        return row;
    }

    __device__ void add(unsigned row, unsigned list) {
        __threadfence_block();
        atomicOr(const_cast<std::uint32_t*>(&waiting(list)), 1U << row);
    }

    uint4* memory_;
    volatile Lists& lists_;
    const PoolShape& shape_;
    volatile TimeSlice& slice_;
};

}  // namespace lucerna
