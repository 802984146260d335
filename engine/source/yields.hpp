// From a particle's step to its gensteps: how much light it makes, and of which kinds.
#pragma once

#include <array>
#include <optional>
#include <random>

#include "gdml/detector.hpp"
#include "optics/optics.hpp"
#include "optics/scintillation.hpp"
#include "source/cerenkov_yield.hpp"
#include "source/event_input.hpp"

namespace lucerna {

/// Draws the numbers of photons. Its draws are apart from the photons' own.
using CountRandom = std::mt19937_64;
CountRandom count_random(std::uint64_t seed, std::uint32_t event);

class Yields {
public:
    /// The detector must outlive it.
    Yields(const Detector& detector, const OpticsOptions& options);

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
    /// A note on which of Geant4's two modes is taken; empty if they are the same in this detector.
    std::string describe_mode() const;
    CerenkovBand band(std::uint32_t material, double beta) const;
    bool scintillates(const ChargedStep& step) const { return scintillation(step.material, step.pdg_code).emits(); }
    bool depends_on_particle(std::uint32_t material) const { return depends_on_particle_[material]; }

private:
    const Scintillation& scintillation(std::uint32_t material, std::int32_t pdg_code) const;
    bool has_spectrum(const ChargedStep& step) const;
    std::vector<CerenkovPart> parts_of(const ChargedStep& step) const;
    void add_scintillation(const ChargedStep& step, std::uint64_t count, CountRandom& random, EventInput& input) const;

    std::vector<const Property*> indices_;
    std::vector<std::array<Scintillation, 6>> scintillations_;  ///< by material and ParticleClass
    std::vector<bool> depends_on_particle_;                     ///< by material
    bool rise_times_, has_two_modes_ = false, by_particle_ = false;
};

}  // namespace lucerna
