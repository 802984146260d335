// Fresnel's equations for linearly polarised light, in Geant4's conventions. Normals face the photon.
#pragma once

#include "optics/light.hpp"

namespace lucerna {

/// Light resolved about the plane of incidence.
struct Incidence {
    Vec3 s;          ///< unit(direction x normal); at normal incidence, the polarisation
    float cosine;    ///< of the angle of incidence; never 0
    float e_s, e_p;  ///< amplitudes. As in Geant4, e_p has lost its sign
};

LUCERNA_HD Incidence resolve_incidence(const Light& light, Vec3 normal) {
    // Geant4 calls incidence normal when the cosine is within 1e-9 of 1.
    constexpr float kNormalSine2 = 2e-9f;
    // Near normal incidence the sum is small and exact, so that the product stays transverse.
    const Vec3 across = cross(light.direction, light.direction + normal);
    const float sine2 = dot(across, across);
    const Vec3 s = sine2 > kNormalSine2 ? inverse_sqrt(sine2) * across : light.polarisation;
    const float e_s = dot(light.polarisation, s);
    return {s, clamp(-dot(light.direction, normal), 1e-9f, 1.0f), e_s, length(light.polarisation - e_s * s)};
}

/// The way that one photon takes at an interface between dielectrics.
struct Fresnel {
    bool total;  ///< reflected beyond the critical angle: mirrored, with no phase shift and no use for the amplitudes
    bool refracted;  ///< otherwise reflected
    float kick;      ///< the new direction is along direction + kick * normal
    float a_s, a_p;  ///< outgoing amplitudes along s and (new direction x s), up to a positive factor
};

/// `u` is a uniform draw. A far index of 0 makes a mirror.
LUCERNA_HD Fresnel sample_fresnel(const Incidence& in, float near_index, float far_index, float u) {
    // Working from the difference leaves equal indices with no critical angle, however the division rounds.
    const float excess = (far_index - near_index) / near_index, ratio = 1.0f + excess;
    const float q2 = excess * (2.0f + excess) + square(in.cosine);
    const float q = std::sqrt(max(q2, 0.0f));  // ratio * cos(angle of refraction)
    const float p = square(ratio) * in.cosine;
    const float t_s = in.e_s / (in.cosine + q), t_p = in.e_p / (p + q);
    const float r_s = (in.cosine - q) * t_s, r_p = (p - q) * t_p;
    const bool total = q2 <= 0 || far_index == 0;
    if (total || u < square(r_s) + square(r_p)) return {total, false, 2.0f * in.cosine, r_s, r_p};
    return {false, true, in.cosine - q, t_s, ratio * t_p};
}

/// The reflectances of an absorbing medium for S (x) and P (y) light. Its index is relative to the near side's.
LUCERNA_HD Vec2 complex_reflectance(float cosine, float real, float imaginary) {
    const Vec2 permittivity{(real - imaginary) * (real + imaginary), 2.0f * real * imaginary};
    // q = sqrt(permittivity - sin^2), by the route that does not cancel.
    const float x = permittivity.x - (1.0f - cosine) * (1.0f + cosine);
    const float larger = std::sqrt(0.5f * (std::sqrt(square(x) + square(permittivity.y)) + std::fabs(x)));
    const float smaller = permittivity.y / max(2.0f * larger, 1e-15f);
    const Vec2 q = x >= 0 ? Vec2{larger, smaller} : Vec2{smaller, larger};
    const Vec2 p{permittivity.x * cosine, permittivity.y * cosine};
    return {(square(cosine - q.x) + square(q.y)) / (square(cosine + q.x) + square(q.y)),
            (square(p.x - q.x) + square(p.y - q.y)) / max(square(p.x + q.x) + square(p.y + q.y), 1e-30f)};
}

}  // namespace lucerna
