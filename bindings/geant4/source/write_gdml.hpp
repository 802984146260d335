// Writes the live geometry as GDML, with the borders of the world, which Geant4's own writer loses.
#pragma once

#include <G4LogicalVolume.hh>
#include <G4VPhysicalVolume.hh>
#include <filesystem>
#include <string>

namespace lucerna::geant4 {

/// Returns the file's text.
std::string write_gdml(const G4VPhysicalVolume& world, const std::filesystem::path& file);

/// The name of an object in that file.
std::string written_name(const G4String& name, const void* object);
/// A reflected volume is written as the one that it reflects.
std::string written_name(const G4LogicalVolume& volume);

}  // namespace lucerna::geant4
