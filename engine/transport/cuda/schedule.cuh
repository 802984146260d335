// Where a SortedPool keeps its photons, and the order in which it serves them. In a round some queues are served, in
// order: each of their photons is taken out, goes through a stage or a few, and is filed under what it needs next. A
// queue is served bin by bin, so that the lanes of a warp take the same way through the code. And all warps run the
// same code at about the same time, since a multiprocessor's instruction cache holds one stage and not a whole step.
#pragma once

#include "transport/cuda/partner.cuh"
#include "transport/cuda/stored_photon.cuh"

namespace lucerna {

/// The place of a photon is its chunk times kChunk, plus its position there.
class Schedule {
public:
    /// The chunks that one warp takes at once.
    struct Pass {
        Queue queue;
        unsigned first, count;  ///< in the round's order
    };

    /// A round may take every photon out, and file it in a chunk that was free. Each bin has one that is not full.
    /// The queues of bulk interactions and of precise searches use half of their bins, and that of ends only one.
    static unsigned chunks_for(unsigned slots) {
        constexpr unsigned kBinsInUse = 3 * kBins + 2 * (kBins / 2) + 1;
        return round_up(2 * (slots / kChunk + min(kBinsInUse, slots)), kLanes);
    }

    static unsigned bytes(unsigned chunks) {
        return sizeof(Tallies) + chunks * (sizeof(std::uint32_t) + sizeof(std::uint16_t));
    }

    __device__ Schedule(uint4* memory, const PoolShape& shape, Partner partner)
        : tallies_(*reinterpret_cast<Tallies*>(memory)), shape_(shape), partner_(partner) {}

    /// Makes every slot vacant. Called by the whole block, as is begin_round().
    __device__ void clear() {
        for (unsigned key = threadIdx.x; key < kKeys; key += blockDim.x) tallies_.open[key] = 0;
        for (unsigned chunk = threadIdx.x; chunk < shape_.chunks; chunk += blockDim.x) tickets()[chunk] = kFree;
        tallies_.vacancies = shape_.slots;
    }

    /// Chooses the queues to serve, and orders their chunks by a counting sort. Returns false if no photon is left.
    /// Vacant slots are served only while there are photons to start. Follows a barrier.
    __device__ bool begin_round(std::uint32_t round, bool can_start) {
        const unsigned warp = threadIdx.x / kLanes;
        for (unsigned queue = warp; queue < kFiled; queue += blockDim.x / kLanes) place_bins(queue);
        __syncthreads();
        bool has_work = false;
        if (warp == 0) {
            // Here a lane stands for a queue.
            const unsigned size = lane() < kFiled                 ? tallies_.sizes[lane()]
                                  : lane() == kFiled && can_start ? tallies_.vacancies / kChunk
                                                                  : 0;
            has_work = size > 0;
            plan_passes(is_due(round, size) ? size : 0);
        }
        if (__syncthreads_or(has_work) == 0) return false;
        for (unsigned queue = warp; queue < kFiled; queue += blockDim.x / kLanes) {
            if ((tallies_.served >> queue & 1) != 0) four_bins(tallies_.open, queue) = {};
        }
        for (unsigned chunk = threadIdx.x; chunk < shape_.chunks; chunk += blockDim.x) list(chunk);
        __syncthreads();
        return true;
    }

    /// When the kernel ends.
    __device__ void leave() const { partner_.leave(); }

    /// For the whole warp. Queue::none when the round is all handed out.
    __device__ Pass take() {
        unsigned pass = 0;
        if (lane() == 0) pass = atomicAdd(&tallies_.next_pass, 1);
        pass = __shfl_sync(kWholeWarp, pass, 0);
        const unsigned queue =
            __popc(__ballot_sync(kWholeWarp, lane() <= kFiled && pass >= tallies_.first_passes[lane() + 1]));
        if (queue > kFiled) return {Queue::none};
        const unsigned within = (pass - tallies_.first_passes[queue]) << tallies_.chunks_log2;
        return {Queue(queue), tallies_.places[queue] + within,
                min(tallies_.sizes[queue] - within, 1U << tallies_.chunks_log2)};
    }

