// Changes to a detector's optical properties that leave its geometry as it is.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "gdml/detector.hpp"

namespace lucerna {

struct Override {
    enum class Target { material, surface };
    enum class Action {
        set,    ///< replaces the property, or adds it
        scale,  ///< multiplies it, where it is given, derived, or has a default that is not 0
    };

    Target target = Target::material;
    Action action = Action::set;
    std::string name;  ///< a glob on display names
    /// As in GDML. A surface also has "value", which is a constant; "finish", "model" and "type", which are words;
    /// "dichroic", which is a table; and "skin" and "border", which name where it is.
    std::string property;
    std::vector<double> energies;  ///< eV, in any order; empty for a constant
    std::vector<double> values;    ///< in Geant4's units (mm, ns, MeV), or factors
    std::string word;              ///< as GDML spells it, such as "groundfrontpainted"
    std::string origin;            ///< for messages: "file:line", or the option
    /// In place of `energies`, for an emission spectrum whose values are per unit wavelength.
    std::vector<double> wavelengths;
    FilterTable filter;  ///< for the property "dichroic"

    /// Where it came from does not count.
    bool operator==(const Override& other) const {
        return target == other.target && action == other.action && name == other.name && property == other.property &&
               energies == other.energies && values == other.values && word == other.word &&
               wavelengths == other.wavelengths && filter == other.filter;
    }
};

/// A property as transport sees it, whether it is given, derived or a default; absent if there is nothing to scale.
std::optional<Property> in_effect(const Material& material, const std::string& name);
std::optional<Property> in_effect(const OpticalSurface& surface, const std::string& name);

/// Applies them in order. A changed RINDEX derives GROUPVEL afresh, as in Geant4. Throws InputError, with a suggestion,
/// for one that matches nothing or would have no effect; `detector` may then hold some of the changes.
void apply_overrides(Detector& detector, std::span<const Override> overrides);

}  // namespace lucerna
