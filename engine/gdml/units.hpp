// Geant4's system of units, in which mm, ns, MeV, the radian and the charge of a positron are 1.
#pragma once

#include <optional>
#include <string_view>

namespace lucerna::gdml {

/// A unit or mathematical constant that Geant4's expressions know.
std::optional<double> built_in_value(std::string_view name);

enum class Dimension { length, angle, other };

struct Unit {
    double value;
    Dimension dimension;
    bool standard = true;  ///< whether stock Geant4 takes it in a `unit` attribute
};

/// The unit that an attribute names, such as "cm", "degree" or "g/cm3".
std::optional<Unit> find_unit(std::string_view name);

}  // namespace lucerna::gdml
