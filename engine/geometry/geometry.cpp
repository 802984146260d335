#include "geometry/geometry.hpp"

#include <algorithm>
#include <optional>

#include "core/error.hpp"
#include "geometry/shell_builder.hpp"

namespace lucerna {
namespace {

struct CompiledSolid {
    Shell shell;
    Bounds bounds;
};

CompiledSolid compile_solid(const Detector& detector, std::uint32_t index, ShellBuilder& builder) {
    const Csg tree = decompose(detector, index);
    if (!(tree.bounds.reach() < kLargestCoordinate)) {
        const Solid& solid = detector.solids[index];
        throw InputError("{}: solid '{}' reaches {:g} mm, and the limit is {:g} mm; check its sizes and units",
                         solid.origin, solid.name, tree.bounds.reach(), kLargestCoordinate);
    }
    return {builder.add(tree), tree.bounds};
}

}  // namespace

Geometry::Geometry(const Detector& detector) : world_(detector.world), bounds_(detector.volumes.size()) {
    count_copies(detector);

    ShellBuilder builder;
    std::vector<std::optional<CompiledSolid>> solids(detector.solids.size());
    std::vector<Cell> cells(detector.volumes.size());
    std::vector<Instance> instances(detector.placements.size());
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> trees;  // the cells of a replica share daughters
    for (std::uint32_t index = 0; index < detector.volumes.size(); ++index) {
        if (copies_[index] == 0) continue;
        const Volume& volume = detector.volumes[index];
        std::optional<CompiledSolid>& solid = solids[volume.solid];
        if (!solid) solid = compile_solid(detector, volume.solid, builder);
        bounds_[index] = solid->bounds;

        const auto [tree, fresh] = trees.try_emplace({volume.first_placement, volume.placement_count}, kNone);
        if (fresh) {
            std::vector<BoxedItem> boxes;
            for (std::uint32_t i = volume.first_placement; i < volume.first_placement + volume.placement_count; ++i) {
                const Placement& placement = detector.placements[i];
                instances[i] = {make_frame(placement.pose), cells[placement.volume].shell, placement.volume};
                boxes.push_back({bounds_[placement.volume].transformed(placement.pose), i});
            }
            tree->second = build_bvh(std::move(boxes), builder.nodes);
        }
        const Bounds safe = float_safe(solid->bounds);
        cells[index] = {solid->shell, tree->second, safe.empty() ? 0 : float(1.01 * length(safe.size()))};
    }

    has_rare_solids_ = !std::ranges::all_of(builder.pieces, &Piece::is_convex);
    cells_ = arena_.add(cells);
    instances_ = arena_.add(instances);
    nodes_ = arena_.add(builder.nodes);
    pieces_ = arena_.add(builder.pieces);
    frames_ = arena_.add(builder.frames);
    planes_ = arena_.add(builder.planes);
    coefficients_ = arena_.add(builder.coefficients);
    tests_ = arena_.add(builder.tests);
}

void Geometry::count_copies(const Detector& detector) {
    copies_.assign(detector.volumes.size(), 0);
    copies_[world_] = 1;
    std::vector<std::uint32_t> depths(detector.volumes.size(), 0);
    for (std::uint32_t index = world_ + 1; index-- > 0;) {
        const Volume& volume = detector.volumes[index];
        if (copies_[index] == 0) continue;
        depth_ = max(depth_, depths[index]);
        if (depth_ > kMaxDepth) {
            throw InputError("{}: volume '{}' is nested more than {} deep; flatten part of the tree", volume.origin,
                             volume.name, kMaxDepth);
        }
        for (std::uint32_t i = 0; i < volume.placement_count; ++i) {
            const std::uint32_t daughter = detector.placements[volume.first_placement + i].volume;
            copies_[daughter] += copies_[index];
            depths[daughter] = max(depths[daughter], depths[index] + 1);
        }
    }
}

GeometryView Geometry::view(const std::byte* base) const {
    return {cells_.in(base),        instances_.in(base), nodes_.in(base),
            pieces_.in(base),       frames_.in(base),    planes_.in(base),
            coefficients_.in(base), tests_.in(base),     world_};
}

std::uint64_t Geometry::hash() const {
    // FNV-1a, a word at a time. The records have no unnamed padding.
    std::uint64_t hash = 0xcbf29ce484222325;
    for (std::size_t at = 0; at < arena_.size(); at += sizeof(std::uint32_t)) {
        std::uint32_t word = 0;
        std::memcpy(&word, arena_.data() + at, sizeof word);
        hash = (hash ^ word) * 0x100000001b3;
    }
    return hash;
}

}  // namespace lucerna
