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

/// Calls `visit` for the items whose boxes meet `box`, until it returns false. An item that is a whole tree has no box.
template <class Visit>
bool visit_near(std::span<const BvhNode> nodes, std::uint32_t link, const Bounds& box, const Visit& visit,
                const Bounds& its_box = {}) {
    if (!is_node(link)) return link == kNone || visit(BoxedItem{its_box, link & ~kLeaf});
    for (const BvhChild& child : {nodes[link].left, nodes[link].right}) {
        const DVec3 centre = to_double(child.centre), half = to_double(child.half);
        const Bounds inner{centre - half, centre + half};
        if (!intersection(box, inner).empty() && !visit_near(nodes, child.link, box, visit, inner)) return false;
    }
    return true;
}

}  // namespace lucerna