    /// Of the photon that this lane has; or kNone.
    __device__ unsigned place_in(const Pass& pass) const {
        if (pass.queue == Queue::vacant || lane() / kChunk >= pass.count) return kNone;
        const unsigned last = order()[pass.first + lane() / kChunk], position = lane() % kChunk;
        return position <= last % kChunk ? last - last % kChunk + position : kNone;
    }

    __device__ unsigned chunks_served() const { return tallies_.places[kFiled]; }
    /// In the round's order.
    __device__ unsigned chunk_at(unsigned index) const { return order()[index] / kChunk; }

    /// Whether this round has so few photons that each chunk has a warp to itself.
    __device__ bool is_thin() const { return tallies_.chunks_log2 == 0; }

    /// For the whole warp. Returns a place for this lane's photon, or kNone if it has none.
    __device__ unsigned file(Filing filing) {
        const unsigned key = unsigned(filing.queue) * kBins + filing.bin;
        const unsigned peers = __match_any_sync(kWholeWarp, key), rank = rank_among(peers), count = __popc(peers);
        if (filing.queue == Queue::vacant && rank == 0) atomicAdd(&tallies_.vacancies, count);

        unsigned bin = 0, fresh = 0;
        for (bool waits = key < kKeys && rank == 0; __any_sync(kWholeWarp, waits);) {
            if (waits) waits = !try_to_lengthen(key, count, bin, fresh);
        }
        bin = __shfl_sync(kWholeWarp, bin, __ffs(int(peers)) - 1);
        fresh = __shfl_sync(kWholeWarp, fresh, __ffs(int(peers)) - 1);
        if (key >= kKeys) return kNone;

        const unsigned index = (bin >> 16) + rank, had = chunks_of(bin >> 16);
        const unsigned chunk = index / kChunk < had ? bin & 0xffff : free_chunk(fresh + index / kChunk - had);
        if (index % kChunk == 0) tickets()[chunk] = key << 16 | index / kChunk;
        return chunk * kChunk + index % kChunk;
    }

private:
    /// The queues before Queue::vacant hold photons. A key names one of their bins.
    static constexpr unsigned kFiled = unsigned(Queue::vacant), kKeys = kFiled * kBins;
    static constexpr std::uint32_t kFree = (kFiled + 1) * kBins << 16, kLocked = kNone;
    /// A shorter queue for a rare stage waits.
    static constexpr unsigned kFewestServed = 8 * kLanes / kChunk;

    struct alignas(16) Tallies {
        // By key, with the number of its photons in the upper half.
        std::uint32_t open[kKeys];    ///< and the chunk that is being filled
        std::uint32_t closed[kKeys];  ///< when the round began; and where its chunks begin within its queue
        // By queue, in chunks.
        std::uint32_t sizes[kFiled + 1], places[kFiled + 1], first_passes[kFiled + 2];
        std::uint32_t chunks_log2;  ///< of a pass
        std::uint32_t served, next_pass, vacancies, free_listed, free_taken;
    };

    /// By chunk: its key, and how many that bin had before it.
    __device__ std::uint32_t* tickets() const { return reinterpret_cast<std::uint32_t*>(&tallies_ + 1); }
    /// From its front, the place of the last photon in each chunk that is served. From its back, the free chunks.
    __device__ std::uint16_t* order() const { return reinterpret_cast<std::uint16_t*>(tickets() + shape_.chunks); }
    __device__ std::uint16_t& free_chunk(unsigned index) const { return order()[shape_.chunks - 1 - index]; }

    __device__ static uint4& four_bins(std::uint32_t* by_key, unsigned queue) {
        return reinterpret_cast<uint4*>(by_key)[queue * kLanes + lane()];
    }
    __device__ static unsigned chunks_of(unsigned photons) { return (photons + kChunk - 1) / kChunk; }

    /// Gives the bin's entry in `open` as it was, and the first of the free chunks that it has taken.
    __device__ bool try_to_lengthen(unsigned key, unsigned count, unsigned& bin, unsigned& fresh) {
        bin = atomicExch(&tallies_.open[key], kLocked);
        if (bin == kLocked) return false;
        const unsigned photons = (bin >> 16) + count, wanted = chunks_of(photons) - chunks_of(bin >> 16);
        fresh = atomicAdd(&tallies_.free_taken, wanted);
        atomicExch(&tallies_.open[key], photons << 16 | (wanted > 0 ? free_chunk(fresh + wanted - 1) : bin & 0xffff));
        return true;
    }

