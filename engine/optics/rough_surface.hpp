// A photon's visit to a surface that is ground, painted, or has a complex index. A visit may meet many facets.
#pragma once

#include "optics/fresnel.hpp"
#include "optics/reflection.hpp"

namespace lucerna {

/// Follows one photon until it leaves the surface or ends there. Used once.
class SurfaceVisit {
public:
    LUCERNA_HD SurfaceVisit(const Curves& curves, const SurfaceRecord& surface, const Light& light, Vec3 normal,
                            float near_index, float far_index, ShareDraws* draws)
        : surface_(surface),
          draws_(draws),
          light_(light),
          normal_(normal),
          near_index_(near_index),
          far_index_(far_index) {
        namespace column = surface_column;
        const Segment& segment = curves.find(surface.grid, light.energy_ev());
        const float offset = light.energy_ev() - segment.anchor;
        reflectivity_ = real_index_ = segment.lines.at(column::reflectivity, offset);
        transmittance_ = segment.lines.at(column::transmittance, offset);
        efficiency_ = segment.lines.at(column::efficiency, offset);
        imaginary_index_ = segment.lines.at(column::imaginary_index, offset);
        const Lines extra = curves.extras[segment.extra];
        mix_ = {extra.at(column::spike, offset), extra.at(column::lobe, offset), extra.at(column::backscatter, offset)};
        if (back_painted()) far_index_ = extra.at(column::gap_index, offset);
    }

    /// Returns the step's flag.
    LUCERNA_HD Flag run(Random& random) {
        const bool refracts = surface_.kind == SurfaceRecord::Kind::dielectric || back_painted();
        const Flag flag = refracts ? refract_through(random) : reflect_off(random);
        return flag == Flag::surface_absorb && random.uniform() < efficiency_ ? Flag::detect : flag;
    }

    /// As it leaves.
    LUCERNA_HD const Light& light() const { return light_; }

private:
    LUCERNA_HD bool back_painted() const { return surface_.kind == SurfaceRecord::Kind::back_painted; }

    LUCERNA_HD static Flag flag_of(Reflection kind) {
        return kind == Reflection::lambertian ? Flag::diffuse_reflect : Flag::specular_reflect;
    }

    /// Draws between absorption, passing unbent, and going on (Flag::none).
    LUCERNA_HD Flag sample_fate(Random& random) const {
        const float u = random.uniform();
        ShareDraws::note(draws_, u - reflectivity_, transmittance_);
        if (u <= reflectivity_) return Flag::none;
        return u <= reflectivity_ + transmittance_ ? Flag::transmit : Flag::surface_absorb;
    }

    LUCERNA_HD void set_complex_reflectivity(Vec3 facet) {
        const Incidence in = resolve_incidence(light_, facet);
        const Vec2 reflectance =
            complex_reflectance(in.cosine, real_index_ / near_index_, imaginary_index_ / near_index_);
        reflectivity_ = reflectance.x * square(in.e_s) + reflectance.y * square(in.e_p);
    }

    /// A metal, front paint or a filter. The fate and the kind of reflection are drawn once; only a complex index
    /// absorbs again.
    LUCERNA_HD Flag reflect_off(Random& random) {
        const Reflection kind = surface_.mixes_reflections ? mix_.choose(random.uniform()) : Reflection::lobe;
        for (int met = 0; met < kMaxFacets; ++met) {
            const bool needs_facet = kind == Reflection::lobe || surface_.complex_index;
            const Vec3 facet = needs_facet ? sample_facet(surface_, light_.direction, normal_, random) : normal_;
            if (surface_.complex_index) set_complex_reflectivity(facet);
            if (met == 0 || surface_.complex_index) {
                const Flag fate = sample_fate(random);
                if (fate != Flag::none) return met == 0 ? fate : Flag::surface_absorb;
            }
            reflect(kind, normal_, facet, light_, random);
            if (dot(light_.direction, normal_) >= 0) return flag_of(kind);
        }
        return Flag::surface_absorb;
    }

