// <solids>: booleans and the other solids that are made of solids.
#pragma once

#include "gdml/element.hpp"

namespace lucerna::gdml {

void read_solids(const Element& section);

/// Adds a solid that no name refers to, and returns its index.
std::uint32_t add_solid(Reader& reader, Solid solid, Form form = Form::other);

}  // namespace lucerna::gdml
