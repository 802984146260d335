#include "optics/overrides.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/words.hpp"
#include "gdml/surface_words.hpp"
#include "optics/attach_surface.hpp"
#include "optics/properties.hpp"
#include "optics/property_names.hpp"

namespace lucerna {
namespace {

using Names = std::vector<std::string>;

bool on_surface(const Override& change) { return change.target == Override::Target::surface; }
const char* kind_of(const Override& change) { return on_surface(change) ? "surface" : "material"; }

[[noreturn]] void refuse(const Override& change, const std::string& reason) {
    throw InputError("{}{}cannot {} {} of {} '{}': {}", change.origin, change.origin.empty() ? "" : ": ",
                     change.action == Override::Action::set ? "set" : "scale", change.property, kind_of(change),
                     change.name, reason);
}

template <class Owner>
std::vector<Owner*> matching(std::vector<Owner>& all, const Override& change) {
    std::vector<Owner*> found;
    Names names;
    for (Owner& owner : all) {
        names.emplace_back(display_name(owner.name));
        if (owner.name == change.name || matches_glob(change.name, names.back())) found.push_back(&owner);
    }
    if (found.empty()) {
        refuse(change, fmt::format("no {} has that name{}; {}", kind_of(change),
                                   on_surface(change) ? ", and a new one needs the key skin or border" : "",
                                   suggest(change.name, names)));
    }
    return found;
}

/// The same light, with values per unit energy. A spectrum is flat between its points, so they must be close.
Override per_unit_energy(Override change) {
    const std::vector<double> wavelengths = std::exchange(change.wavelengths, {}),
                              values = std::exchange(change.values, {});
    const std::size_t cuts = max<std::size_t>(1024 / wavelengths.size(), 4);
    for (std::size_t point = 0; point <= cuts * (wavelengths.size() - 1); ++point) {
        const std::size_t below = point / cuts, above = min(below + 1, wavelengths.size() - 1);
        const double along = double(point % cuts) / double(cuts);
        const double wavelength = std::lerp(wavelengths[below], wavelengths[above], along);
        change.energies.push_back(kHc / wavelength);
        change.values.push_back(std::lerp(values[below], values[above], along) * square(wavelength) / kHc);
    }
    return change;
}

/// The numbers of an override, checked and in order of energy.
Property numbers_of(const Override& change) {
    if (!change.wavelengths.empty()) return numbers_of(per_unit_energy(change));
    const std::vector<double>&energies = change.energies, &values = change.values;
    if (!change.word.empty()) refuse(change, fmt::format("it takes numbers, not '{}'", change.word));
    if (values.size() != max<std::size_t>(energies.size(), 1)) {
        refuse(change, fmt::format("there are {} energies and {} values; give one value, or one for each energy",
                                   energies.size(), values.size()));
    }
    if (!std::ranges::all_of(values, [](double x) { return std::isfinite(x) && x >= 0; }) &&
        !(change.property.starts_with("MIEHG_") && std::abs(values[0]) <= 1)) {
        refuse(change, "values must be finite and not negative");
    }
    if (!std::ranges::all_of(energies, [](double x) { return std::isfinite(x) && x > 0; })) {
        refuse(change, "energies must be finite and positive");
    }
    if (energies.empty()) return {change.property, {}, values, change.origin};

    std::vector<std::size_t> order(energies.size());
    std::iota(order.begin(), order.end(), 0);
    // A table by wavelength descends, and the two sides of a step in it must change places too.
    if (energies.front() > energies.back()) std::ranges::reverse(order);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return energies[i]; });
    Property property{change.property, {}, {}, change.origin};
    for (const std::size_t i : order) {
        property.energies.push_back(energies[i]);
        property.values.push_back(values[i]);
    }
    return property;
}

/// Exact at the energies of both tables, steps included, and linear between them.
Property product(const Property& base, const Property& factor) {
    if (factor.is_constant()) {
        Property scaled{factor.name, base.energies, base.values, factor.origin};
        for (double& value : scaled.values) value *= factor.values[0];
        return scaled;
    }
    std::vector<double> energies;
    std::ranges::merge(base.energies, factor.energies, std::back_inserter(energies));
    energies.erase(std::unique(energies.begin(), energies.end()), energies.end());
    Property scaled{factor.name, {}, {}, factor.origin};
    for (const double energy : energies) {
        for (const Side side : {Side::below, Side::above}) {
            const double value = value_beside(base, energy, side) * value_beside(factor, energy, side);
            if (side == Side::above && value == scaled.values.back()) continue;
            scaled.energies.push_back(energy);
            scaled.values.push_back(value);
        }
    }
    return scaled;
}

/// A misspelt name would be added and never read.
void check_is_used(const Override& change) {
    const PropertyOwner owner = on_surface(change) ? PropertyOwner::surface : PropertyOwner::material;
    if (is_used_property(owner, change.property)) return;
    if (is_used_property(on_surface(change) ? PropertyOwner::material : PropertyOwner::surface, change.property)) {
        refuse(change,
               fmt::format("it has no effect there; give it to a {}", on_surface(change) ? "material" : "surface"));
    }
    Names names = used_property_names(owner);
    if (on_surface(change))
        names.insert(names.begin(), {"value", "finish", "model", "type", "dichroic", "skin", "border"});
    refuse(change, "no such property is used; " + suggest(change.property, names));
}

