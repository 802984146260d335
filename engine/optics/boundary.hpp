// What happens to a photon where two volumes meet.
#pragma once

#include "optics/rough_surface.hpp"

namespace lucerna {

struct Boundary {
    Vec3 normal;                  ///< unit, facing the photon
    float near_index, far_index;  ///< Medium::index of each side
    bool same_material;
    std::uint32_t surface;  ///< or kNone
};

/// A bare interface or a polished surface, in at most two draws. `surface` may be null.
LUCERNA_HD Flag interact_at_smooth(const Curves& curves, const SurfaceRecord* surface, bool dielectric,
                                   const Boundary& boundary, Light& light, Random& random) {
    const float u = random.uniform();
    if (surface != nullptr) {
        namespace column = surface_column;
        const float energy = light.energy_ev();
        const Segment& segment = curves.find(surface->grid, energy);
        const float offset = energy - segment.anchor;
        const Lines lines = segment.lines;
        const float excess = random.uniform() - lines.at(column::reflectivity, offset);
        if (excess > 0) {
            if (excess <= lines.at(column::transmittance, offset)) return Flag::transmit;
            return u < lines.at(column::efficiency, offset) ? Flag::detect : Flag::surface_absorb;
        }
    }

    // A mirror acts as a total reflection does. Sharing that path keeps the lanes of a warp together.
    const Incidence in = resolve_incidence(light, boundary.normal);
    const Fresnel fresnel = sample_fresnel(in, boundary.near_index, dielectric ? boundary.far_index : 0.0f, u);
    light.direction = normalize(light.direction + fresnel.kick * boundary.normal);
    light.polarisation = normalize(fresnel.total ? -mirrored(light.polarisation, boundary.normal)
                                                 : fresnel.a_s * in.s + fresnel.a_p * cross(light.direction, in.s));
    if (fresnel.refracted) return Flag::transmit;
    return dielectric ? Flag::boundary_reflect : Flag::specular_reflect;
}

/// Lifts a direction that grazes a plane clear of it, by more than a dot product can round.
LUCERNA_HD Vec3 lifted(Vec3 direction, Vec3 normal) {
    constexpr float kClearance = 5e-7f;
    const float shortfall = kClearance - dot(direction, normal);
    return shortfall > 0 ? normalize(direction + shortfall * normal) : direction;
}

/// Returns transmit, with the direction against the normal; boundary_reflect, specular_reflect or diffuse_reflect, with
/// it along the normal; or detect or surface_absorb, with `light` untouched. Without `Rare`, only bare interfaces and
/// polished surfaces are compiled (see Optics::has_rare_physics).
template <bool Rare>
LUCERNA_HD Flag interact_at_boundary(const OpticsView& optics, const Boundary& boundary, Light& light, Random& random) {
    if (boundary.near_index == 0) return Flag::surface_absorb;
    const SurfaceRecord* surface = boundary.surface == kNone ? nullptr : &optics.surfaces[boundary.surface];
    const bool dielectric = boundary.surface == kNone || surface->kind == SurfaceRecord::Kind::dielectric;

    Flag flag = Flag::transmit;
    if (!dielectric || !boundary.same_material) {
        if (dielectric && boundary.far_index == 0) return Flag::surface_absorb;
        if (Rare && boundary.surface != kNone && surface->rare) {
            SurfaceVisit visit(optics.curves, *surface, light, boundary.normal, boundary.near_index,
                               boundary.far_index);
            flag = visit.run(random);
            if (flag != Flag::detect && flag != Flag::surface_absorb) light = visit.light();
        } else {
            flag = interact_at_smooth(optics.curves, surface, dielectric, boundary, light, random);
        }
        if (flag == Flag::detect || flag == Flag::surface_absorb) return flag;
    }
    light.direction = lifted(light.direction, flag == Flag::transmit ? -boundary.normal : boundary.normal);
    return flag;
}

}  // namespace lucerna
