#include "geometry/geometry.hpp"

#include <algorithm>
#include <memory>

#include "core/error.hpp"
#include "geometry/adjacency.hpp"
#include "geometry/joints.hpp"
#include "geometry/shell_builder.hpp"
#include "geometry/surroundings.hpp"

namespace lucerna {
namespace {

/// Looks at operands that proving daughters apart may take: for one daughter, for one mother and in all.
constexpr std::size_t kMinEffort = 8, kMaxEffort = 2000, kEffortInAll = 400'000;

/// A rotated tree is not worth its cost for fewer daughters.
constexpr std::size_t kFewestSlanted = 8;

constexpr std::size_t kManyRings = 16, kManyFacets = 32;

double area_of(const std::vector<BoxedItem>& boxes) {
    double area = 0;
    for (const BoxedItem& box : boxes) area += box.bounds.area();
    return area;
}

struct CompiledSolid {
    Csg tree;
    Shell shell;
    std::size_t first_piece, piece_count;
};

/// Compiles volumes, each after its daughters.
class VolumeBuilder {
public:
    explicit VolumeBuilder(const Detector& detector)
        : volume_records(detector.volumes.size()),
          placement_records(detector.placements.size()),
          detector_(detector),
          solids_(detector.solids.size()),
          trees_(detector.volumes.size()) {}

    /// Returns the volume's bounds.
    Bounds add(std::uint32_t index) {
        const Volume& volume = detector_.volumes[index];
        const CompiledSolid& solid = solid_of(volume);
        trees_[index] = &solid.tree;

        // The cells of a replica share their daughters, which are then clear of one cell and perhaps not of another.
        const auto [tree, fresh] = daughter_trees_.try_emplace({volume.first_placement, volume.placement_count});
        if (fresh) tree->second = place_daughters(volume, solid.tree);
        if (tree->second.solid != volume.solid) {
            for (PlacementRecord& daughter : daughters_of(volume)) daughter.is_clear = 0;
        }
        const Bounds safe = float_safe(solid.tree.bounds);
        volume_records[index] = {solid.shell, tree->second.root, safe.empty() ? 0 : float(1.01 * length(safe.size())),
                                 tree->second.frame};
        return solid.tree.bounds;
    }

    /// Called once every volume is added.
    void find_linings() {
        std::vector<std::uint32_t> linings(volume_records.size(), kNone);
        for (std::size_t i = 0; i < volume_records.size(); ++i) {
            const auto is_clear = [](const PlacementRecord& daughter) { return daughter.is_clear != 0; };
            if (!std::ranges::all_of(daughters_of(detector_.volumes[i]), is_clear))
                linings[i] = volume_records[i].daughters;
        }
        for (PlacementRecord& record : placement_records) record.lining = linings[record.volume];
    }

    /// Makes the tables quicker to use, with no change to the detector that they describe.
    void refine(std::span<const double> copies) {
        for (const std::unique_ptr<CompiledSolid>& solid : solids_) {
            if (!solid) continue;
            find_joints(std::span(shells.pieces).subspan(solid->first_piece, solid->piece_count), shells.frames,
                        solid->tree.bounds.reach());
        }
        add_walls();
        std::vector<SolidSummary> summaries(volume_records.size());
        for (std::size_t i = 0; i < volume_records.size(); ++i) {
            if (trees_[i] == nullptr) continue;
            const CompiledSolid& solid = *solids_[detector_.volumes[i].solid];
            summaries[i] = {std::uint32_t(solid.first_piece), std::uint32_t(solid.piece_count), solid.tree.bounds,
                            copies[i]};
            volume_records[i].shell = solid.shell;
            box_lone_daughter(volume_records[i], solid.tree.bounds);
            volume_records[i].is_sparse = is_sparse(volume_records[i], trees_[i]->bounds);
        }
        for (PlacementRecord& record : placement_records) {
            record.shell = volume_records[record.volume].shell;
            snap_to_right_angles(record.frame);
        }
        for (Frame& frame : shells.frames) snap_to_right_angles(frame);
        face_records = find_adjacency(detector_, summaries, volume_records, placement_records, shells);
    }

