// <materials>, and the optical properties of materials and surfaces. Composition does not affect light, and is skipped.
#pragma once

#include "gdml/element.hpp"

namespace lucerna::gdml {

void read_materials(const Element& section);
/// Geant4 keeps tables and constants apart, and its processes look for each name among only one of them.
bool wants_table(std::string_view name);

/// The material that a <materialref> names, made now if it is one of Geant4's own. Throws Unusable if there is none.
std::uint32_t find_material(const Element& reference);

/// Adds a <property> to the list.
void read_property(const Element& element, Properties& properties);

}  // namespace lucerna::gdml
