// A photon in a SortedPool's main memory. Moving photons takes most of that memory's bandwidth, so each queue keeps
// only what its stage needs.
#pragma once

#include <cuda_pipeline.h>

#include "transport/cuda/queues.cuh"

namespace lucerna {

/// A chunk has room for so many photons, all of one bin. It holds one part of all its photons, and then the next part,
/// so that a warp reads and writes whole lines of the cache.
inline constexpr unsigned kChunk = 8;

/// Its parts are its Flight or its Ending, unless it waits for a search, and then its Core and its words. They are read
/// past the first-level cache, which is for the geometry.
class StoredPhoton {
    /// The volume follows from the path. A living photon needs no flag.
    struct Core {
        Vec3 position_hi;
        std::uint32_t depth : 8, stalls : 7, just_relocated : 1, misses : 16;
        Vec3 position_lo;
        std::uint32_t slot;
        Vec3 direction;
        std::uint32_t random_blocks;
        Vec3 polarisation;
        float wavelength;
        float time, time_rest;
        std::uint32_t steps, boundary_mask;
        Medium medium;
    };

    struct alignas(16) Ending {
        Flag flag;
        std::uint32_t surface;
    };

    struct Flight {
        StepSegment segment;
        Random::Paused random;
    };

    static constexpr unsigned kCore = Parts<Flight>::kCount, kWords = kCore + Parts<Core>::kCount;

public:
    static constexpr bool kMoves = true;

    LUCERNA_HD static unsigned parts(unsigned word_parts) { return kWords + word_parts; }
    __device__ static unsigned first_part_used(Queue queue) { return queue == Queue::search ? kCore : 0; }

    /// While it is in hand, its words are at `words`, with its path from the one numbered `path_begin`.
    __device__ StoredPhoton(const GeometryView& geometry, uint4* first_part, uint4* words, unsigned word_parts,
                            unsigned path_begin)
        : geometry_(geometry),
          first_part_(first_part),
          words_(words),
          word_parts_(word_parts),
          path_begin_(path_begin) {}

    /// Comes before load().
    __device__ void request_words() const {
        __pipeline_memcpy_async(words_, part(kWords), sizeof(uint4));
        LUCERNA_ROLLED
        for (unsigned i = 1; i < word_parts_; ++i) __pipeline_memcpy_async(words_ + i, part(kWords + i), sizeof(uint4));
        __pipeline_commit();
    }

    /// The compiler drops whatever goes unused.
    __device__ StepperState load() const {
        const auto core = read<Core>(kCore);
        auto [segment, random] = read<Flight>(0);
        random.blocks = core.random_blocks;
        __pipeline_wait_prior(0);
        const PathView path(reinterpret_cast<const std::uint32_t*>(words_) + path_begin_, nullptr);
        const PhotonState photon{
            core.polarisation,           core.wavelength, core.time, core.time_rest, core.boundary_mask & 0xffff0000,
            core.boundary_mask & 0xffff, core.slot,       core.steps};
        const NavigationState where{{core.position_hi, core.position_lo},
                                    core.direction,
                                    volume_at(geometry_, path, core.depth),
                                    core.depth,
                                    std::int16_t(core.stalls),
                                    std::int16_t(core.misses)};
        return {{photon, kNone, {core.just_relocated != 0}, core.medium}, where, random, segment};
    }

    __device__ StepperState load_ended() const {
        const auto ending = read<Ending>(0);
        StepperState state = load();
        state.physics.photon.boundary_flag |= bit(ending.flag);
        state.physics.surface = ending.surface;
        return state;
    }

    /// Its path is kept only as far as it goes.
    __device__ void store(Queue queue, const StepperState& state) const {
        const PhotonState& photon = state.physics.photon;
        const NavigationState& where = state.where;
        write(kCore,
              Core{where.position.hi, where.depth, std::uint32_t(where.stalls), state.physics.guard.just_relocated,
                   std::uint32_t(where.misses), where.position.lo, photon.slot, where.direction, state.random.blocks,
                   photon.polarisation, photon.wavelength, photon.time, photon.time_rest, photon.steps,
                   photon.boundary() | photon.flag_mask, state.physics.medium});
        write(kWords, words_[0]);
        LUCERNA_ROLLED
        for (unsigned i = 1; i * kWordsOfPart < path_begin_ + where.depth; ++i) write(kWords + i, words_[i]);
        if (queue == Queue::kept) {
            write(0, Ending{photon.flag(), state.physics.surface});
        } else if (queue != Queue::search) {
            write(0, Flight{state.segment, state.random});
        }
    }

private:
    __device__ uint4* part(unsigned index) const { return first_part_ + index * kChunk; }

    template <class Record>
    __device__ Record read(unsigned first) const {
        Parts<Record> parts;
#pragma unroll
        for (unsigned i = 0; i < parts.kCount; ++i) parts.of[i] = __ldcg(part(first + i));
        return recast<Record>(parts);
    }

    /// The cache is told to let go of it first.
    template <class Record>
    __device__ void write(unsigned first, const Record& record) const {
        const auto parts = recast<Parts<Record>>(record);
#pragma unroll
        for (unsigned i = 0; i < parts.kCount; ++i) __stcs(part(first + i), parts.of[i]);
    }

    const GeometryView& geometry_;
    uint4 *first_part_, *words_;
    unsigned word_parts_, path_begin_;
};

}  // namespace lucerna