    ShellBuilder shells;
    std::vector<VolumeRecord> volume_records;
    std::vector<PlacementRecord> placement_records;
    std::vector<FaceRecord> face_records;

private:
    struct DaughterTree {
        std::uint32_t root, frame, solid;
    };

    /// A tree of one item has no box. It gets one if that spares most rays the daughter's solid.
    void box_lone_daughter(VolumeRecord& volume, const Bounds& bounds) {
        if (!is_item(volume.daughters)) return;
        const Placement& lone = detector_.placements[volume.daughters & ~kLeaf];
        const Bounds box = float_safe(trees_[lone.volume]->bounds.transformed(lone.pose));
        if (box.empty() || 4 * box.area() > bounds.area()) return;
        constexpr Vec3 kEmpty{-1e15f, -1e15f, -1e15f};
        shells.nodes.push_back(
            {{to_float(box.centre()), volume.daughters, to_float(0.5 * box.size())}, {{}, kNone, kEmpty}});
        volume.daughters = std::uint32_t(shells.nodes.size() - 1);
    }

    bool is_sparse(const VolumeRecord& volume, const Bounds& bounds) const {
        if (!volume.shell.is_simple() || volume.tree_frame != kNone || is_item(volume.daughters)) return false;
        if (volume.daughters == kNone) return true;
        const auto size = [](DVec3 sides) { return max(sides.x, 0.0) * sides.y * sides.z; };
        const BvhNode& root = shells.nodes[volume.daughters];
        return 8 * (size(to_double(root.left.half)) + size(to_double(root.right.half))) < size(bounds.size()) / 2;
    }

    /// They need the kernels for complex solids, which are not worth their cost for a few small sets of walls.
    void add_walls() {
        std::map<std::uint32_t, Walls> found;
        bool wanted = !std::ranges::all_of(shells.pieces, &Piece::is_convex);
        for (std::uint32_t solid = 0; solid < solids_.size(); ++solid) {
            Walls walls = solids_[solid] ? walls_of(detector_, solid, solids_[solid]->tree) : Walls{};
            wanted = wanted ||
                     walls.list.size() >= (std::ranges::all_of(walls.list, &Wall::is_facet) ? kManyFacets : kManyRings);
            if (!walls.list.empty()) found.emplace(solid, std::move(walls));
        }
        if (!wanted) return;
        for (const auto& [solid, walls] : found) solids_[solid]->shell = shells.add(walls, solids_[solid]->shell);
    }

    std::span<PlacementRecord> daughters_of(const Volume& volume) {
        return std::span(placement_records).subspan(volume.first_placement, volume.placement_count);
    }

    const CompiledSolid& solid_of(const Volume& volume) {
        std::unique_ptr<CompiledSolid>& compiled = solids_[volume.solid];
        if (compiled) return *compiled;
        Csg tree = decompose(detector_, volume.solid);
        if (!(tree.bounds.reach() < kLargestCoordinate)) {
            const Solid& solid = detector_.solids[volume.solid];
            throw InputError("{}: solid '{}' reaches {:g} mm, and the limit is {:g} mm; check its sizes and units",
                             solid.origin, solid.name, tree.bounds.reach(), kLargestCoordinate);
        }
        const std::size_t first = shells.pieces.size();
        const Shell shell = shells.add(tree);
        return *(compiled =
                     std::make_unique<CompiledSolid>(std::move(tree), shell, first, shells.pieces.size() - first));
    }

    /// The daughters' boxes along the axes of a pose that only turns.
    std::vector<BoxedItem> boxes_of(const Volume& volume, const Affine& axes, double margin) const {
        const Affine into_axes = axes.inverse();
        std::vector<BoxedItem> boxes;
        for (std::uint32_t i = volume.first_placement; i < volume.first_placement + volume.placement_count; ++i) {
            const Placement& placement = detector_.placements[i];
            boxes.push_back(
                {trees_[placement.volume]->bounds.transformed(into_axes * placement.pose).padded(margin), i});
        }
        return boxes;
    }

