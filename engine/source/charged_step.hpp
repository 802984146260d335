#pragma once

#include <cstdint>
#include <optional>

#include "core/math.hpp"

namespace lucerna {

/// A particle's step in one material. Its light starts along the straight line between its ends.
struct ChargedStep {
    DVec3 start, end;
    double start_time, end_time;
    double energy_mev;  ///< deposited
    double beta;        ///< the mean of the speeds at its ends
    double charge;
    std::int32_t pdg_code = 0;
    std::uint32_t material = 0;
    double cerenkov_scale = 1, scintillation_scale = 1;
    /// In place of the yields: the photons of both kinds together, or of each.
    std::optional<std::uint64_t> photons, cerenkov_photons, scintillation_photons;

    double beta_drop = 0;               ///< from its start to its end
    std::optional<double> true_path;    ///< mm; multiple scattering makes it longer than the chord
    std::optional<double> kinetic_mev;  ///< at its start
    std::uint32_t track = 0;

    double start_beta() const { return min(beta + beta_drop / 2, 1.0); }
    double end_beta() const { return max(beta - beta_drop / 2, 0.0); }
    double path() const { return start == end ? 0 : max(true_path.value_or(0), length(end - start)); }
    void set_speeds(double at_start, double at_end) {
        beta = (at_start + at_end) / 2;
        beta_drop = at_start - at_end;
    }
};

/// Kinetic energy over mass, and back.
inline double kinetic_per_mass(double beta) { return 1 / std::sqrt(max((1 - beta) * (1 + beta), 1e-16)) - 1; }
inline double beta_at(double kinetic_per_mass) {
    return std::sqrt(kinetic_per_mass * (kinetic_per_mass + 2)) / (kinetic_per_mass + 1);
}

/// For a step that gives only its mean speed. Geant4 advances the clock by the chord at the speed of the start, so
/// where the times agree with a particle that slows, they give the speeds at both ends. Where they show a longer
/// flight than the chord takes, they give the true path.
void infer_from_times(ChargedStep& step);

/// The mass in MeV that would lose its deposit in slowing as it does; absent if it hardly slows.
std::optional<double> implied_mass(const ChargedStep& step);

}  // namespace lucerna
