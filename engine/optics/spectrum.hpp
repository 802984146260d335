// Emission spectra, sampled as Geant4 samples them: the trapezoid integral is interpolated linearly, so the density is
// flat between the points of the table.
#pragma once

#include <span>
#include <vector>

#include "core/random.hpp"
#include "core/span.hpp"

namespace lucerna {

struct alignas(8) SpectrumPoint {
    float energy_ev;
    float fraction_below;  ///< 0 at the first point and 1 at the last
};

/// Two points or more; or none, for a spectrum that emits nothing and must not be sampled.
using Spectrum = Span<const SpectrumPoint>;

/// The spectrum of the given intensities per unit energy. Energies ascend; if there is only one, it is a line.
/// Negative intensities count as zero, and energies that are not positive are left out. Empty if no light remains.
std::vector<SpectrumPoint> integrate_spectrum(std::span<const double> energies_ev, std::span<const double> intensities);

/// Reads the table from one member of its points to the other. `x` is above the first point's and at most the last's.
template <float SpectrumPoint::* From, float SpectrumPoint::* To>
LUCERNA_HD float interpolate_spectrum(Spectrum spectrum, float x) {
    std::uint32_t low = 0, high = std::uint32_t(spectrum.size) - 1;
    while (high - low > 1) {
        const std::uint32_t middle = (low + high) / 2;
        if (spectrum[middle].*From < x) {
            low = middle;
        } else {
            high = middle;
        }
    }
    const SpectrumPoint a = spectrum[low], b = spectrum[high];
    return a.*To + (b.*To - a.*To) * ((x - a.*From) / (b.*From - a.*From));
}

/// The energy in eV below which `fraction` of the light lies; 0 < share <= 1.
LUCERNA_HD float energy_at_fraction(Spectrum spectrum, float fraction) {
    return interpolate_spectrum<&SpectrumPoint::fraction_below, &SpectrumPoint::energy_ev>(spectrum, fraction);
}

/// The fraction of the light that has at most the given energy.
LUCERNA_HD float fraction_below(Spectrum spectrum, float energy_ev) {
    if (energy_ev >= spectrum[spectrum.size - 1].energy_ev) return 1;
    if (energy_ev <= spectrum[0].energy_ev) return 0;
    return min(interpolate_spectrum<&SpectrumPoint::energy_ev, &SpectrumPoint::fraction_below>(spectrum, energy_ev),
               1.0f);
}

/// In eV, from one draw.
LUCERNA_HD float sample_energy(Spectrum spectrum, Random& random) {
    return energy_at_fraction(spectrum, random.uniform());
}

}  // namespace lucerna
