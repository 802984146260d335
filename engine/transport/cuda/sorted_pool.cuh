// A large pool in main memory, for scenes whose steps run through much code. Each instruction that is fetched serves
// thousands of photons, and even the rare stages fill their warps.
//
// A photon moves to a chunk of its bin whenever it is filed. A chunk holds one part of all its photons, and then the
// next part, so that a warp reads and writes whole lines of the cache.
#pragma once

#include <cuda_pipeline.h>

#include "transport/cuda/schedule.cuh"

namespace lucerna {

class SortedPool {
public:
    __device__ SortedPool(uint4* memory, const PoolMemory& main, const PoolShape& shape, TimeSlice& slice)
        : schedule_(memory, shape, Partner(main.notices, slice.has_left_partner)),
          memory_(memory),
          chunks_(main.chunks),
          shape_(shape),
          slice_(slice) {}

    /// Called by the whole block.
    __device__ void clear() { schedule_.clear(); }

    /// As SharedPool::run(). `has_more()` says whether another kernel would find photons to start.
    template <class StagesOf, class HasMore>
    __device__ __forceinline__ bool run(StagesOf stages_of, HasMore has_more) {
        for (std::uint32_t round = 1; !slice_.is_over && schedule_.begin_round(round, !slice_.is_exhausted); ++round) {
            for (Schedule::Pass pass; (pass = schedule_.take()).queue != Queue::none;) serve(pass, stages_of);
            __syncthreads();
            if (threadIdx.x == blockDim.x - 1) watch_clock(has_more);
            __syncthreads();
        }
        if (threadIdx.x == 0) schedule_.leave();
        return !slice_.is_over;
    }

private:
    /// The most stages that one of the last photons takes in a round, and the most bulk interactions that any does.
    static constexpr unsigned kMaxStagesAlone = 32, kMaxBulkSteps = 16;
    /// Fewer photons of a warp are filed for a short stage, and do not take it at once.
    static constexpr int kFewestGoingOn = 10;

    /// Chunks are fetched about as long before their pass as main memory takes to answer.
    static constexpr unsigned kChunksAhead = 16;

    /// Past the first-level cache, which is for the geometry.
    struct InChunk {
        static constexpr bool kMoves = true;
        const uint4* first_part;

        __device__ StepperState load() const {
            Parts<StepperState> parts;
#pragma unroll
            for (unsigned i = 0; i < kStateParts; ++i) parts.of[i] = __ldcg(first_part + i * kChunk);
            __pipeline_wait_prior(0);  // for the words
            return recast<StepperState>(parts);
        }
    };

    template <class StagesOf>
    __device__ __forceinline__ void serve(const Schedule::Pass& pass, StagesOf stages_of) {
        unsigned place = lane() / kChunk < pass.count ? schedule_.place_at(pass.first) : kNone;
        const bool is_served = place != kNone || (pass.queue == Queue::vacant && lane() / kChunk < pass.count);
        Filing next{is_served ? pass.queue : Queue::none};
        if (place != kNone) take_words(first_part(place));
        fetch_ahead(schedule_.place_at(pass.first + kChunksAhead));

        // When each chunk has a warp to itself, nothing is gained by sorting. Its photons then stay where they are.
        unsigned left = schedule_.is_sparse() && pass.queue < Queue::kept ? kMaxStagesAlone : 1;
        for (unsigned lanes = __ballot_sync(kWholeWarp, is_served); lanes != 0;) {
            StepperState photon{};
            const bool takes_part = (lanes >> lane() & 1) != 0;
            take_stages(stages_of(photon, words()), takes_part, lanes, {first_part(place)}, next);

            const bool stays = --left > 0 && takes_part && next.queue < Queue::kept;
            const unsigned filed_at = schedule_.file(takes_part && !stays ? next : Filing{Queue::none});
            if (!stays) place = filed_at;
            if (place != kNone) put(first_part(place), next.queue, photon);
            lanes = __ballot_sync(kWholeWarp, stays);
        }
    }

