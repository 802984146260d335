#pragma once

#include "core/atomic.hpp"
#include "transport/recorder.hpp"

namespace lucerna {

/// Makes each photon of a launch and finds its volume. As a kernel of its own it runs with every lane busy, which it
/// would not within the transport loop.
template <bool ComplexSolids>
struct GeneratePrimaries {
    LaunchParams launch;

    LUCERNA_HD void operator()(std::size_t slot) const {
        Random random = random_for(slot);
        random.refill();
        locate(slot, make(slot, random));
    }

    LUCERNA_HD Random random_for(std::size_t slot) const {
        return {launch.seed, launch.event, launch.batch.index(slot), Random::Stage::birth};
    }

    LUCERNA_HD Primary make(std::size_t slot, Random& random) const {
        const std::uint64_t index = launch.batch.index(slot);
        Primary primary = generate<ComplexSolids>(launch.scene, launch.source, index, slot, random);
        if (!launch.born.empty()) {
            launch.born[slot] = {primary.position.hi,        primary.time,
                                 primary.light.direction,    0,
                                 primary.light.polarisation, primary.light.wavelength,
                                 bit(primary.flag),          std::uint32_t(index >> 32) << 24,
                                 std::uint32_t(index),       bit(primary.flag)};
        }
        return primary;
    }

    /// Writes its TrackInitializer.
    LUCERNA_HD void locate(std::size_t slot, Primary primary) const {
        Path path;
        Navigator<ComplexSolids> navigator(launch.scene.geometry, path);
        navigator.locate(primary.position, primary.light.direction, primary.light.polarisation);
        const bool outside = navigator.volume == kNone;
        if (outside) {
            atomic_count(launch.counters->born_outside);
            atomic_min(launch.counters->first_outside, std::uint32_t(slot));
        }
        const TrackInitializer start{
            navigator.position.hi, primary.time, navigator.position.lo,      primary.light.wavelength,
            navigator.direction,   primary.flag, primary.light.polarisation, outside ? kNone : navigator.depth};
        launch.initializers.put(slot, start);
        LUCERNA_ROLLED
        for (std::uint32_t level = 0; level < navigator.depth; ++level) {
            launch.initial_paths[std::size_t(level) * launch.batch.count + slot] = path.placements[level];
        }
        if (launch.records.wanted) {
            const PhotonState photon =
                PhotonState::at_birth(primary.light, primary.time, primary.flag, std::uint32_t(slot));
            record_point(launch, path, navigator, photon, 0, {});
        }
    }
};

/// Queues GeneratePrimaries for every slot.
void generate_primaries_on_cuda(CUstream_st* stream, const LaunchParams& launch, bool complex_solids);

}  // namespace lucerna
