// Solids with straight edges, as pieces.
#pragma once

#include "geometry/csg.hpp"
#include "geometry/polygons.hpp"

namespace lucerna {

/// The solid between two convex polygons at heights `z_low` and `z_high`, whose corners are joined in order.
Csg prism(Polygon bottom, Polygon top, double z_low, double z_high);

/// The side of a solid swept by the line from `a` to `b`, each end given at z = -half.z and at +half.z. The inside is
/// on the line's left.
Primitive ruled_side(const std::array<DVec2, 2>& a, const std::array<DVec2, 2>& b, DVec3 half, double twist = 0,
                     DVec2 drift = {});

Csg to_csg(const shapes::Box& box);
Csg to_csg(const shapes::Hexahedron& hexahedron);
Csg to_csg(const shapes::Tetrahedron& tetrahedron);
Csg to_csg(const shapes::TwistedTrap& trap);
/// Where a point of an extrusion's polygon lies in one of its sections.
DVec2 in_section(const shapes::Extrusion::Section& section, DVec2 p);
Csg to_csg(const shapes::Extrusion& extrusion);
/// The same solid, in parts of four sides even if it is convex.
Csg in_trapezoids(const shapes::Extrusion& extrusion);
Csg to_csg(const shapes::Mesh& mesh);

}  // namespace lucerna
