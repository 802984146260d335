#include "optics/spectrum.hpp"

#include <algorithm>

namespace lucerna {

std::vector<SpectrumPoint> integrate_spectrum(std::span<const double> energies_ev,
                                              std::span<const double> intensities) {
    const std::size_t first = std::ranges::upper_bound(energies_ev, 0.0) - energies_ev.begin();
    energies_ev = energies_ev.subspan(first);
    intensities = intensities.subspan(first, energies_ev.size());
    const double peak = energies_ev.empty() ? 0 : std::ranges::max(intensities);
    if (!(peak > 0)) return {};
    if (energies_ev.front() == energies_ev.back()) return {{float(energies_ev[0]), 0}, {float(energies_ev[0]), 1}};

    std::vector<double> integral{0};
    for (std::size_t i = 1; i < energies_ev.size(); ++i) {
        const double height = max(intensities[i - 1], 0.0) / peak + max(intensities[i], 0.0) / peak;
        integral.push_back(integral.back() + height * (energies_ev[i] - energies_ev[i - 1]));
    }
    if (!(integral.back() > 0)) return {};

    std::vector<SpectrumPoint> points(integral.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
        points[i] = {float(energies_ev[i]), float(integral[i] / integral.back())};
    }
    return points;
}

}  // namespace lucerna
