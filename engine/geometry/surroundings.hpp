#pragma once

#include <span>

#include "geometry/bvh_builder.hpp"
#include "geometry/csg.hpp"

namespace lucerna {

/// The daughters of one volume, as they are needed to find what each may touch.
struct Family {
    const Csg& mother;
    std::span<const Placement> placements;
    std::span<const BoxedItem> boxes;    ///< of each placement, as in the tree
    std::span<const Csg* const> solids;  ///< by volume
    std::span<const BvhNode> nodes;
    std::uint32_t root;  ///< of the tree over the placements
};

/// Sets `neighbours` and `is_clear` of each placement. What `effort` cannot prove is left to be asked at run time.
void find_surroundings(const Family& family, int effort, std::span<PlacementRecord> placement_records);

}  // namespace lucerna
