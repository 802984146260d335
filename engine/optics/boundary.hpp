// What happens to a photon where two volumes meet.
#pragma once

#include "optics/coated_surface.hpp"
#include "optics/davis_surface.hpp"
#include "optics/dichroic_surface.hpp"
#include "optics/lut_surface.hpp"
#include "optics/rough_surface.hpp"

namespace lucerna {

struct Boundary {
    Vec3 normal;                  ///< unit, facing the photon
    float near_index, far_index;  ///< Medium::index of each side
    bool same_material;
    std::uint32_t surface;  ///< or kNone
};

LUCERNA_HD Coating coating_of(const OpticsView& optics, std::uint32_t surface, float energy_ev) {
    namespace column = surface_column;
    const Segment& segment = optics.curves.find(optics.surfaces[surface].grid, energy_ev);
    const float offset = energy_ev - segment.anchor;
    const Lines lines = segment.lines;
    return {lines.at(column::reflectivity, offset), lines.at(column::transmittance, offset),
            lines.at(column::efficiency, offset)};
}

/// A bare interface or a polished surface, in at most two draws. `coating()` is called only if there is a surface.
template <class GetCoating>
LUCERNA_HD Flag interact_at_smooth(const Boundary& boundary, bool dielectric, GetCoating coating, Light& light,
                                   Random& random, ShareDraws* draws = nullptr) {
    const float u = random.uniform();
    if (boundary.surface != kNone) {
        const Coating probabilities = coating();
        const float excess = random.uniform() - probabilities.reflectivity;
        ShareDraws::note(draws, excess, probabilities.transmittance);
        if (excess > 0) {
            if (excess <= probabilities.transmittance) return Flag::transmit;
            return u < probabilities.efficiency ? Flag::detect : Flag::surface_absorb;
        }
    }

    // A mirror acts as a total reflection does. Sharing that path keeps the lanes of a warp together.
    const Incidence in = resolve_incidence(light, boundary.normal);
    // Not const, which would keep it in memory in the CPU's loops over lanes.
    Fresnel fresnel = sample_fresnel(in, boundary.near_index, dielectric ? boundary.far_index : 0.0f, u);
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

LUCERNA_HD bool is_dielectric(const OpticsView& optics, std::uint32_t surface) {
    return surface == kNone || optics.surfaces[surface].kind == SurfaceRecord::Kind::dielectric;
}

/// Geant4's rules for equal materials and for a missing RINDEX. Where they leave it open, `meet()` says what happens.
template <class Meet>
LUCERNA_HD Flag apply_boundary_rules(const Boundary& boundary, bool dielectric, Light& light, Meet meet) {
    if (boundary.near_index == 0) return Flag::surface_absorb;
    Flag flag = Flag::transmit;
    if (!dielectric || !boundary.same_material) {
        if (dielectric && boundary.far_index == 0) return Flag::surface_absorb;
        flag = meet();
        if (flag == Flag::detect || flag == Flag::surface_absorb) return flag;
    }
    light.direction = lifted(light.direction, flag == Flag::transmit ? -boundary.normal : boundary.normal);
    return flag;
}

/// Flag::none if a filter reflects the light, which it does as a metal would.
LUCERNA_HD Flag interact_at_extended(const OpticsView& optics, const Boundary& boundary, Light& light, Random& random,
                                     ShareDraws* draws) {
    using Kind = SurfaceRecord::Kind;
    const SurfaceRecord& surface = optics.surfaces[boundary.surface];
    const SurfaceTable table{optics.surface_words.data + surface.table};
    if (surface.kind == Kind::dichroic)
        return random.uniform() < filter_transmittance(table, boundary.normal, light) ? Flag::transmit : Flag::none;
    const Coating chances = coating_of(optics, boundary.surface, light.energy_ev());
    if (surface.kind == Kind::lut) return interact_at_lut(table, chances, boundary.normal, light, random, draws);
    if (surface.kind == Kind::davis) return interact_at_davis(table, chances, boundary.normal, light, random);
    const Segment& segment = optics.curves.find(surface.grid, light.energy_ev());
    const float film_index =
        optics.curves.extras[segment.extra].at(surface_column::gap_index, light.energy_ev() - segment.anchor);
    return interact_at_coating(surface, film_index, chances, boundary.normal, boundary.near_index, boundary.far_index,
                               light, random);
}

/// Returns transmit, with the direction against the normal; boundary_reflect, specular_reflect or diffuse_reflect, with
/// it along the normal; or detect or surface_absorb, with `light` untouched. Without `FullPhysics`, only bare
/// interfaces and polished surfaces are compiled, and without `Extended` no measured or coated ones (see
/// Optics::physics_needed).
template <bool FullPhysics, bool Extended = FullPhysics>
LUCERNA_HD Flag interact_at_boundary(const OpticsView& optics, const Boundary& boundary, Light& light, Random& random,
                                     ShareDraws* draws = nullptr) {
    const bool dielectric = is_dielectric(optics, boundary.surface);
    return apply_boundary_rules(boundary, dielectric, light, [&] {
        if (FullPhysics && boundary.surface != kNone && optics.surfaces[boundary.surface].needs_full_physics) {
            if (Extended && optics.surfaces[boundary.surface].is_extended()) {
                if (const Flag flag = interact_at_extended(optics, boundary, light, random, draws); flag != Flag::none)
                    return flag;
            }
            SurfaceVisit visit(optics.curves, optics.surfaces[boundary.surface], light, boundary.normal,
                               boundary.near_index, boundary.far_index, draws);
            const Flag flag = visit.run(random);
            if (flag != Flag::detect && flag != Flag::surface_absorb) light = visit.light();
            return flag;
        }
        const auto coating = [&] { return coating_of(optics, boundary.surface, light.energy_ev()); };
        return interact_at_smooth(boundary, dielectric, coating, light, random, draws);
    });
}

}  // namespace lucerna
