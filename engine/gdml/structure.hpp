// <structure>: volumes, assemblies and their placements.
#pragma once

#include "gdml/element.hpp"

namespace lucerna::gdml {

void read_structure(const Element& section);

Auxiliary read_auxiliary(const Element& element);

}  // namespace lucerna::gdml