    DaughterTree place_daughters(const Volume& volume, const Csg& mother) {
        DaughterTree tree{kNone, kNone, volume.solid};
        if (volume.placement_count == 0) return tree;
        const auto placements = std::span(detector_.placements).subspan(volume.first_placement, volume.placement_count);
        for (std::uint32_t i = volume.first_placement; const Placement& placement : placements) {
            placement_records[i++] = {make_frame(placement.pose), volume_records[placement.volume].shell,
                                      placement.volume};
        }

        std::vector<BoxedItem> boxes = boxes_of(volume, {}, 0);
        const Affine slant{placements[placements.size() / 2].pose.rows};
        if (boxes.size() >= kFewestSlanted && slant != Affine{}) {
            std::vector<BoxedItem> slanted = boxes_of(volume, slant, 2 * kFloatError * mother.bounds.reach());
            if (4 * area_of(slanted) < area_of(boxes)) {
                boxes = std::move(slanted);
                tree.frame = std::uint32_t(shells.frames.size());
                shells.frames.push_back(make_frame(slant));
            }
        }
        tree.root = build_bvh(boxes, shells.nodes);
        const std::size_t effort =
            max(min(kMaxEffort / placements.size(), kEffortInAll / placement_records.size()), kMinEffort);
        find_surroundings({mother, placements, boxes, trees_, shells.nodes, tree.root}, int(effort), placement_records);
        return tree;
    }

    const Detector& detector_;
    std::vector<std::unique_ptr<CompiledSolid>> solids_;
    std::vector<const Csg*> trees_;  ///< by volume
    std::map<std::pair<std::uint32_t, std::uint32_t>, DaughterTree> daughter_trees_;
};

/// FNV-1a, a word at a time, of tables that are each filled up to a multiple of 128 bytes. The records have no unnamed
/// padding.
template <class... Records>
std::uint64_t hash_of_tables(const std::vector<Records>&... tables) {
    constexpr std::size_t kLine = 128;
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const std::span<const std::byte> bytes : {std::as_bytes(std::span(tables))...}) {
        for (std::size_t at = 0; at < bytes.size() || at % kLine != 0; at += sizeof(std::uint32_t)) {
            std::uint32_t word = 0;
            if (at < bytes.size()) std::memcpy(&word, &bytes[at], sizeof word);
            hash = (hash ^ word) * 0x100000001b3;
        }
    }
    return hash;
}

}  // namespace

Geometry::Geometry(const Detector& detector) : world_(detector.world), bounds_(detector.volumes.size()) {
    count_copies(detector);
    VolumeBuilder builder(detector);
    for (std::uint32_t index = 0; index < detector.volumes.size(); ++index) {
        if (copies_[index] > 0) bounds_[index] = builder.add(index);
    }
    builder.find_linings();

    const ShellBuilder& shells = builder.shells;
    // Stored results and maps hold this hash, so the tables up to here must stay as they are. Change refine() instead.
    hash_ = hash_of_tables(builder.volume_records, builder.placement_records, shells.nodes, shells.pieces,
                           shells.frames, shells.planes, shells.coefficients, shells.tests);
    builder.refine(copies_);

    has_complex_solids_ = std::ranges::any_of(
        shells.pieces, [](const Piece& piece) { return !piece.is_convex() || piece.has(Piece::wall); });
    volumes_ = arena_.add(builder.volume_records);
    placements_ = arena_.add(builder.placement_records);
    nodes_ = arena_.add(shells.nodes);
    pieces_ = arena_.add(shells.pieces);
    frames_ = arena_.add(shells.frames);
    planes_ = arena_.add(shells.planes);
    coefficients_ = arena_.add(shells.coefficients);
    tests_ = arena_.add(shells.tests);
    faces_ = arena_.add(builder.face_records);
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
    return {volumes_.in(base), placements_.in(base),   nodes_.in(base), pieces_.in(base), frames_.in(base),
            planes_.in(base),  coefficients_.in(base), tests_.in(base), faces_.in(base),  world_};
}

}  // namespace lucerna
