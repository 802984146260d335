#include "geometry/surroundings.hpp"

#include <utility>

#include "geometry/enclosure.hpp"

namespace lucerna {
namespace {

bool are_apart(const Family& family, const Placement& a, const Placement& b, int effort) {
    const Csg *first = family.solids[a.volume], *second = family.solids[b.volume];
    if (first->bounds.area() > second->bounds.area()) return are_apart(family, b, a, effort);
    return lies_on_side(Side::outside, *first, b.pose.inverse() * a.pose, *second, effort);
}

/// One daughter may lie among all the others, and draws on `spare_looks`. A thousand crossed wires may not all do so.
std::uint32_t neighbours_of(const Family& family, std::uint32_t index, int effort, std::size_t& spare_looks) {
    const std::uint32_t first = family.boxes[0].index;
    const Placement& placement = family.placements[index - first];
    const Bounds box = float_safe(family.boxes[index - first].bounds);
    std::size_t own_looks = 8;
    std::uint32_t link = kNone;
    const bool few = visit_near(family.nodes, family.root, box, [&](const BoxedItem& item) {
        const std::uint32_t other = item.index;
        if (other == index) return true;
        std::size_t& looks = own_looks > 0 ? own_looks : spare_looks;
        if (looks == 0) return false;
        --looks;
        return are_apart(family, placement, family.placements[other - first], effort) ||
               std::exchange(link, other | kLeaf) == kNone;
    });
    return few ? link : family.root;
}

}  // namespace

void find_surroundings(const Family& family, int effort, std::span<PlacementRecord> placement_records) {
    std::size_t spare_looks = 2 * family.placements.size();
    for (std::uint32_t index = family.boxes[0].index; const Placement& placement : family.placements) {
        PlacementRecord& record = placement_records[index];
        record.neighbours = neighbours_of(family, index++, effort, spare_looks);
        record.is_clear =
            lies_on_side(Side::inside, *family.solids[placement.volume], placement.pose, family.mother, effort);
    }
}

}  // namespace lucerna
