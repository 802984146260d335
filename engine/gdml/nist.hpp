// The materials that Geant4 knows by name. None has optical properties.
#pragma once

#include <optional>

#include "gdml/detector.hpp"

namespace lucerna::gdml {

/// For a name such as "G4_WATER".
std::optional<Material> nist_material(std::string_view name);

std::vector<std::string> nist_material_names();

}  // namespace lucerna::gdml
