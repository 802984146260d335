// Optical properties from the live objects, since GDML keeps only six digits of them, and no splines.
#pragma once

#include <filesystem>
#include <string>

#include "lucerna/setup.hpp"

class G4String;

namespace lucerna::geant4 {

/// For those materials and surfaces that are in `gdml`, and for the processes that are on. It may write tables into
/// `folder`. Throws Refusal.
void take_properties(Setup& setup, const std::string& gdml, const std::filesystem::path& folder);

}  // namespace lucerna::geant4
