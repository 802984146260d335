// Each solid from its definition, in double and with no thought for speed. Nothing here uses engine/geometry.
#pragma once

#include <functional>
#include <vector>

#include "gdml/detector.hpp"

namespace lucerna::test {

/// A surface, as the zeros of a function.
struct Implicit {
    std::function<double(DVec3)> value;
    bool quadratic = true;  ///< of degree 2 at most along any line
};

bool inside(const Detector& detector, std::uint32_t solid, DVec3 point);

/// Appends surfaces, moved by `pose`, that hold the solid's whole boundary and the seams between its parts.
void add_surfaces(const Detector& detector, std::uint32_t solid, const Affine& pose, std::vector<Implicit>& surfaces);

}  // namespace lucerna::test
