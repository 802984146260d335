// <replicavol>, <divisionvol> and <paramvol>, which all become plain placements. Each function throws Unusable.
#pragma once

#include "gdml/daughters.hpp"
#include "gdml/element.hpp"

namespace lucerna::gdml {

Slicing read_replica(const Element& element);
Slicing read_division(const Element& element);
void place_slices(Reader& reader, std::uint32_t mother_solid, const Slicing& slicing, Daughters& daughters);

void place_parameterised(const Element& element, Daughters& daughters);

}  // namespace lucerna::gdml
