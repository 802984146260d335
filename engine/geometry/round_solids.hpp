// Solids built round the z axis, as pieces.
#pragma once

#include "geometry/csg.hpp"

namespace lucerna {

/// A cone or cylinder on the z axis, with these radii at its ends.
Primitive cone_between(double z_low, double z_high, DVec2 radii);

Csg to_csg(const shapes::Revolution& revolution);
Csg to_csg(const shapes::CutTube& tube);
Csg to_csg(const shapes::Sphere& sphere);
Csg to_csg(const shapes::Ellipsoid& ellipsoid);
Csg to_csg(const shapes::EllipticalTube& tube);
Csg to_csg(const shapes::EllipticalCone& cone);
Csg to_csg(const shapes::Paraboloid& paraboloid);
Csg to_csg(const shapes::Hyperboloid& hyperboloid);
Csg to_csg(const shapes::Torus& torus);
Csg to_csg(const shapes::TwistedTube& tube);

/// The planes of a wedge about the z axis, of at most half a turn.
std::vector<HalfSpace> wedge(double start, double end);

}  // namespace lucerna
