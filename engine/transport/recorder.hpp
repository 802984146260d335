// Writes a photon's state into the arrays.
#pragma once

#include "transport/launch_params.hpp"

namespace lucerna {

/// What a photon carries besides its whereabouts.
struct Baggage {
    Vec3 polarisation;  ///< in its volume's coordinates
    float wavelength, time;
    Flag flag;
    std::uint32_t flag_mask;
    std::uint32_t boundary;  ///< the last one met, with the orientation, placed as in Photon::boundary_flag
    std::uint32_t slot, steps;

    LUCERNA_HD static Baggage at_birth(const Light& light, float time, Flag flag, std::uint32_t slot) {
        return {light.polarisation, light.wavelength, time, flag, bit(flag), 0, slot, 0};
    }

    LUCERNA_HD void raise(Flag its_flag) {
        flag = its_flag;
        flag_mask |= bit(flag);
    }
    /// Whether it has neither ended nor run out of steps.
    LUCERNA_HD bool flies_on(std::uint32_t max_bounce) const { return !is_final(flag) && steps < max_bounce; }
};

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
template <bool Rare>
LUCERNA_HD Photon make_photon(const Job& job, const Navigator<Rare>& navigator, const Baggage& baggage,
                              SensorPlace sensor, std::uint32_t levels) {
    const std::uint64_t index = job.batch.index(baggage.slot);
    const bool moved = baggage.flag_mask != bit(baggage.flag);
    Vec3 polarisation = baggage.polarisation;
    const Whereabouts ray = navigator.outer_ray(levels, polarisation);
    return {ray.position.hi,
            baggage.time,
            ray.direction,
            (moved ? 1U << 16 : 0) | instance_index(sensor),
            polarisation,
            baggage.wavelength,
            baggage.boundary | bit(baggage.flag),
            std::uint32_t(index >> 32) << 24 | job.scene.identity(sensor),
            std::uint32_t(index),
            baggage.flag_mask};
}

/// Opticks' label for a step's draws after the first, which is the distance.
LUCERNA_HD std::uint32_t draw_label(Flag flag, bool on_surface) {
    if (flag == Flag::scatter) return 8;
    if (flag == Flag::bulk_absorb || flag == Flag::reemit) return 9;
    return on_surface ? 5 : 6;
}

/// The stream is counter-based, so a step's draws are simply drawn again.
LUCERNA_HD void record_draws(const Job& job, const Baggage& baggage, const StepNote& note) {
    constexpr std::uint32_t kDistanceLabel = 4;
    DrawLabels& labels = job.trail.tag[baggage.slot];
    Random random(job.seed, job.event, job.batch.index(baggage.slot));
    random.skip_to_block(note.draws_begin / 4);
    std::uint32_t at = labels.size();
    for (std::uint32_t i = note.draws_begin; i < note.draws_end && at < DrawLabels::kCapacity; ++i, ++at) {
        labels.set(at, i == note.draws_begin ? kDistanceLabel : draw_label(baggage.flag, note.on_surface));
        job.trail.flat[baggage.slot].values[at] = random.uniform();
    }
}

/// Adds the present state to the trail, as its point number `point`.
LUCERNA_HD_COLD void record_point(const Job& job, PathRef path, Whereabouts where, Baggage baggage, std::uint32_t point,
                                  StepNote note) {
    const Trail& trail = job.trail;
    const std::uint32_t boundary = baggage.boundary >> 16 & 0x7fff;
    if (!trail.seq.empty() && point < Nibbles<2>::kCapacity && baggage.flag != Flag::miss) {
        trail.seq[baggage.slot].history.set(point, nibble_of(baggage.flag));
        trail.seq[baggage.slot].boundaries.set(point, boundary);
    }
    if (!trail.tag.empty()) record_draws(job, baggage, note);
    if (point > trail.max_record || (trail.record.empty() && trail.prd.empty())) return;

    const Navigator<false> navigator(job.scene.geometry, path, where);
    const SensorPlace sensor = job.scene.sensor_at(path, where.depth);
    const std::size_t row = std::size_t(baggage.slot) * trail.max_record;
    if (!trail.record.empty() && point < trail.max_record) {
        trail.record[row + point] = make_photon(job, navigator, baggage, sensor, 0);
    }
    if (!trail.prd.empty() && point > 0) {
        trail.prd[row + point - 1] = {
            note.normal, note.distance, local_angles(navigator.outer_position(sensor.depth).hi),
            instance_index(sensor) << 16 | job.scene.identity(sensor), (where.volume & 0xffff) << 16 | boundary};
    }
}

}  // namespace lucerna
