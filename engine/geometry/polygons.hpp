// Cutting plane polygons into convex parts.
#pragma once

#include <vector>

#include "core/math.hpp"

namespace lucerna {

using Polygon = std::vector<DVec2>;

/// Positive if the polygon runs anticlockwise.
double signed_area(const Polygon& polygon);

bool is_convex(const Polygon& polygon);

/// The region from y = `low` to `high` between two straight edges, each given by its x at both heights.
struct Trapezoid {
    double low, high;
    DVec2 left, right;

    /// Anticlockwise.
    Polygon corners() const { return {{left.x, low}, {right.x, low}, {right.y, high}, {left.y, high}}; }
};

/// Cuts a polygon along x at its corners. It may run either way, repeat points and pinch to no width.
std::vector<Trapezoid> cut_into_trapezoids(const Polygon& polygon);

}  // namespace lucerna
