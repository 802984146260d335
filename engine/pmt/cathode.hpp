// What happens to a photon on a modelled PMT.
#pragma once

#include "optics/boundary.hpp"
#include "pmt/tables.hpp"

namespace lucerna {

enum class SurfaceUse : std::uint8_t {
    ordinary,
    films,       ///< a photocathode between real glass and vacuum
    ideal,       ///< its front half detects every photon
    whole_tube,  ///< the boundary of a volume that stands for a tube, glass and all
};

/// The PMT model of a scene.
struct CathodeView {
    PmtView tables;
    Span<const SurfaceUse> uses;  ///< by surface; empty if the model acts on none
    Span<const PmtTube> tubes;    ///< by the row of the sensor
    Vec3 front;                   ///< unit, in a sensor's frame
    float back_reflectivity;      ///< of the back half of a photocathode's surface; negative leaves it an ordinary one
    bool has_small_tubes;

    LUCERNA_HD bool models(std::uint32_t surface) const {
        return surface < uses.size && uses[surface] != SurfaceUse::ordinary;
    }
};

/// A photon on the front half of a tube.
struct CathodeVisit {
    PmtTube tube;
    bool whole_tube;
    bool from_outside;  ///< otherwise from the vacuum
    float cos_polar;    ///< of the place on the tube, from its apex
    Vec3 normal;        ///< facing the photon
    float near_index, far_index;
    float near_absorption;  // 1/mm
};

/// Reflects or refracts light as a bare interface does: films give no offset, delay or phase.
LUCERNA_HD Flag leave_films(const Incidence& in, Vec3 normal, float near_index, float far_index, bool reflects,
                            Light& light) {
    const Fresnel fresnel = sample_fresnel(in, near_index, far_index, reflects ? -1.0f : 2.0f);
    light.direction = lifted(normalize(light.direction + fresnel.kick * normal), fresnel.refracted ? -normal : normal);
    // Films reflect where a bare interface would not: at Brewster's angle, and between equal indices.
    const Vec3 p = cross(light.direction, in.s), as_mirrored = -mirrored(light.polarisation, normal);
    light.polarisation = fresnel.total ? as_mirrored : unit_or(fresnel.a_s * in.s + fresnel.a_p * p, as_mirrored);
    return fresnel.refracted ? Flag::transmit : Flag::boundary_reflect;
}

/// The silvered back of a bulb. `u` is a uniform draw.
LUCERNA_HD Flag meet_mirror(float reflectivity, Vec3 normal, Light& light, float u) {
    if (u >= reflectivity) return Flag::surface_absorb;
    light.direction = lifted(normalize(mirrored(light.direction, normal)), normal);
    light.polarisation = -mirrored(light.polarisation, normal);
    return Flag::specular_reflect;
}

/// A small tube has no optics of its own: it collects what reaches it, with its QE. `u` is a uniform draw.
LUCERNA_HD Flag collect_in_small_tube(const PmtView& tables, PmtTube tube, float wavelength, float u) {
    return u < PmtWindow{tables, tube, wavelength}.qe() ? Flag::collect : Flag::cull;
}

/// Returns collect, cull or surface_absorb, with `light` untouched; or boundary_reflect or transmit. The outcomes share
/// out the one uniform draw `u`, in that order.
LUCERNA_HD Flag interact_at_cathode(const PmtView& tables, const CathodeVisit& visit, Light& light, float u) {
    const CategoryRecord& category = tables.categories[visit.tube.category];
    if (category.small) {
        return visit.from_outside ? collect_in_small_tube(tables, visit.tube, light.wavelength, u)
                                  : Flag::surface_absorb;
    }

    // The indices are the geometry's where it has them, so that the films and Snell's law agree on the critical angle.
    PmtWindow window = own_window(tables, visit.tube, light.wavelength);
    if (!visit.whole_tube) {
        const float glass = visit.from_outside ? visit.near_index : visit.far_index;
        const float vacuum = visit.from_outside ? visit.far_index : visit.near_index;
        if (glass > 0) window.glass = glass;
        if (vacuum > 0) window.vacuum = vacuum;
    }
    const Incidence in = resolve_incidence(light, visit.normal);
    const Powers powers = (visit.whole_tube ? window.powers_through_glass(visit.near_index, in.cosine)
                                            : window.powers(in.cosine, visit.from_outside))
                              .mixed(min(square(in.e_s), 1.0f));

    if (u < powers.absorbed()) {
        if (!visit.from_outside) return Flag::surface_absorb;
        const float clarity = std::exp(-visit.tube.glass_thickness * visit.near_absorption);
        const float converted = powers.absorbed() * window.conversion(clarity);
        if (u >= converted) return Flag::surface_absorb;
        return u < converted * tables.collection(category, visit.cos_polar) ? Flag::collect : Flag::cull;
    }
    const bool reflects = u < 1.0f - powers.transmitted;
    if (!reflects && (visit.whole_tube || visit.far_index == 0)) return Flag::surface_absorb;
    const float beyond = visit.from_outside && !visit.whole_tube ? window.vacuum : window.glass;
    return leave_films(in, visit.normal, visit.near_index, beyond, reflects, light);
}

}  // namespace lucerna
