// A clear thin film between two dielectrics: Geant4's coated surface.
#pragma once

#include "optics/fresnel.hpp"
#include "optics/reflection.hpp"
#include "optics/thin_film.hpp"

namespace lucerna {

LUCERNA_HD float coating_reflectance(const SurfaceRecord& surface, float film_index, const Incidence& in,
                                     float near_index, float far_index, float wavelength) {
    const PlaneWave wave(near_index, in.cosine, wavelength);
    const Film film{{film_index, 0}, surface.thickness_nm};
    if (!surface.tunnels && wave.normal_index(film.index).re <= 0) return 1;
    const auto films = [&](std::uint32_t) { return film; };
    return solve_films(wave, films, 1, {far_index, 0}).mixed(square(in.e_s)).reflected;
}

/// The film decides only whether light reflects. As in Geant4, the new polarisation is the bare interface's.
LUCERNA_HD Flag interact_at_coating(const SurfaceRecord& surface, float film_index, Coating chances, Vec3 normal,
                                    float near_index, float far_index, Light& light, Random& random) {
    if (far_index == 0) return Flag::surface_absorb;
    Light going = light;
    bool beyond = false;
    for (int met = 0; met < kMaxFacets; ++met) {
        const Vec3 facet = sample_facet(surface, going.direction, normal, random);
        const Incidence in = resolve_incidence(going, facet);
        const float from = beyond ? far_index : near_index, to = beyond ? near_index : far_index;
        const bool reflects =
            random.uniform() < coating_reflectance(surface, film_index, in, from, to, going.wavelength);
        const Fresnel bare = sample_fresnel(in, from, to, reflects ? -1.0f : 2.0f);
        if (bare.refracted && chances.efficiency > 0) return chances.stop(random);

        going.direction = normalize(going.direction + bare.kick * facet);
        const Vec3 as_mirror = -mirrored(going.polarisation, facet);
        going.polarisation =
            bare.total ? as_mirror : unit_or(bare.a_s * in.s + bare.a_p * cross(going.direction, in.s), as_mirror);
        if (bare.refracted) {
            beyond = !beyond;
            normal = -normal;
        }
        if (dot(going.direction, normal) < 0) continue;
        light = going;
        return beyond ? Flag::transmit : Flag::boundary_reflect;
    }
    return Flag::surface_absorb;
}

}  // namespace lucerna