    /// The one that they wait for, and then those that need little code.
    template <class Stages>
    __device__ __forceinline__ void take_stages(Stages stages, bool takes_part, unsigned lanes, InChunk source,
                                                Filing& next) const {
        const bool waits_for_bulk = next.queue == Queue::bulk;
        next = takes_part ? stages.dispatch(next.queue, source, lanes) : Filing{Queue::none};
        bool meets_bulk = takes_part && waits_for_bulk;
        LUCERNA_ROLLED
        for (unsigned steps = 0; steps < kMaxBulkSteps; ++steps) {
            if (meets_bulk) next = stages.meet_bulk();
            if (is_worth_taking(next.is_in_sparse_volume)) next = stages.search_briefly(next);
            meets_bulk = is_worth_taking(next.queue == Queue::bulk);
            if (!__any_sync(kWholeWarp, meets_bulk)) break;
        }
        if (next.queue == Queue::dropped) next = stages.drop();
    }

    /// Whether this lane wants a stage, and so do enough others.
    __device__ bool is_worth_taking(bool wanted) const {
        return __popc(__ballot_sync(kWholeWarp, wanted)) >= (schedule_.is_sparse() ? 1 : kFewestGoingOn) && wanted;
    }

    __device__ uint4* words() const { return memory_ + shape_.queue_parts + threadIdx.x * (shape_.word_parts | 1); }

    /// The next part is kChunk further on.
    __device__ uint4* first_part(unsigned place) const {
        const unsigned chunk = blockIdx.x * shape_.chunks + place / kChunk;
        return chunks_ + std::size_t(chunk) * (kStateParts + shape_.word_parts) * kChunk + place % kChunk;
    }

    __device__ void take_words(const uint4* from) const {
        LUCERNA_ROLLED
        for (unsigned i = 0; i < shape_.word_parts; ++i)
            __pipeline_memcpy_async(words() + i, from + (kStateParts + i) * kChunk, sizeof(uint4));
        __pipeline_commit();
    }

    /// The cache is told to let go of it first. A photon that waits for a search has no segment yet.
    __device__ void put(uint4* to, Queue queue, const StepperState& photon) const {
        const auto parts = recast<Parts<StepperState>>(photon);
#pragma unroll
        for (unsigned i = 0; i < kStateParts; ++i) {
            if (i < offsetof(StepperState, segment) / sizeof(uint4) || queue != Queue::search)
                __stcs(to + i * kChunk, parts.of[i]);
        }
        LUCERNA_ROLLED
        for (unsigned i = 0; i < shape_.word_parts; ++i) __stcs(to + (kStateParts + i) * kChunk, words()[i]);
    }

    /// Brings the photons of a pass that another warp will soon take into the second-level cache.
    __device__ void fetch_ahead(unsigned place) const {
        if (place == kNone) return;
        const uint4* const from = first_part(place - place % kChunk);
        LUCERNA_ROLLED
        for (unsigned i = place % kChunk; i < kStateParts + shape_.word_parts; i += kChunk) prefetch(from + i * kChunk);
    }

    /// A block with nothing to start gives way soon to a kernel that would have more.
    template <class HasMore>
    __device__ void watch_clock(HasMore has_more) {
        constexpr std::uint64_t kSoonNs = 3'000'000;
        const std::uint64_t now = nanoseconds();
        if (slice_.is_exhausted && slice_.exhausted_at == 0) slice_.exhausted_at = now;
        if (slice_.is_exhausted && has_more()) slice_.deadline = min(slice_.deadline, now + kSoonNs);
        slice_.is_over = now > slice_.deadline;
    }

    Schedule schedule_;
    uint4 *memory_, *chunks_;
    const PoolShape& shape_;
    TimeSlice& slice_;
};

}  // namespace lucerna
