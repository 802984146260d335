#include "optics/scintillation.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <initializer_list>
#include <span>

#include "optics/properties.hpp"
#include "optics/spectrum.hpp"

namespace lucerna {
namespace {

constexpr std::array kParticleNames{"ELECTRON", "PROTON", "DEUTERON", "TRITON", "ALPHA", "ION"};

/// The first of these that the material has.
std::optional<double> first_constant(const Material& material, std::initializer_list<std::string> names) {
    for (const std::string& name : names) {
        if (const std::optional<double> value = find_constant(material.properties, name)) return max(*value, 0.0);
    }
    return std::nullopt;
}

bool has_yield(const Material& material, const std::string& prefix) {
    return find_property(material.properties, prefix + "SCINTILLATIONYIELD") != nullptr;
}

/// The prefix of the names that give this particle's yield.
std::string yield_prefix(const Material& material, std::optional<ParticleClass> particle) {
    if (particle && has_yield(material, kParticleNames[std::size_t(*particle)]))
        return kParticleNames[std::size_t(*particle)];
    return (particle || !has_yield(material, "")) && has_yield(material, "ELECTRON") ? "ELECTRON" : "";
}

/// A particle's yield that is flat or one number cannot be a light curve, and is taken as photons for each MeV.
void read_yield(const Property& yield, bool by_particle, Scintillation& result) {
    const bool is_light_curve = by_particle && !is_flat(yield) && yield.energies.back() > 0;
    if (is_light_curve) result.light_curve = yield;
    result.yield_per_mev =
        max(is_light_curve ? yield.values.back() / (1e-6 * yield.energies.back()) : yield.at(kNominalEnergy), 0.0);
    result.yield_property = yield.name;
}

/// Spectra by Geant4 11's names, or where there are none by Geant4 10's.
std::vector<ScintillationComponent> find_components(const Material& material) {
    std::vector<ScintillationComponent> components;
    for (const Property& property : material.properties) {
        const std::size_t number = component_number(property.name, "SCINTILLATIONCOMPONENT");
        if (number > components.size()) components.resize(number);
        if (number > 0) components[number - 1].spectrum = property;
    }
    if (!components.empty()) return components;
    for (const char* name : {"FASTCOMPONENT", "SLOWCOMPONENT"}) {
        if (const Property* spectrum = find_property(material.properties, name)) components.push_back({*spectrum});
    }
    return components;
}

/// The fraction of component `number`, before the fractions are scaled to sum to 1.
double weight_of(const Material& material, const std::string& prefix, std::size_t number) {
    const std::string stem = prefix + "SCINTILLATIONYIELD";
    const bool numbered = std::ranges::any_of(
        material.properties, [&](const Property& property) { return component_number(property.name, stem) > 0; });
    if (numbered) return first_constant(material, {stem + std::to_string(number)}).value_or(number == 1 ? 1 : 0);
    const double fast = min(first_constant(material, {"YIELDRATIO", "GammaYIELDRATIO"}).value_or(1), 1.0);
    return number == 1 ? fast : number == 2 ? 1 - fast : 0;
}

void read_times(const Material& material, const std::string& prefix, std::size_t number,
                ScintillationComponent& component) {
    const std::string n = std::to_string(number);
    const bool slow = number == 2 || component.spectrum.name == "SLOWCOMPONENT";
    const std::string old = number > 2 ? "" : slow ? "SLOW" : "FAST";
    const std::string decay = "SCINTILLATIONTIMECONSTANT" + n, old_decay = old + "TIMECONSTANT";
    component.decay_time =
        first_constant(material, {prefix + decay, decay, "ELECTRON" + decay, old_decay, "Gamma" + old_decay})
            .value_or(0);
    component.rise_time =
        first_constant(material, {"SCINTILLATIONRISETIME" + n, old + "SCINTILLATIONRISETIME"}).value_or(0);
}

}  // namespace

std::size_t component_number(std::string_view name, std::string_view stem) {
    if (!name.starts_with(stem)) return 0;
    std::uint8_t number = 0;
    const char* end = name.data() + name.size();
    const auto [stop, error] = std::from_chars(name.data() + stem.size(), end, number);
    return error == std::errc() && stop == end ? number : 0;
}

bool Scintillation::emits() const {
    return yield_per_mev > 0 && std::ranges::any_of(components, [](const auto& part) { return part.fraction > 0; });
}

double Scintillation::mean_photons(double kinetic_mev, double deposit_mev) const {
    if (light_curve.is_constant() || 1e6 * kinetic_mev > light_curve.energies.back())
        return yield_per_mev * deposit_mev;
    return max(light_curve.at(1e6 * kinetic_mev) - light_curve.at(1e6 * (kinetic_mev - deposit_mev)), 0.0);
}

bool has_particle_yields(const Material& material, ParticleClass first) {
    return std::ranges::any_of(std::span(kParticleNames).subspan(std::size_t(first)),
                               [&](const char* prefix) { return has_yield(material, prefix); });
}

Scintillation scintillation_of(const Material& material, std::optional<ParticleClass> particle) {
    Scintillation result;
    const std::string prefix = yield_prefix(material, particle);
    if (const Property* yield = find_property(material.properties, prefix + "SCINTILLATIONYIELD"))
        read_yield(*yield, !prefix.empty(), result);
    result.resolution_scale = first_constant(material, {"RESOLUTIONSCALE"}).value_or(1);
    result.components = find_components(material);

    double total = 0;
    for (std::size_t i = 0; i < result.components.size(); ++i) {
        ScintillationComponent& component = result.components[i];
        read_times(material, prefix, i + 1, component);
        if (integrate_spectrum(component.spectrum.energies, component.spectrum.values).empty()) continue;
        component.fraction = result.components.size() == 1 ? 1 : weight_of(material, prefix, i + 1);
        total += component.fraction;
    }
    if (total > 0) {
        for (ScintillationComponent& component : result.components) component.fraction /= total;
    }
    return result;
}

}  // namespace lucerna
