#pragma once

#include "gdml/reader.hpp"

namespace lucerna::gdml {

/// Fills in the detector's borders, once its world and all its cells are known. It warns of those that Geant4 does
/// not apply wherever their author may expect.
void attach_borders(Reader& reader);

}  // namespace lucerna::gdml
