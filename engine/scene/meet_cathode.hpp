// Joins a photon in flight to the PMT model: which tube it has met, where on it, and from which side.
// The entry points are cold and take values, so that the flight keeps its registers.
#pragma once

#include "scene/scene_view.hpp"

namespace lucerna {

/// A photon that has stopped on a boundary.
struct Contact {
    Vec3 position;  ///< in its volume's coordinates
    std::uint32_t depth;
    std::uint32_t kept, entered;  ///< as in Beyond
};

/// The sensor that a boundary leads into, or else the one that holds the photon.
struct SensorMet {
    SensorPlace place;
    bool entering;
};

LUCERNA_HD SensorMet sensor_met(const SceneView& scene, PathView path, const Contact& contact) {
    SensorPlace entered;
    LUCERNA_ROLLED
    for (std::uint32_t level = 0, row = 0; level < contact.kept + contact.entered; ++level) {
        const bool beyond = level >= contact.kept;
        const PlacementOptics& step =
            scene.placement(beyond ? path.entered[level - contact.kept] : path.placements[level]);
        row += step.sensors_before;
        if (step.is_sensor != 0 && beyond) entered = {SensorRow(row), level + 1};
        row += step.is_sensor;
    }
    if (entered.row != kNoSensor) return {entered, true};
    return {scene.sensor_at(path, contact.depth), false};
}

struct PointAndNormal {
    Vec3 point, normal;
};

/// Float is enough: the origins on the way are subtracted, and only an angle is wanted of the result.
LUCERNA_HD PointAndNormal in_sensor_frame(const GeometryView& geometry, PathView path, const Contact& contact,
                                          const SensorMet& sensor, Vec3 normal) {
    Vec3 point = contact.position;
    LUCERNA_ROLLED
    for (std::uint32_t level = contact.depth; level-- > (sensor.entering ? contact.kept : sensor.place.depth);) {
        const Frame& frame = geometry.placements[path.placements[level]].frame;
        point = frame.to_parent(point) + frame.origin().hi;
        normal = frame.to_parent(normal);
    }
    LUCERNA_ROLLED
    for (std::uint32_t level = contact.kept; sensor.entering && level < sensor.place.depth; ++level) {
        const Frame& frame = geometry.placements[path.entered[level - contact.kept]].frame;
        point = frame.to_child(point - frame.origin().hi);
        normal = frame.to_child(normal);
    }
    return {point, normal};
}

struct CathodeOutcome {
    Flag flag;  ///< none where the surface acts as an ordinary one
    Vec3 direction, polarisation;
};

/// For a surface that CathodeView::models. `absorption` is that of the photon's medium, and `u` a uniform draw.
LUCERNA_HD_COLD CathodeOutcome meet_cathode(const SceneView& scene, PathView path, Contact contact, Boundary boundary,
                                            float absorption, Light light, float u) {
    // The rim of a disc is not its front, however its normal rounds.
    constexpr float kMinFacing = 1e-4f;
    const auto outcome = [&light](Flag flag) { return CathodeOutcome{flag, light.direction, light.polarisation}; };
    const CathodeView& model = scene.cathodes;
    const SurfaceUse use = model.uses[boundary.surface];
    const bool whole_tube = use == SurfaceUse::whole_tube;
    const SensorMet sensor = sensor_met(scene, path, contact);
    // A skin also covers a vacuum's daughters, and its seam with the other half of the vacuum.
    const bool on_sensor = sensor.entering || (sensor.place.row != kNoSensor && sensor.place.depth > contact.kept);
    if (!on_sensor || boundary.near_index == 0 || (use == SurfaceUse::films && boundary.same_material))
        return outcome(whole_tube ? Flag::surface_absorb : Flag::none);

    const PointAndNormal local = in_sensor_frame(scene.geometry, path, contact, sensor, boundary.normal);
    // A bare volume is seldom shaped like a bulb, so the tilt of its surface stands for the polar angle.
    const float cos_polar = dot(whole_tube ? local.normal : unit_or(local.point, model.front), model.front);
    if (whole_tube && cos_polar < kMinFacing) return outcome(Flag::surface_absorb);
    if (cos_polar < 0 && model.back_reflectivity < 0) return outcome(Flag::none);
    if (cos_polar < 0) return outcome(meet_mirror(model.back_reflectivity, boundary.normal, light, u));
    if (use == SurfaceUse::ideal) return outcome(Flag::detect);

    const PmtTube tube = model.tubes[sensor.place.row];
    if (tube.category == kNone) return outcome(Flag::none);
    const CathodeVisit visit{
        tube,      whole_tube, sensor.entering, cos_polar, boundary.normal, boundary.near_index, boundary.far_index,
        absorption};
    return outcome(interact_at_cathode(model.tables, visit, light, u));
}

/// What becomes of a photon that an ordinary surface has detected: in a small tube collect or cull, else still detect.
LUCERNA_HD_COLD Flag meet_small_tube(const SceneView& scene, PathView path, Contact contact, float wavelength,
                                     float u) {
    const CathodeView& model = scene.cathodes;
    const SensorRow row = sensor_met(scene, path, contact).place.row;
    const PmtTube tube = row != kNoSensor ? model.tubes[row] : PmtTube{};
    if (tube.category == kNone || !model.tables.categories[tube.category].small) return Flag::detect;
    return collect_in_small_tube(model.tables, tube, wavelength, u);
}

}  // namespace lucerna