    __device__ void place_bins(unsigned queue) {
        const uint4 bins = four_bins(tallies_.open, queue);
        const unsigned x = chunks_of(bins.x >> 16), y = chunks_of(bins.y >> 16), z = chunks_of(bins.z >> 16);
        const unsigned all = x + y + z + chunks_of(bins.w >> 16), first = sum_before<kLanes>(all);
        const auto placed = [](unsigned bin, unsigned place) { return (bin & 0xffff0000) | place; };
        four_bins(tallies_.closed, queue) = {placed(bins.x, first), placed(bins.y, first + x),
                                             placed(bins.z, first + x + y), placed(bins.w, first + x + y + z)};
        if (lane() == kLanes - 1) tallies_.sizes[queue] = first + all;
    }

    /// Enters a chunk in the order, if it is served or free. One that is served is free from the next round on.
    __device__ void list(unsigned chunk) {
        const unsigned ticket = tickets()[chunk], key = ticket >> 16, queue = key / kBins, before = ticket & 0xffff;
        const unsigned free = __ballot_sync(kWholeWarp, ticket == kFree);
        const unsigned listed = lane() == 0 ? atomicAdd(&tallies_.free_listed, __popc(free)) : 0;
        const unsigned index = __shfl_sync(kWholeWarp, listed, 0) + rank_among(free);
        if (ticket == kFree) free_chunk(index) = chunk;
        if ((tallies_.served >> queue & 1) == 0) return;
        const unsigned bin = tallies_.closed[key], photons = min((bin >> 16) - before * kChunk, kChunk);
        order()[tallies_.places[queue] + (bin & 0xffff) + before] = chunk * kChunk + photons - 1;
        tickets()[chunk] = kFree;
    }

    /// Whether this lane's queue is served, or is to wait and grow. Searches and interactions take turns, unless there
    /// are too few photons to keep the warps busy.
    __device__ bool is_due(std::uint32_t round, unsigned size) const {
        const auto size_of = [size](Queue queue) { return int(__shfl_sync(kWholeWarp, size, int(queue))); };
        const int searches = size_of(Queue::search), interactions = size_of(Queue::face) + size_of(Queue::bulk);
        if (max(searches, interactions) + size_of(Queue::vacant) < int(blockDim.x / kChunk)) {
            if (lane() == 0) leave();
            return true;
        }
        const auto queue = Queue(lane());
        const Proposal own{std::int16_t(searches - interactions),
                           std::uint16_t(__ballot_sync(kWholeWarp, size >= kFewestServed))};
        const unsigned heard = lane() == 0 ? recast<unsigned>(partner_.meet(round, own)) : 0;
        const auto other = recast<Proposal>(__shfl_sync(kWholeWarp, heard, 0));
        if (queue == Queue::search || queue == Queue::face || queue == Queue::bulk)
            return (own.searches_over_interactions + other.searches_over_interactions > 0) == (queue == Queue::search);
        return ((own.rare_queues | other.rare_queues) >> lane() & 1) != 0;
    }

    /// A few photons finish sooner if they are spread over the warps.
    __device__ void plan_passes(unsigned size) {
        constexpr unsigned kLargestLog2 = 2;
        static_assert(kChunk << kLargestLog2 == kLanes);
        const unsigned served = __ballot_sync(kWholeWarp, size > 0), place = sum_before<kFiled + 2>(size);
        const unsigned chunks = __shfl_sync(kWholeWarp, place, kFiled + 1);
        const unsigned chunks_log2 = min(32U - __clz(int(chunks * kLanes / blockDim.x)), kLargestLog2);
        const unsigned first_pass = sum_before<kFiled + 2>((size + (1U << chunks_log2) - 1) >> chunks_log2);
        if (lane() <= kFiled + 1) tallies_.first_passes[lane()] = first_pass;
        if (lane() > kFiled) return;
        tallies_.places[lane()] = place;
        tallies_.sizes[lane()] = size;
        if (lane() < kFiled) return;
        tallies_.vacancies -= size * kChunk;
        tallies_.served = served;
        tallies_.chunks_log2 = chunks_log2;
        tallies_.next_pass = tallies_.free_listed = tallies_.free_taken = 0;
    }

    Tallies& tallies_;
    const PoolShape& shape_;
    Partner partner_;
};

}  // namespace lucerna
