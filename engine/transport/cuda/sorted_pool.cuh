// A large pool in main memory, for scenes whose steps run through much code. Each instruction that is fetched serves
// thousands of photons, and even the rare stages fill their warps.
// A photon moves to a chunk of its bin whenever it is filed.
#pragma once

#include "transport/cuda/schedule.cuh"

namespace lucerna {

class SortedPool {
public:
    __device__ SortedPool(const GeometryView& geometry, uint4* memory, const PoolMemory& main, const PoolShape& shape,
                          unsigned path_begin, TimeSlice& slice)
        : schedule_(memory, shape, Partner(main.notices, slice.has_left_partner)),
          geometry_(geometry),
          memory_(memory),
          chunks_(main.chunks),
          shape_(shape),
          path_begin_(path_begin),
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

    template <class StagesOf>
    __device__ __forceinline__ void serve(const Schedule::Pass& pass, StagesOf stages_of) {
        unsigned place = schedule_.place_in(pass);
        const bool is_served = place != kNone || (pass.queue == Queue::vacant && lane() / kChunk < pass.count);
        Filing next{is_served ? pass.queue : Queue::none};
        if (place != kNone) stored(place).request_words();
        fetch_ahead(pass);

        // When each chunk has a warp to itself, nothing is gained by sorting. Its photons then stay where they are.
        const bool is_thin = schedule_.is_thin();
        unsigned left = is_thin && pass.queue < Queue::kept ? kMaxStagesAlone : 1;
        for (unsigned lanes = __ballot_sync(kWholeWarp, is_served); lanes != 0;) {
            // It is left unset, or else its zeros would hold registers through every stage.
            alignas(StepperState) std::byte room[sizeof(StepperState)];
            StepperState& photon = *reinterpret_cast<StepperState*>(room);
            const bool takes_part = (lanes >> lane() & 1) != 0;
            take_stages(stages_of(photon, words()), takes_part, lanes, stored(place), is_thin ? 1 : kFewestGoingOn,
                        next);

            const bool stays = --left > 0 && takes_part && next.queue < Queue::kept;
            const unsigned filed_at = schedule_.file(takes_part && !stays ? next : Filing{Queue::none});
            if (!stays) place = filed_at;
            if (place != kNone) stored(place).store(next.queue, photon);
            lanes = __ballot_sync(kWholeWarp, stays);
        }
    }

    /// The one that they wait for, and then those that need little code.
    template <class Stages>
    __device__ __forceinline__ void take_stages(Stages stages, bool takes_part, unsigned lanes, StoredPhoton source,
                                                int fewest, Filing& next) const {
        const bool waits_for_bulk = next.queue == Queue::bulk;
        next = takes_part ? stages.dispatch(next.queue, source, lanes) : Filing{Queue::none};
        bool meets_bulk = takes_part && waits_for_bulk;
        LUCERNA_ROLLED
        for (unsigned steps = 0; steps < kMaxBulkSteps; ++steps) {
            if (meets_bulk) next = stages.meet_bulk();
            if (is_worth_taking(next.is_in_sparse_volume, fewest)) next = stages.search_briefly(next);
            meets_bulk = is_worth_taking(next.queue == Queue::bulk, fewest);
            if (!__any_sync(kWholeWarp, meets_bulk)) break;
        }
        if (next.queue == Queue::dropped) next = stages.drop();
    }

    /// Whether this lane wants a stage, and so do enough others.
    __device__ static bool is_worth_taking(bool wanted, int fewest) {
        return __popc(__ballot_sync(kWholeWarp, wanted)) >= fewest && wanted;
    }

    __device__ uint4* words() const { return memory_ + (shape_.queue_parts + threadIdx.x * (shape_.word_parts | 1)); }

    __device__ uint4* part_of(unsigned chunk, unsigned part, unsigned position) const {
        const unsigned parts_before = (blockIdx.x * shape_.chunks + chunk) * StoredPhoton::parts(shape_.word_parts);
        return chunks_ + ((parts_before + part) * kChunk + position);
    }

    __device__ StoredPhoton stored(unsigned place) const {
        return {geometry_, part_of(place / kChunk, 0, place % kChunk), words(), shape_.word_parts, path_begin_};
    }

    /// Brings the photons of a pass that another warp will soon take into the second-level cache. They most likely wait
    /// in the same queue as this one's.
    __device__ void fetch_ahead(const Schedule::Pass& pass) const {
        const unsigned index = pass.first + kChunksAhead + lane() / kChunk;
        if (index >= schedule_.chunks_served()) return;
        const unsigned chunk = schedule_.chunk_at(index);
        LUCERNA_ROLLED
        for (unsigned part = StoredPhoton::first_part_used(pass.queue) + lane() % kChunk;
             part < StoredPhoton::parts(shape_.word_parts); part += kChunk)
            prefetch(part_of(chunk, part, 0));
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
    const GeometryView& geometry_;
    uint4 *memory_, *chunks_;
    const PoolShape& shape_;
    unsigned path_begin_;
    TimeSlice& slice_;
};

}  // namespace lucerna
