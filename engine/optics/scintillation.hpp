// How a material scintillates, from the property names of Geant4 11 or 10. Kernels find the spectra through
// OpticsView::scintillation_spectrum.
#pragma once

#include <optional>
#include <vector>

#include "gdml/detector.hpp"

namespace lucerna {

/// The classes of particle that Geant4 gives yields for. Any other, such as a muon, counts as an electron.
enum class ParticleClass { electron, proton, deuteron, triton, alpha, ion };

struct ScintillationComponent {
    Property spectrum;      ///< has no energies if the file skips this component's number
    double fraction = 0;    ///< of the photons; 0 if the spectrum holds no light
    double decay_time = 0;  ///< ns
    double rise_time = 0;   ///< ns; the pulse is exp(-t / decay) (1 - exp(-t / rise))
};

struct Scintillation {
    double yield_per_mev = 0;     ///< of a light curve, its slope beyond the last point
    Property light_curve;         ///< photons against kinetic energy in eV, if the yield is not constant
    std::string yield_property;   ///< the name that the yield came from; empty if there is none
    double resolution_scale = 1;  ///< the photon count's deviation, in units of Poisson's
    /// Component N is at N - 1. The shares sum to 1 unless all are 0.
    std::vector<ScintillationComponent> components;

    /// Whether a deposit of energy makes light.
    bool emits() const;
    /// The mean number of photons when a particle with this kinetic energy deposits some of it, both in MeV.
    double mean_photons(double kinetic_mev, double deposit_mev) const;
};

/// With a particle, as Geant4 does by particle type; one with no yield of its own has the electron's, or failing that
/// the plain one. Without, by SCINTILLATIONYIELD, or failing that the electron's.
Scintillation scintillation_of(const Material& material, std::optional<ParticleClass> particle = std::nullopt);

/// Whether it has a yield for any of those classes from `first` on.
bool has_particle_yields(const Material& material, ParticleClass first = ParticleClass::electron);

/// The N of a name that is `stem` followed by a component's number N, else 0.
std::size_t component_number(std::string_view name, std::string_view stem);

}  // namespace lucerna