    /// SURFACEROUGHNESS turns some reflections on the denser side diffuse.
    LUCERNA_HD bool scatters_off_roughness(Vec3 facet, Random& random) const {
        if (surface_.roughness_nm == 0 || near_index_ <= far_index_) return false;
        const float phase =
            float(2 * kTwoPi) * surface_.roughness_nm * near_index_ * dot(light_.direction, facet) / light_.wavelength;
        return random.exponential() < square(phase);
    }

    /// Fresnel at one facet. Returns transmit for a refraction, which exchanges the sides.
    LUCERNA_HD Flag meet_facet(bool diffuse, Random& random) {
        const Vec3 facet = sample_facet(surface_, light_.direction, normal_, random);
        const Incidence in = resolve_incidence(light_, facet);
        const Fresnel fresnel = sample_fresnel(in, near_index_, far_index_, random.uniform());
        Flag flag = Flag::transmit;
        if (fresnel.refracted) {
            light_.direction = normalize(light_.direction + fresnel.kick * facet);
            normal_ = -normal_;
            const float index = near_index_;
            near_index_ = far_index_;
            far_index_ = index;
        } else {
            Reflection kind = diffuse ? Reflection::lambertian : Reflection::lobe;
            if (surface_.mixes_reflections) kind = mix_.choose(random.uniform());
            reflect(kind, normal_, facet, light_, random);
            flag = surface_.mixes_reflections || diffuse ? flag_of(kind) : Flag::boundary_reflect;
            if (fresnel.total || kind == Reflection::lambertian || kind == Reflection::backscatter) return flag;
        }
        // After a spike, s is still the facet's and so not quite transverse. Geant4 leaves it so.
        const Vec3 p = unit_or(cross(light_.direction, in.s), perpendicular(in.s));
        light_.polarisation = normalize(fresnel.a_s * in.s + fresnel.a_p * p);
        return flag;
    }

    /// A dielectric, with or without paint behind it.
    LUCERNA_HD Flag refract_through(Random& random) {
        // These two are judged on a facet of their own.
        bool diffuse = false;
        if (surface_.complex_index || surface_.roughness_nm != 0) {
            const Vec3 facet = sample_facet(surface_, light_.direction, normal_, random);
            if (surface_.complex_index) set_complex_reflectivity(back_painted() ? normal_ : facet);
            diffuse = scatters_off_roughness(facet, random);
        }
        if (!back_painted()) {
            if (const Flag fate = sample_fate(random); fate != Flag::none) return fate;
        }

        // Geant4 knows that a photon is heading for the paint by a count of crossings that restarts at a reflection.
        // So one that reflects in the gap, leaves it and at once enters it again misses the paint, here too.
        bool beyond = false, odd_crossings = false;
        for (int met = 0; met < kMaxFacets; ++met) {
            const Flag flag = meet_facet(diffuse, random);
            const bool refracted = flag == Flag::transmit;
            beyond = beyond != refracted;
            const bool misses_paint = refracted && odd_crossings;
            odd_crossings = refracted && !odd_crossings;
            if (dot(light_.direction, normal_) < 0) continue;
            if (!beyond) return refracted ? Flag::boundary_reflect : flag;
            if (!back_painted() || misses_paint) return Flag::transmit;

            if (const Flag fate = sample_fate(random); fate != Flag::none) return fate;
            // The paint leaves the polarisation alone, and even a polished one is diffuse after a diffuse facet.
            light_.direction = surface_.diffuse_paint || flag == Flag::diffuse_reflect
                                   ? sample_lambertian(-normal_, random)
                                   : mirrored(light_.direction, normal_);
        }
        return Flag::surface_absorb;
    }

    const SurfaceRecord& surface_;
    ShareDraws* draws_;
    Light light_;
    Vec3 normal_;                   ///< of the mean surface, towards the side that the photon is on
    float near_index_, far_index_;  ///< of that side, and of the other
    float reflectivity_, transmittance_, efficiency_, real_index_, imaginary_index_;
    ReflectionMix mix_;
};

}  // namespace lucerna
