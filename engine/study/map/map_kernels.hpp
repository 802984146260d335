// The kernels on either side of transport in a light map.
#pragma once

#include "core/atomic.hpp"
#include "study/map/light_map.hpp"
#include "study/map/voxel_births.hpp"
#include "transport/launch_params.hpp"

namespace lucerna {

/// The photons that each active voxel gets in one round. Voxels take turns of a warp's worth, so that a warp's lanes
/// agree, while the tallies in hand are many and the map fills evenly.
struct MapRound {
    static constexpr std::uint32_t kTurn = 32;

    std::uint64_t first;  ///< the number of its first photon
    std::uint64_t per_voxel;
    Span<const std::uint32_t> rows;

    LUCERNA_HD std::uint32_t row_of(std::uint64_t photon) const {
        const std::uint64_t lap = kTurn * rows.size, laps = (photon - first) / lap;
        const std::uint64_t within = photon - first - laps * lap, left = per_voxel - laps * kTurn;
        return rows[left >= kTurn ? within / kTurn : within / left];
    }
};

/// The medium's scintillation spectrum, or one wavelength.
struct MapLight {
    Span<const float> fractions_through;  ///< of its components; empty for one wavelength
    float wavelength;

    LUCERNA_HD float draw(const OpticsView& optics, std::uint32_t material, Random& random) const {
        if (fractions_through.empty()) return wavelength;
        const float fraction = random.uniform();
        std::uint32_t component = 0;
        while (fractions_through[component] < fraction) ++component;
        return float(kHc) / sample_energy(optics.scintillation_spectrum(material, component + 1), random);
    }
};

/// Makes a launch's photons: isotropic, unpolarised, at time 0.
template <bool ComplexSolids>
struct FillVoxels {
    static constexpr int kMaxTries = 2048;

    SceneView scene;
    Filling filling;
    Span<const BirthBox> boxes;
    Span<const std::uint32_t> first_boxes;  ///< by row, and one more
    MapLight light;
    MapRound round;
    std::uint64_t seed, first;
    Vec3 nowhere;  ///< outside the world, for a photon that finds no place

    Span<InputPhoton> photons;
    Span<std::uint32_t> rows;  ///< kNone for such a photon

    LUCERNA_HD void operator()(std::size_t slot) const {
        const std::uint32_t row = round.row_of(first + slot);
        const Span<const BirthBox> own = boxes.slice(first_boxes[row], first_boxes[row + 1] - first_boxes[row]);
        Random random(seed, 0, first + slot, Random::Stage::birth);
        InputPhoton photon{};
        random.refill();
        photon.direction = random.isotropic();
        photon.polarisation = random.transverse(photon.direction);
        photon.wavelength = light.draw(scene.optics, filling.material, random);

        bool found = false;
        for (int tries = 0; tries < kMaxTries && !found; ++tries)
            found = filling.try_point<ComplexSolids>(scene, own, random, photon.position.hi);
        if (!found) photon.position.hi = nowhere;
        photons[slot] = photon;
        rows[slot] = found ? row : kNone;
    }
};

struct CountEmitted {
    Span<const std::uint32_t> rows;
    Span<std::uint64_t> emitted;

    LUCERNA_HD void operator()(std::size_t slot) const {
        if (rows[slot] != kNone) atomic_count(emitted[rows[slot]]);
    }
};

/// For each hit.
struct TallyArrivals {
    Batch batch;
    Span<const std::uint32_t> slots, rows;
    Span<const TrackEnd> track_ends;
    std::size_t shifted_offset, channel_size;
    bool per_sensor;
    Span<Arrivals> arrivals;
    std::uint64_t* late;

    LUCERNA_HD void operator()(std::size_t hit) const {
        const TrackEnd track_end = track_ends[slots[hit]];
        const float exact = std::rint(track_end.time * Arrivals::kTicksPerNs);
        const bool fits = exact < 0x1p32f;
        if (!fits) atomic_add(*late, 1);
        const std::uint64_t ticks = fits ? std::uint32_t(exact) : 0xffffffffU;

        const std::size_t place = rows[batch.primary_slot(slots[hit])] + (track_end.shifted() ? shifted_offset : 0);
        add(arrivals[place], ticks);
        if (per_sensor && track_end.sensor != kNoSensor)
            add(arrivals[(track_end.sensor + 1) * channel_size + place], ticks);
    }

    LUCERNA_HD static void add(Arrivals& sums, std::uint64_t ticks) {
        atomic_add(sums.count, 1);
        atomic_add(sums.ticks, ticks);
        atomic_add(sums.squares_low, ticks * ticks & ((1U << Arrivals::kSquareSplit) - 1));
        atomic_add(sums.squares_high, ticks * ticks >> Arrivals::kSquareSplit);
    }
};

}  // namespace lucerna
