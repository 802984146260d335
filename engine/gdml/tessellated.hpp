#pragma once

#include "gdml/element.hpp"

namespace lucerna::gdml {

/// Joins corners that coincide, turns facets to face outwards and drops those with no area. Throws Unusable.
shapes::Mesh read_tessellated(const Element& element);

}  // namespace lucerna::gdml
