#pragma once

#include <span>
#include <vector>

#include "core/affine.hpp"
#include "geometry/bvh.hpp"

namespace lucerna {

struct BoxedItem {
    Bounds bounds;
    std::uint32_t index;
};

/// Widens a box by more than float rounding can move it, or a point tested against it.
Bounds float_safe(const Bounds& bounds);

/// Reorders two or more items into the two groups that cost rays least, and returns the size of the first.
std::size_t split_items(std::span<BoxedItem> items, int depth);

/// Appends a tree over `items` to `nodes`, and returns the link to its root.
std::uint32_t build_bvh(std::vector<BoxedItem> items, std::vector<BvhNode>& nodes);

}  // namespace lucerna
