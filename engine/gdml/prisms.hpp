// The primitives that are given by their corners. Each function throws Unusable.
#pragma once

#include <span>

#include "gdml/dimensions.hpp"

namespace lucerna::gdml {

Shape read_box(const Dimensions& d);
Shape read_trd(const Dimensions& d);
Shape read_trap(const Dimensions& d);
Shape read_para(const Dimensions& d);
Shape read_arb8(const Dimensions& d);
Shape read_tet(const Dimensions& d);
Shape read_extrusion(const Dimensions& d);
Shape read_twisted_box(const Dimensions& d);
Shape read_twisted_trd(const Dimensions& d);
Shape read_twisted_trap(const Dimensions& d);

/// Warns if two edges of an outline, which is made of `tag` elements, cross. They may touch.
void warn_if_crossed(const Dimensions& d, std::span<const DVec2> polygon, const char* tag);

/// Positive if the polygon runs anticlockwise.
double signed_area(std::span<const DVec2> polygon);

}  // namespace lucerna::gdml
