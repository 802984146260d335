// What happens to a photon inside a material: absorption, scattering and re-emission.
#pragma once

#include "core/random.hpp"
#include "optics/light.hpp"
#include "optics/tables.hpp"

namespace lucerna {

/// A uniform angle round an axis and a fair sign, from one draw.
struct Azimuth {
    Vec3 radial;
    float sign;
};

LUCERNA_HD Azimuth sample_azimuth(Vec3 axis, Random& random) {
    const float turns = 2.0f * random.uniform();
    const Vec2 angle = rough_unit_circle(turns);
    const Vec3 first = perpendicular(axis);
    return {angle.x * first + angle.y * cross(axis, first), turns < 1.0f ? 1.0f : -1.0f};
}

/// A dipole along the polarisation radiates as 1 - mu^2 in the cosine mu from it. The integral is a cubic, whose root
/// is 2 sin(asin(2u - 1) / 3). The new polarisation is the old one's transverse part, with a random sign.
LUCERNA_HD void scatter_rayleigh(Light& light, Random& random) {
    const float mu = 2.0f * unit_circle(std::asin(2.0f * random.uniform() - 1.0f) * float(1 / (3 * kTwoPi))).y;
    const float sine = std::sqrt(max(0.0f, 1.0f - mu * mu));
    const Vec3 dipole = light.polarisation;
    const Azimuth azimuth = sample_azimuth(dipole, random);
    light.direction = normalize(mu * dipole + sine * azimuth.radial);
    light.polarisation = azimuth.sign * normalize(sine * dipole - mu * azimuth.radial);
}

/// Two Henyey-Greenstein lobes, of which the backward one is turned round. The polarisation goes as in Rayleigh.
LUCERNA_HD void scatter_mie(const MaterialRecord& material, Light& light, Random& random) {
    const bool forward = random.uniform() <= material.mie_forward_fraction;
    const float g = forward ? material.mie_forward_g : material.mie_backward_g, u = random.uniform();
    // 1 - cos, which keeps its precision in a narrow lobe.
    const float versine =
        min(2.0f * (1.0f - u) * (1.0f + g * u) * square((1.0f - g) / (1.0f - g + 2.0f * g * u)), 2.0f);
    const Azimuth azimuth = sample_azimuth(light.direction, random);
    light.direction = normalize((forward ? 1.0f - versine : versine - 1.0f) * light.direction +
                                std::sqrt(versine * (2.0f - versine)) * azimuth.radial);
    Vec3 side = cross(light.polarisation, light.direction);
    if (dot(side, side) < 1e-12f) side = perpendicular(light.direction);
    light.polarisation = azimuth.sign * normalize(cross(light.direction, side));
}

/// As Geant4 draws it: Poisson by inversion from `u`, or Gaussian above a mean of 16.
LUCERNA_HD std::uint32_t poisson_count(float mean, float u, Random& random) {
    if (mean > 16) return std::uint32_t(clamp(mean + std::sqrt(mean) * random.gaussian() + 0.5f, 0.0f, 2e9f));
    std::uint32_t count = 0;
    float term = std::exp(-mean);
    // What is left of `u` need not reach 0 in float, but the terms do.
    u -= term;
    while (u > 0 && term > 1e-9f) {
        term *= mean / float(++count);
        u -= term;
    }
    return count;
}

/// Sends out light of this energy, in any direction.
LUCERNA_HD void emit_again(float energy_ev, Light& light, Random& random) {
    light.wavelength = float(kHc) / energy_ev;
    light.direction = random.isotropic();
    light.polarisation = random.transverse(light.direction);
}

/// One photon of those that a shifter emits, from the part of its spectrum below the energy absorbed. If that part
/// is dark, Geant4 takes the table's first energy. Returns the delay.
LUCERNA_HD float emit_shifted(const OpticsView& optics, const Shifter& shifter, float absorbed_ev, Light& light,
                              Random& random) {
    const Spectrum spectrum = optics.spectrum(shifter.spectrum);
    const float fraction = fraction_below(spectrum, absorbed_ev) * random.uniform();
    const float energy =
        fraction > 0 ? min(energy_at_fraction(spectrum, fraction), absorbed_ev) : spectrum[0].energy_ev;
    const float delay = optics.exponential_wls_delay ? shifter.delay * random.exponential() : shifter.delay;
    emit_again(energy, light, random);
    return delay;
}

/// What goes with Flag::reemit or Flag::scatter.
struct BulkOutcome {
    float delay = 0;                   ///< ns
    std::uint32_t others = 0;          ///< photons besides this one, which the caller makes with emit_shifted()
    const Shifter* shifter = nullptr;  ///< null for light that was absorbed and emitted by REEMISSIONPROB
    bool by_mie = false;
};

/// For a material with more than absorption and Rayleigh. Leaves a Rayleigh scattering to the caller, as Flag::none.
template <bool Extended>
LUCERNA_HD Flag interact_in_full_bulk(const OpticsView& optics, const MaterialRecord& material, const Segment& segment,
                                      float choice, Light& light, BulkOutcome& outcome, Random& random) {
    namespace column = material_column;
    const float old_energy = light.energy_ev(), offset = old_energy - segment.anchor;
    const Lines extra = optics.curves.extras[segment.extra];
    const float absorption = rate_of(segment.lines.at(column::absorption, offset));
    const float to_rayleigh = absorption + rate_of(segment.lines.at(column::rayleigh, offset));
    const float to_mie = to_rayleigh + rate_of(extra.at(column::mie, offset));
    const float to_wls = to_mie + rate_of(extra.at(column::wls, offset));
    choice *= to_wls + rate_of(extra.at(column::wls2, offset));

    if (choice <= absorption) {
        if (random.uniform() >= extra.at(column::reemission, offset)) return Flag::bulk_absorb;
        emit_again(sample_energy(optics.spectrum(material.reemission), random), light, random);
        return Flag::reemit;
    }
    if (choice <= to_rayleigh) return Flag::none;
    if (choice <= to_mie) {
        scatter_mie(material, light, random);
        outcome.by_mie = true;
        return Flag::scatter;
    }
    const Shifter& shifter = material.shifters[choice <= to_wls ? 0 : 1];
    const float u = random.uniform();
    if (shifter.spectrum.count == 0 || old_energy < optics.spectrum(shifter.spectrum)[0].energy_ev)
        return Flag::bulk_absorb;
    const std::uint32_t count = Extended && shifter.is_poisson() ? poisson_count(shifter.mean, u, random) : 1;
    if (count == 0) return Flag::bulk_absorb;
    outcome = {emit_shifted(optics, shifter, old_energy, light, random), count - 1, &shifter};
    return Flag::reemit;
}

/// How far a photon flies before the bulk acts on it, from a uniform draw.
LUCERNA_HD float free_path(const Medium& medium, float u) {
    return medium.attenuation > 0 ? -std::log(u) / medium.attenuation : kInfinity;
}

/// Ends a flight of one free_path(). Returns bulk_absorb, scatter or reemit;
/// after the last, the wavelength has changed and `medium` is stale. Without `FullPhysics`, only absorption and
/// Rayleigh scattering are compiled, in at most three draws, and without `Extended` a shifter emits one photon (see
/// Optics::physics_needed).
template <bool FullPhysics, bool Extended = FullPhysics>
LUCERNA_HD Flag interact_in_bulk(const OpticsView& optics, std::uint32_t material, const Medium& medium, Light& light,
                                 BulkOutcome& outcome, Random& random) {
    const float choice = random.uniform();
    Flag flag = choice * medium.attenuation <= medium.absorption ? Flag::bulk_absorb : Flag::none;
    if constexpr (FullPhysics) {
        const Segment& segment = optics.curves.find(optics.material_grids[material], light.energy_ev());
        if (segment.extra != kNone) {
            flag = interact_in_full_bulk<Extended>(optics, optics.materials[material], segment, choice, light, outcome,
                                                   random);
        }
    }
    if (flag != Flag::none) return flag;
    scatter_rayleigh(light, random);
    return Flag::scatter;
}

}  // namespace lucerna
