// Proves that one solid keeps clear of another's surface, so that navigation need not ask at every crossing.
#pragma once

#include "geometry/csg.hpp"

namespace lucerna {

enum class Side { inside, outside, unknown };

/// Whether all of `part`, moved by `pose`, is on that side of `other`, with a gap far wider than any rounding.
/// It halves the part's box until each bit is settled, and says no once `effort` looks at operands have not done so.
bool lies_on_side(Side side, const Csg& part, const Affine& pose, const Csg& other, int effort);

}  // namespace lucerna
