// Random solids and poses for property tests. Values are mostly round, so that faces often coincide.
#pragma once

#include <string>

#include "gdml/detector.hpp"

namespace lucerna::test {

/// The kinds of Shape that are not booleans, in its order.
inline constexpr int kShapeKinds = std::variant_size_v<Shape> - 1;
/// No random shape reaches further from its origin, in mm.
inline constexpr double kShapeRadius = 100;

// These draw from rapidcheck, and so may be called only within a property.

/// From `low` to `high` inclusive.
int draw(int low, int high);
Shape draw_shape(int kind);
/// Not rotated, rotated by right angles or rotated at random, perhaps reflected, and moved by up to `reach` on each
/// axis.
Affine draw_pose(int reach);

/// Its solids and placements, for the report of a failure.
std::string describe(const Detector& detector);

}  // namespace lucerna::test
