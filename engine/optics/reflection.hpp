// Kinds of reflection, and the facets of a ground surface. Normals are of unit length and face the photon.
#pragma once

#include "core/random.hpp"
#include "optics/light.hpp"
#include "optics/tables.hpp"

namespace lucerna {

/// `v` as a unit vector, or `fallback` where it is too short to have a direction.
LUCERNA_HD Vec3 unit_or(Vec3 v, Vec3 fallback) { return dot(v, v) > 1e-20f ? normalize(v) : fallback; }

/// The image of `v` in a plane. A mirror gives a direction its image, and a polarisation the opposite of its image.
LUCERNA_HD Vec3 mirrored(Vec3 v, Vec3 normal) { return v - 2.0f * dot(v, normal) * normal; }

/// Gives light a new direction, and the polarisation that it would have if a mirror had turned it so.
LUCERNA_HD void turn_as_by_mirror(Light& light, Vec3 direction, Vec3 normal) {
    light.polarisation = -normalize(mirrored(light.polarisation, unit_or(direction - light.direction, normal)));
    light.direction = direction;
}

/// The axes in which measured surfaces give their directions.
struct IncidenceFrame {
    Vec3 across, onward;  ///< both in the surface: at right angles to the plane of incidence, and within it
    float degrees;        ///< of incidence

    LUCERNA_HD IncidenceFrame(Vec3 direction, Vec3 normal)
        : across(unit_or(cross(normal, direction + normal), perpendicular(normal))),
          onward(cross(across, normal)),
          degrees(min(std::atan2(std::fabs(dot(direction, onward)), -dot(direction, normal)) * float(360 / kTwoPi),
                      90.0f)) {}
};

LUCERNA_HD Vec3 sample_lambertian(Vec3 normal, Random& random) {
    const float cosine2 = random.uniform();
    return std::sqrt(cosine2) * normal + std::sqrt(1.0f - cosine2) * random.transverse(normal);
}

enum class Reflection { spike, lobe, backscatter, lambertian };

/// The probabilities of the unified model's reflections; the rest is Lambertian.
struct ReflectionMix {
    float spike = 0, lobe = 0, backscatter = 0;

    LUCERNA_HD Reflection choose(float u) const {
        if (u < spike) return Reflection::spike;
        if (u < spike + lobe) return Reflection::lobe;
        return u < spike + lobe + backscatter ? Reflection::backscatter : Reflection::lambertian;
    }
};

/// Each kind is a mirror: the mean surface, the facet, or the plane that would turn the photon the way it goes.
LUCERNA_HD void reflect(Reflection kind, Vec3 normal, Vec3 facet, Light& light, Random& random) {
    Vec3 mirror = kind == Reflection::spike ? normal : kind == Reflection::lobe ? facet : light.direction;
    if (kind == Reflection::lambertian) {
        const Vec3 direction = sample_lambertian(normal, random);
        mirror = unit_or(direction - light.direction, normal);
        light.direction = direction;
    } else {
        light.direction = normalize(mirrored(light.direction, mirror));
    }
    light.polarisation =
        kind == Reflection::backscatter ? -light.polarisation : -normalize(mirrored(light.polarisation, mirror));
}

/// A photon that meets more facets than this in one visit is trapped, and counts as absorbed.
inline constexpr int kMaxFacets = 4096;

/// The normal of a facet that faces `direction`. As in Geant4, facets are not weighted by the area that they present.
LUCERNA_HD Vec3 sample_facet(const SurfaceRecord& surface, Vec3 direction, Vec3 normal, Random& random) {
    if (surface.facets == SurfaceRecord::Facets::none) return normal;
    // Even at grazing incidence about a third of the tries succeed.
    constexpr int kMaxTries = 64;
    for (int tries = 0; tries < kMaxTries; ++tries) {
        const float u = random.uniform(), v = random.uniform();
        float along = 0, across = 0;
        if (surface.facets == SurfaceRecord::Facets::unified) {
            // The tilt's density is a Gaussian times min(sin(tilt), 4 sigma). A Gaussian times the tilt lies just
            // above.
            const float tilt = surface.spread * std::sqrt(-2.0f * std::log1p(-u * surface.upright_fraction));
            const Vec2 angle = unit_circle(tilt * float(1 / kTwoPi));
            if (v * tilt > min(angle.y, 4.0f * surface.spread)) continue;
            along = angle.x;
            across = angle.y;
        } else {
            // The normal plus a point in a ball.
            const float radius = surface.spread * std::cbrt(u);
            along = 1.0f + radius * (1.0f - 2.0f * v);
            across = radius * 2.0f * std::sqrt(v * (1.0f - v));
        }
        const Vec3 facet = along * normal + across * random.transverse(normal);
        if (dot(direction, facet) < 0) return unit_or(facet, normal);
    }
    return normal;
}

}  // namespace lucerna
