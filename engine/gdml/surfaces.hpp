// Optical surfaces, and the skins and borders that attach them.
#pragma once

#include "gdml/element.hpp"

namespace lucerna::gdml {

void read_optical_surface(const Element& element);
void read_skin_surface(const Element& element);
void read_border_surface(const Element& element);

/// Fills in the detector's skins and borders, once all its volumes and cells are known.
void attach_surfaces(Reader& reader);

}  // namespace lucerna::gdml
