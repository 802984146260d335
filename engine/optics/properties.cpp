#include "optics/properties.hpp"

#include <algorithm>

namespace lucerna {
namespace {

constexpr double kBoltzmann = 8.617333e-11;          // MeV/K
constexpr double kWaterCompressibility = 7.658e-14;  // mm^3/MeV
constexpr double kWaterTemperature = 283.15;         // K

/// c / (n + dn/dlnE) over the interval that ends at point `i`, or c / n where dispersion is anomalous or undefined.
double group_speed(const Property& index, std::size_t i, double n) {
    const double dispersion =
        (index.values[i] - index.values[i - 1]) / std::log(index.energies[i] / index.energies[i - 1]);
    return n > 0 ? kLightSpeed / (n + (std::isfinite(dispersion) ? max(dispersion, 0.0) : 0.0)) : kLightSpeed;
}

Property speed_from_index(const Property& index) {
    const std::vector<double>&energies = index.energies, &n = index.values;
    if (is_flat(index)) return {"GROUPVEL", {}, {n[0] > 0 ? kLightSpeed / n[0] : kLightSpeed}, index.origin};

    Property speed{"GROUPVEL", {energies[0]}, {group_speed(index, 1, n[0])}, index.origin};
    const std::size_t last = n.size() - 1;
    // Geant4 leaves out the middle of the last interval.
    for (std::size_t i = 1; i < last; ++i) {
        speed.energies.push_back(0.5 * (energies[i - 1] + energies[i]));
        speed.values.push_back(group_speed(index, i, 0.5 * (n[i - 1] + n[i])));
    }
    speed.energies.push_back(energies[last]);
    speed.values.push_back(group_speed(index, last, n[last]));
    return speed;
}

}  // namespace

double value_beside(const Property& property, double energy_ev, Side side) {
    const auto [first, end] = std::ranges::equal_range(property.energies, energy_ev);
    if (first != end) return property.values[(side == Side::below ? first : end - 1) - property.energies.begin()];
    if (first == property.energies.begin()) return property.values.front();
    if (first == property.energies.end()) return property.values.back();
    const std::size_t above = first - property.energies.begin();
    const double low = property.energies[above - 1];
    return std::lerp(property.values[above - 1], property.values[above], (energy_ev - low) / (*first - low));
}

bool is_flat(const Property& property) {
    return std::ranges::all_of(property.values, [&](double value) { return value == property.values.front(); });
}

std::optional<double> find_constant(const Properties& properties, std::string_view name) {
    const Property* property = find_property(properties, name);
    if (property == nullptr) return std::nullopt;
    return property->at(kNominalEnergy);
}

Property group_velocity(const Material& material) {
    const Property* index = find_property(material.properties, "RINDEX");
    const Property* given = find_property(material.properties, "GROUPVEL");
    if (given != nullptr && (index == nullptr || given > index) && std::ranges::min(given->values) > 0) return *given;
    return index != nullptr ? speed_from_index(*index) : Property{"GROUPVEL", {}, {kLightSpeed}, material.origin};
}

std::optional<Property> rayleigh_length(const Material& material) {
    if (const Property* given = find_property(material.properties, "RAYLEIGH")) return *given;
    const bool water = display_name(material.name) == "Water";
    const std::optional<double> compressibility =
        water ? kWaterCompressibility : find_constant(material.properties, "ISOTHERMAL_COMPRESSIBILITY");
    const Property* index = find_property(material.properties, "RINDEX");
    if (!compressibility || index == nullptr) return std::nullopt;

    // Einstein and Smoluchowski: 1/L = beta kT / (6 pi) * k^4 * ((n^2 - 1)(n^2 + 2) / 3)^2.
    const double fluctuation = find_constant(material.properties, "RS_SCALE_FACTOR").value_or(1) * *compressibility *
                               kBoltzmann * (water ? kWaterTemperature : material.temperature_k) / (6 * kPi);
    Property length{"RAYLEIGH", index->energies, {}, index->origin};
    if (index->is_constant()) {
        // With no energies to follow, steps of 2% from 1200 nm to 100 nm keep within 0.1% of the formula.
        for (int step = 0; step < 128; ++step) length.energies.push_back(std::pow(1.02, step));
    }
    for (std::size_t i = 0; i < length.energies.size(); ++i) {
        const double n2 = square(index->values[index->is_constant() ? 0 : i]);
        const double wavenumber = kTwoPi * length.energies[i] / (kHc * 1e-6);  // 1/mm
        const double rate = fluctuation * square(square(wavenumber)) * square((n2 - 1) * (n2 + 2) / 3);
        length.values.push_back(rate > 0 ? 1 / rate : std::numeric_limits<double>::max());
    }
    return length;
}

}  // namespace lucerna
