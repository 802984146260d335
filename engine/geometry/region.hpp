// A region of a plane, as boolean logic over polygons, and its outline.
#pragma once

#include "gdml/shapes.hpp"
#include "geometry/polygons.hpp"

namespace lucerna {

/// A polygon, which may run either way, repeat points and pinch to no width; or else its operands, combined in order.
struct Region {
    Polygon polygon;
    shapes::Boolean::Operation operation{};
    std::vector<Region> operands;
};

/// It has the region on its left.
struct OutlineEdge {
    DVec2 from, to;
    double widest;  ///< the largest x on the polygons' edges that it is a part of
};

/// Without the seams where operands meet. Edges that are nearer to each other than `tolerance` are one.
std::vector<OutlineEdge> outline_of(const Region& region, double tolerance);

}  // namespace lucerna
