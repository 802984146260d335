#include "gdml/detector.hpp"

#include <algorithm>
#include <ranges>

namespace lucerna {

double Property::at(double energy_ev) const {
    if (is_constant() || energy_ev <= energies.front()) return values.front();
    if (energy_ev >= energies.back()) return values.back();
    const std::size_t above = std::ranges::lower_bound(energies, energy_ev) - energies.begin();
    const double fraction = (energy_ev - energies[above - 1]) / (energies[above] - energies[above - 1]);
    return values[above - 1] + fraction * (values[above] - values[above - 1]);
}

const Property* find_property(const Properties& properties, std::string_view name) {
    for (const Property& property : std::views::reverse(properties)) {
        if (property.name == name) return &property;
    }
    return nullptr;
}

bool is_clear(const Detector& detector, std::uint32_t volume) {
    const std::uint32_t material = detector.volumes[volume].material;
    return material < detector.materials.size() &&
           find_property(detector.materials[material].properties, "RINDEX") != nullptr;
}

std::uint32_t first_cell_of(const Detector& detector, std::uint32_t placement) {
    const std::uint32_t first = placement == kNone ? kNone : detector.placements[placement].first_cell;
    return first == kNone ? placement : first;
}

std::vector<std::uint32_t> cells_of(const Detector& detector, std::uint32_t first) {
    const auto found = detector.cells.find(first);
    return found != detector.cells.end() ? found->second : std::vector{first};
}

std::string_view display_name(std::string_view name) { return name.substr(0, name.find("0x")); }

}  // namespace lucerna
