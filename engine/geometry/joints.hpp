#pragma once

#include <span>

#include "geometry/model.hpp"

namespace lucerna {

/// Sets Piece::joints among the pieces of one solid, whose coordinates are within `reach`. A ray then passes from one
/// to the next without a precise search.
void find_joints(std::span<Piece> pieces, std::span<const Frame> frames, double reach);

}  // namespace lucerna
