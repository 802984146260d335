// The solids that are given by their dimensions, checked and clamped as Geant4's constructors do.
#pragma once

#include "gdml/element.hpp"

namespace lucerna::gdml {

struct Primitive {
    Shape shape;
    Form form = Form::other;
};

/// Reads a solid such as <tube>, or a <tube_dimensions>; nothing if the tag is neither. Throws Unusable.
std::optional<Primitive> read_primitive(const Element& element);

std::vector<std::string> primitive_tags();

struct ZPlane {
    double z, rmin, rmax;
};

/// The outline runs along the outer radii and back along the inner ones, so that planes_of() can undo it.
shapes::Revolution revolve(const std::vector<ZPlane>& planes, shapes::PhiRange phi, int sides = 0);
std::vector<ZPlane> planes_of(const shapes::Revolution& revolution);

/// A span within a microradian of a full turn, or over it, is a full turn.
shapes::PhiRange phi_range(double start, double span);

}  // namespace lucerna::gdml
