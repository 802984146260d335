// The Cerenkov and scintillation light of a particle's step, as Geant4 makes it.
#pragma once

#include "optics/tables.hpp"
#include "source/genstep.hpp"
#include "source/precise_start.hpp"
#include "source/primary.hpp"

namespace lucerna {

/// The first three rows of both kinds of genstep.
struct ParticleStep {
    Vec3 start;
    float time;
    Vec3 displacement;
    float length;  ///< of the path, which may curve
    std::int32_t pdg_code;
    float charge, weight;
    float speed;  ///< mm/ns: at the start for Cerenkov light, the mean for scintillation
};

struct CerenkovStep {
    ParticleStep step;
    float inverse_beta;
    float shortest, longest;  ///< nm
    float min_cos;            ///< not used
    float max_sin2;
    float start_yield, end_yield;  ///< only their ratio counts
    float end_speed;
};

struct ScintillationStep {
    ParticleStep step;
    std::uint32_t component;  ///< a label; Lucerna counts from 1, and Opticks from 0 or 1
    float unused[3];
    float decay_time;
    float rise_time;  ///< 0 in Opticks' files
    float spare[2];
};

LUCERNA_HD Primary photon_along(const ParticleStep& step, const GenstepSite& site, float fraction, float speed,
                                const Light& light, Flag flag) {
    const float flight = step.length > 0 ? fraction * step.length / speed : 0;
    return {advance({step.start, site.position_rest + fraction * site.displacement_rest}, fraction, step.displacement),
            flight, light, flag};
}

/// Frank and Tamm's spectrum is flat in energy, times the squared sine of the angle.
LUCERNA_HD_COLD Primary generate_cerenkov(const OpticsView& optics, const GenstepSite& site, const Genstep& genstep,
                                          Random random) {
    constexpr int kMaxTries = 10'000;  // just above threshold, the photon nearest to passing is kept
    const auto given = genstep.as<CerenkovStep>();
    const float lowest = float(kHc) / given.longest, highest = float(kHc) / given.shortest;
    float energy = highest, cos_theta = kInfinity;
    for (int tries = 0; tries < kMaxTries; ++tries) {
        const float tried = lowest + random.uniform() * (highest - lowest);
        const float cosine = given.inverse_beta / optics.medium(site.material, tried).index;
        const bool passes = random.uniform() * given.max_sin2 <= (1 - cosine) * (1 + cosine);
        if (passes || cosine < cos_theta) {
            energy = tried;
            cos_theta = cosine;
        }
        if (passes) break;
    }
    cos_theta = min(cos_theta, 1.0f);
    const float sin_theta = std::sqrt((1 - cos_theta) * (1 + cos_theta));
    const Vec3 axis = normalize(given.step.displacement), outward = random.transverse(axis);
    const Light light{cos_theta * axis + sin_theta * outward, cos_theta * outward - sin_theta * axis,
                      float(kHc) / energy};

    // The inverse of the integral of a yield that is linear along the step.
    const float most = max(given.start_yield, given.end_yield), u = random.uniform();
    const float a = most > 0 ? max(given.start_yield, 0.0f) / most : 1,
                b = most > 0 ? max(given.end_yield, 0.0f) / most : 1;
    const float fraction = u * (a + b) / (a + std::sqrt(a * a + u * (b * b - a * a)));
    const float speed = given.step.speed + fraction * (given.end_speed - given.step.speed) / 2;
    return photon_along(given.step, site, fraction, speed, light, Flag::cerenkov);
}

LUCERNA_HD_COLD Primary generate_scintillation(const OpticsView& optics, const GenstepSite& site,
                                               const Genstep& genstep, Random random) {
    const auto given = genstep.as<ScintillationStep>();
    Light light{random.isotropic()};
    light.polarisation = random.transverse(light.direction);
    light.wavelength = float(kHc) / sample_energy(optics.scintillation_spectrum(site.material, site.component), random);
    const float fraction = given.step.charge != 0 ? random.uniform() : 1;
    Primary photon = photon_along(given.step, site, fraction, given.step.speed, light, Flag::scintillation);
    photon.time += given.decay_time * random.exponential();
    // exp(-t / decay) (1 - exp(-t / rise)) is the density of a sum of two exponentials.
    if (given.rise_time > 0) {
        photon.time += given.rise_time * given.decay_time / (given.rise_time + given.decay_time) * random.exponential();
    }
    return photon;
}

}  // namespace lucerna