template <class Owner>
void change_property(const std::vector<Owner*>& owners, const Override& change) {
    const auto has_it = [&](const Owner* owner) {
        return find_property(owner->properties, change.property) != nullptr;
    };
    if (std::ranges::none_of(owners, has_it)) check_is_used(change);
    const Property numbers = numbers_of(change);
    bool changed = false;
    for (Owner* owner : owners) {
        Property property = numbers;
        if (change.action == Override::Action::scale) {
            const std::optional<Property> base = in_effect(*owner, change.property);
            if (!base) continue;
            property = product(*base, numbers);
        }
        // It goes last, since the order of RINDEX and GROUPVEL decides which sets the speed.
        std::erase_if(owner->properties, [&](const Property& old) { return old.name == change.property; });
        owner->properties.push_back(std::move(property));
        changed = true;
    }
    if (!changed) refuse(change, "there is none to scale; set it instead");
}

/// `words` are in the order of the enumeration.
template <class Setting>
Setting setting_of(const Override& change, const Names& words) {
    if (change.action != Override::Action::set) refuse(change, "it is a word; set it instead");
    const std::string word = lower_case(trim(change.word));
    const auto found = std::ranges::find(words, word, lower_case);
    if (found == words.end()) {
        refuse(change, fmt::format("'{}' is not a {}; {}", change.word, change.property, suggest(word, words)));
    }
    return Setting(found - words.begin());
}

/// Returns false if the override is of a property instead.
bool change_setting(OpticalSurface& surface, const Override& change) {
    if (change.property == "finish") {
        set_finish(surface, setting_of<std::size_t>(change, surface_finish_words()));
    } else if (change.property == "model") {
        surface.model = setting_of<OpticalSurface::Model>(change, surface_model_words());
    } else if (change.property == "type") {
        surface.type = setting_of<OpticalSurface::Type>(change, surface_type_words());
    } else if (change.property == "dichroic") {
        if (change.filter.wavelengths.empty()) refuse(change, "it is a table; give dichroic.file");
        surface.type = OpticalSurface::Type::dichroic;
        surface.filter = change.filter;
    } else if (change.property == "value") {
        const Property numbers = numbers_of(change);
        if (!numbers.is_constant()) refuse(change, "it does not depend on energy; give one number");
        surface.value = (change.action == Override::Action::scale ? surface.value : 1) * numbers.values[0];
    } else {
        return false;
    }
    return true;
}

bool attaches(const Override& change) {
    return on_surface(change) && (change.property == "skin" || change.property == "border");
}

/// A surface that the file lacks begins as a polished one between two dielectrics, which changes nothing.
void attach(Detector& detector, const Override& change) {
    const auto found = std::ranges::find_if(detector.surfaces, [&](const OpticalSurface& surface) {
        return surface.name == change.name || display_name(surface.name) == change.name;
    });
    const auto surface = std::uint32_t(found - detector.surfaces.begin());
    if (change.name.find_first_of("*?") != std::string::npos) refuse(change, "name one surface, with no * or ?");
    if (found == detector.surfaces.end())
        detector.surfaces.push_back(
            {.name = change.name, .model = OpticalSurface::Model::unified, .origin = change.origin});
    try {
        (change.property == "skin" ? attach_skin : attach_border)(detector, surface, change.word);
    } catch (const InputError& error) {
        refuse(change, error.what());
    }
}

void change_surfaces(const std::vector<OpticalSurface*>& surfaces, const Override& change) {
    bool is_setting = false;
    for (OpticalSurface* surface : surfaces) is_setting = change_setting(*surface, change);
    if (!is_setting) change_property(surfaces, change);
}

}  // namespace

std::optional<Property> in_effect(const Material& material, const std::string& name) {
    if (name == "RAYLEIGH") return rayleigh_length(material);
    if (name == "GROUPVEL") return group_velocity(material);
    if (const Property* given = find_property(material.properties, name)) return *given;
    return std::nullopt;
}

std::optional<Property> in_effect(const OpticalSurface& surface, const std::string& name) {
    if (const Property* given = find_property(surface.properties, name)) return *given;
    const bool complex_index = find_property(surface.properties, "REALRINDEX") != nullptr &&
                               find_property(surface.properties, "IMAGINARYRINDEX") != nullptr;
    if (name == "REFLECTIVITY" && !complex_index) return Property{.values = {1}};
    return std::nullopt;
}

void apply_overrides(Detector& detector, std::span<const Override> overrides) {
    for (const Override& change : overrides) {
        if (attaches(change)) attach(detector, change);
    }
    for (const Override& change : overrides) {
        if (attaches(change)) continue;
        if (on_surface(change)) {
            change_surfaces(matching(detector.surfaces, change), change);
        } else {
            change_property(matching(detector.materials, change), change);
        }
    }
}

}  // namespace lucerna
