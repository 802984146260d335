// Writes a photon's state into the arrays.
#pragma once

#include "transport/launch_params.hpp"

namespace lucerna {

/// What a photon carries besides its NavigationState.
struct PhotonState {
    Vec3 polarisation;  ///< in its volume's coordinates
    float wavelength;
    float time, time_rest;        ///< the rest is what rounding has left out so far
    std::uint32_t boundary_flag;  ///< as in Photon: the last boundary met, with its orientation, and the last flag
    std::uint32_t flag_mask;
    std::uint32_t slot, steps;

    LUCERNA_HD static PhotonState at_birth(const Light& light, float time, Flag flag, std::uint32_t slot) {
        return {light.polarisation, light.wavelength, time, 0, bit(flag), bit(flag), slot, 0};
    }

    LUCERNA_HD Flag flag() const { return Flag(boundary_flag & 0xffff); }
    LUCERNA_HD std::uint32_t boundary() const { return boundary_flag & 0xffff0000; }
    LUCERNA_HD void raise(Flag its_flag) {
        boundary_flag = boundary() | bit(its_flag);
        flag_mask |= bit(its_flag);
    }
    /// By Kahan's summation, since a photon in a fibre takes thousands of steps that are short beside its age.
    LUCERNA_HD void wait(float duration) {
        const Wide sum = tidy({time, duration + time_rest});
        time = sum.hi;
        time_rest = sum.lo;
    }
    /// Adds the time that it takes to fly so far in a medium.
    LUCERNA_HD void fly(float distance, const Medium& medium) { wait(distance * medium.inverse_speed); }
    /// Counts a step that ended with this flag. Leaving the world, or being lost, is no step.
    LUCERNA_HD void end_step(Flag its_flag) {
        raise(its_flag);
        steps += (bit(its_flag) & (bit(Flag::miss) | bit(Flag::abort))) == 0 ? 1 : 0;
    }
    /// Whether it has neither ended nor run out of steps.
    LUCERNA_HD bool is_alive(std::uint32_t max_bounce) const {
        return !is_final(Flag(boundary_flag)) && steps < max_bounce;
    }
};

/// Readies a slot for Stepper::start().
LUCERNA_HD void put_initializer(const LaunchParams& launch, std::size_t slot, PathRef path,
                                const NavigationState& where, float time, const Light& light, Flag flag) {
    launch.initializers.put(slot, {where.position.hi, time, where.position.lo, light.wavelength, where.direction, flag,
                                   light.polarisation, where.volume == kNone ? kNone : where.depth});
    LUCERNA_ROLLED
    for (std::uint32_t level = 0; level < where.depth; ++level)
        launch.initial_paths[std::size_t(level) * launch.capacity + slot] = path.placements[level];
}

/// The last step, for prd, tag and flat.
struct StepNote {
    Vec3 normal;  ///< outward, in world coordinates; zero in the bulk
    float distance;
    bool on_surface;
    std::uint32_t draws_begin, draws_end;  ///< places in the photon's random stream
};

/// Opticks' 16-bit instance index. Sensors are the instances; one whose row does not fit has 0, like any other volume.
LUCERNA_HD std::uint32_t instance_index(SensorPlace sensor) { return sensor.row < 0xffff ? sensor.row + 1 : 0; }

/// In the coordinates of the volume that is `levels` down the path.
template <bool ComplexSolids>
LUCERNA_HD Photon make_photon(const LaunchParams& launch, const Navigator<ComplexSolids>& navigator,
                              const PhotonState& photon, SensorPlace sensor, std::uint32_t levels) {
    const std::uint64_t index = launch.batch.index(photon.slot);
    const bool moved = photon.flag_mask != bit(photon.flag());
    Vec3 polarisation = photon.polarisation;
    const NavigationState ray = navigator.outer_ray(levels, polarisation);
    return {ray.position.hi,      photon.time,
            ray.direction,        (moved ? 1U << 16 : 0) | instance_index(sensor),
            polarisation,         photon.wavelength,
            photon.boundary_flag, std::uint32_t(index >> 32) << 24 | launch.scene.identity(sensor),
            std::uint32_t(index), photon.flag_mask};
}

/// Opticks' label for a step's draws after the first, which is the distance.
LUCERNA_HD std::uint32_t draw_label(Flag flag, bool on_surface) {
    if (flag == Flag::scatter) return 8;
    if (flag == Flag::bulk_absorb || flag == Flag::reemit) return 9;
    return on_surface ? 5 : 6;
}

/// The stream is counter-based, so a step's draws are simply drawn again.
LUCERNA_HD void record_draws(const LaunchParams& launch, const PhotonState& photon, const StepNote& note) {
    constexpr std::uint32_t kDistanceLabel = 4;
    DrawLabels& labels = launch.records.tag[photon.slot];
    Random random = launch.random_of(photon.slot);
    random.skip_to_block(note.draws_begin / 4);
    std::uint32_t at = labels.size();
    for (std::uint32_t i = note.draws_begin; i < note.draws_end && at < DrawLabels::kCapacity; ++i, ++at) {
        labels.set(at, i == note.draws_begin ? kDistanceLabel : draw_label(photon.flag(), note.on_surface));
        launch.records.flat[photon.slot].values[at] = random.uniform();
    }
}

/// On a GPU it does not wait to read the word.
LUCERNA_HD void record_nibble(Nibbles<2>& nibbles, std::uint32_t point, std::uint32_t value) {
#ifdef __CUDA_ARCH__
    atomicOr(reinterpret_cast<std::uint32_t*>(&nibbles) + point / 8, (value & 15) << 4 * (point % 8));
#else
    nibbles.set(point, value);
#endif
}

LUCERNA_HD std::uint32_t boundary_index(const PhotonState& photon) { return photon.boundary_flag >> 16 & 0x7fff; }

/// All but `seq`.
LUCERNA_HD_COLD void record_in_full(const LaunchParams& launch, PathRef path, NavigationState where, PhotonState photon,
                                    std::uint32_t point, StepNote note) {
    const StepRecords& records = launch.records;
    if (!records.tag.empty()) record_draws(launch, photon, note);
    if (point > records.max_record || (records.record.empty() && records.prd.empty())) return;

    const Navigator<false> navigator(launch.scene.geometry, path, where);
    const SensorPlace sensor = launch.scene.sensor_at(path, where.depth);
    const std::size_t row = std::size_t(photon.slot) * records.max_record;
    if (!records.record.empty() && point < records.max_record) {
        records.record[row + point] = make_photon(launch, navigator, photon, sensor, 0);
    }
    if (!records.prd.empty() && point > 0) {
        records.prd[row + point - 1] = {note.normal, note.distance,
                                        local_angles(navigator.outer_position(sensor.depth).hi),
                                        instance_index(sensor) << 16 | launch.scene.identity(sensor),
                                        (where.volume & 0xffff) << 16 | boundary_index(photon)};
    }
}

/// Adds the present state to the step records, as its point number `point`. A window wants `seq` of every photon, so
/// that one takes no call.
LUCERNA_HD void record_point(const LaunchParams& launch, PathRef path, const NavigationState& where,
                             const PhotonState& photon, std::uint32_t point, const StepNote& note) {
    const StepRecords& records = launch.records;
    if (!records.seq.empty() && point < Nibbles<2>::kCapacity && photon.flag() != Flag::miss) {
        record_nibble(records.seq[photon.slot].history, point, nibble_of(photon.flag()));
        record_nibble(records.seq[photon.slot].boundaries, point, boundary_index(photon));
    }
    if (!records.record.empty() || !records.prd.empty() || !records.tag.empty())
        record_in_full(launch, path, where, photon, point, note);
}

}  // namespace lucerna
