#pragma once

#include "core/atomic.hpp"
#include "transport/recorder.hpp"

namespace lucerna {

/// Makes each photon of a launch and finds its volume. As a kernel of its own it runs with every lane busy, which it
/// would not within the transport loop.
template <bool RareSolids>
struct GiveBirth {
    Job job;

    LUCERNA_HD void operator()(std::size_t slot) const {
        Random random = random_for(slot);
        random.refill();
        locate(slot, make(slot, random));
    }

    LUCERNA_HD Random random_for(std::size_t slot) const {
        return {job.seed, job.event, job.batch.index(slot), Random::Stage::birth};
    }

    LUCERNA_HD Newborn make(std::size_t slot, Random& random) const {
        const std::uint64_t index = job.batch.index(slot);
        Newborn photon = generate<RareSolids>(job.scene, job.source, index, slot, random);
        if (!job.born.empty()) {
            job.born[slot] = {photon.position.hi,        photon.time,
                              photon.light.direction,    0,
                              photon.light.polarisation, photon.light.wavelength,
                              bit(photon.flag),          std::uint32_t(index >> 32) << 24,
                              std::uint32_t(index),      bit(photon.flag)};
        }
        return photon;
    }

    /// Writes its Start.
    LUCERNA_HD void locate(std::size_t slot, Newborn photon) const {
        Path path;
        Navigator<RareSolids> navigator(job.scene.geometry, path);
        navigator.locate(photon.position, photon.light.direction, photon.light.polarisation);
        const bool outside = navigator.volume == kNone;
        if (outside) {
            atomic_count(job.counters->born_outside);
            atomic_min(job.counters->first_outside, std::uint32_t(slot));
        }
        const Start start{
            navigator.position.hi, photon.time, navigator.position.lo,     photon.light.wavelength,
            navigator.direction,   photon.flag, photon.light.polarisation, outside ? kNone : navigator.depth};
        job.starts.put(slot, start);
        LUCERNA_ROLLED
        for (std::uint32_t level = 0; level < navigator.depth; ++level) {
            job.start_paths[std::size_t(level) * job.batch.count + slot] = path.placements[level];
        }
        if (job.trail.wanted) {
            const Baggage baggage = Baggage::at_birth(photon.light, photon.time, photon.flag, std::uint32_t(slot));
            record_point(job, path, navigator, baggage, 0, {});
        }
    }
};

/// Queues GiveBirth for every slot.
void give_birth_on_cuda(CUstream_st* stream, const Job& job, bool rare_solids);

}  // namespace lucerna
