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

    LUCERNA_HD Random random_for(std::size_t slot) const { return launch.random_of(slot, Random::Stage::birth); }

    LUCERNA_HD Primary make(std::size_t slot, Random& random) const {
        const PhotonKey key = launch.batch.key(slot);
        const std::uint64_t index = key.index();
        Primary primary = generate<ComplexSolids>(launch.scene, launch.source, key, slot, random);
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
        const LocatedBall* const near =
            launch.birthplaces.empty() ? nullptr : &launch.birthplaces[slot / kSlotsOfBirthplace];
        navigator.locate(primary.position, primary.light.direction, primary.light.polarisation, near);
        if (navigator.volume == kNone) {
            atomic_count(launch.counters->born_outside);
            atomic_min(launch.counters->first_outside, std::uint32_t(slot));
        }
        put_initializer(launch, slot, path, navigator, primary.time, primary.light, primary.flag);
        if (launch.records.wanted) {
            const PhotonState photon =
                PhotonState::at_birth(primary.light, primary.time, primary.flag, std::uint32_t(slot));
            record_point(launch, path, navigator, photon, 0, {});
        }
    }
};

/// Locates a ball that should hold most photons of each run of slots, to judge by a few of them.
struct FindBirthplaces {
    static constexpr std::size_t kSamples = 4;
    GeneratePrimaries<true> generator;

    LUCERNA_HD void operator()(std::size_t run) const {
        const LaunchParams& launch = generator.launch;
        const std::size_t first = run * kSlotsOfBirthplace;
        const std::size_t last = min<std::size_t>(first + kSlotsOfBirthplace, launch.batch.count) - 1;
        WideVec origin{};
        Vec3 offsets[kSamples]{}, middle{};
        LUCERNA_ROLLED
        for (std::size_t i = 0; i < kSamples; ++i) {
            const std::size_t slot = first + (last - first) * i / (kSamples - 1);
            Random random = generator.random_for(slot);
            random.refill();
            const WideVec position = generator.make(slot, random).position;
            if (i == 0) origin = position;
            offsets[i] = difference(position, origin);
            middle = middle + offsets[i] / float(kSamples);
        }
        float spread = 0;
        for (const Vec3 offset : offsets) spread = max(spread, length(offset - middle));
        launch.birthplaces[run] = locate_ball(launch.scene.geometry, origin + WideVec{middle, {}}, 2 * spread);
    }
};

/// Queues GeneratePrimaries for every slot.
void generate_primaries_on_cuda(CUstream_st* stream, const LaunchParams& launch, bool complex_solids);

}  // namespace lucerna
