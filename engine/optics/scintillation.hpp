// How a material scintillates, from the property names of Geant4 11 or 10. Kernels find the spectra through
// OpticsView::scintillation_spectrum.
#pragma once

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
    double yield_per_mev = 0;
    std::string yield_property;   ///< the name that the yield came from; empty if there is none
    double resolution_scale = 1;  ///< the photon count's deviation, in units of Poisson's
    /// Component N is at N - 1. The shares sum to 1 unless all are 0.
    std::vector<ScintillationComponent> components;

    /// Whether a deposit of energy makes light.
    bool emits() const;
};

/// A particle with no yield of its own has the electron's: SCINTILLATIONYIELD, or failing that
/// ELECTRONSCINTILLATIONYIELD. A curve of light against kinetic energy gives its mean slope.
Scintillation scintillation_of(const Material& material, ParticleClass particle = ParticleClass::electron);

/// The N of a name that is `stem` followed by a component's number N, else 0.
std::size_t component_number(std::string_view name, std::string_view stem);

}  // namespace lucerna
