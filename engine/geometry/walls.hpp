// The surface of a solid that has many pieces, or many planes, as walls: pieces of which one face counts. A search
// among them meets no seams, and its time grows as the logarithm of their number.
#pragma once

#include <optional>

#include "geometry/csg.hpp"

namespace lucerna {

struct Wall {
    Primitive primitive;
    std::uint32_t face;
    bool negative;      ///< the solid is outside the piece
    Bounds bounds;      ///< of the face. For a ring, x is the distance from the axis
    double fringe = 0;  ///< as in Piece

    /// Otherwise it is a ring round the z axis.
    bool is_facet() const { return face == kFirstPlaneFace; }
};

struct Walls {
    std::vector<Wall> list;
    std::optional<Csg> in_parts;  ///< the solid again, if its own tree is one piece and slow to test a point in
};

/// For polycones, polyhedra, booleans of round solids on one axis, and extrusions. The list is empty for any other
/// solid, and for one whose `tree` is as quick to search.
Walls walls_of(const Detector& detector, std::uint32_t solid, const Csg& tree);

}  // namespace lucerna
