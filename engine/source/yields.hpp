// From a particle's step to its gensteps: how much light it makes, and of which kinds.
#pragma once

#include <array>
#include <optional>
#include <random>

#include "gdml/detector.hpp"
#include "optics/scintillation.hpp"
#include "source/event_input.hpp"

namespace lucerna {

/// A straight step in one material.
struct ChargedStep {
    DVec3 start, end;
    double start_time, end_time;
    double energy_mev;  ///< deposited
    double beta, charge;
    std::int32_t pdg_code = 0;
    std::uint32_t material = 0;
    double cerenkov_scale = 1, scintillation_scale = 1;
    /// In place of the yields: the photons of both kinds together, or of each.
    std::optional<std::uint64_t> photons, cerenkov_photons, scintillation_photons;
};

struct CerenkovBand {
    double photons_per_mm = 0;  ///< for unit charge
    double lowest_ev = 0, highest_ev = 0;
    double largest_index = 0;
};

/// Frank and Tamm's yield over the energies of a RINDEX table, and the energies at which there is light.
CerenkovBand cerenkov_band(const Property& index, double beta);

/// Draws the numbers of photons. Its draws are apart from the photons' own.
using CountRandom = std::mt19937_64;
CountRandom count_random(std::uint64_t seed, std::uint32_t event);

class Yields {
public:
    /// The detector must outlive it.
    Yields(const Detector& detector, bool rise_times);

    double mean_cerenkov(const ChargedStep& step) const;
    double mean_scintillation(const ChargedStep& step) const;
    /// Whether its material has the properties for the photons that the step says it made.
    bool can_make_given_photons(const ChargedStep& step) const;

    /// Throws InputError if the light is more than an event can hold.
    void add_gensteps(const ChargedStep& step, CountRandom& random, EventInput& input) const;

    /// Such as "Cerenkov threshold beta 0.735 (114.6 MeV/c)"; empty if there is none.
    std::string describe_cerenkov(std::uint32_t material, double mass_mev = 0) const;
    /// Such as "scintillation 10000 photons/MeV (SCINTILLATIONYIELD), 80% in 4.5 ns, 20% in 24 ns".
    std::string describe_scintillation(std::uint32_t material, std::int32_t pdg_code) const;
    CerenkovBand band(std::uint32_t material, double beta) const;

private:
    const Scintillation& scintillation(std::uint32_t material, std::int32_t pdg_code) const;
    bool has_spectrum(const ChargedStep& step) const;
    void add_cerenkov(const ChargedStep& step, std::uint64_t count, EventInput& input) const;
    void add_scintillation(const ChargedStep& step, std::uint64_t count, CountRandom& random, EventInput& input) const;

    std::vector<const Property*> indices_;
    std::vector<std::array<Scintillation, 6>> scintillations_;  ///< by material and ParticleClass
    bool rise_times_;
};

}  // namespace lucerna
