// The names of optical properties: those that Geant4 knows, and those that Lucerna acts on.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lucerna {

enum class PropertyOwner { material, surface };

/// Geant4 11.4's built-in names. Its GDML reader accepts others, but its stock processes never look at them.
std::vector<std::string> standard_property_names();
bool is_standard_property(std::string_view name);

/// Whether its values are a density, and so depend on the axis that they are given along.
bool is_emission_spectrum(std::string_view name);

/// The names that have an effect on a material, or on a surface, with scintillation components numbered up to 3.
std::vector<std::string> used_property_names(PropertyOwner owner);
/// Also true for components beyond the third.
bool is_used_property(PropertyOwner owner, std::string_view name);

}  // namespace lucerna
