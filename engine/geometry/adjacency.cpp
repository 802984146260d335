#include "geometry/adjacency.hpp"

#include <algorithm>
#include <utility>

#include "geometry/face_patch.hpp"

namespace lucerna {
namespace {

/// Looks at pieces for a whole detector, which take some tens of ms.
constexpr std::int64_t kAdjacencyEffort = 100'000;
/// Of a solid that gets records; and of the volumes by one face, beyond which their mother's whole tree serves.
constexpr std::uint32_t kMaxFaceNumbers = 256;
constexpr std::size_t kMaxAdjoining = 48;

using Layer = FacePatch::Layer;

/// The outside of a placement, or the inside of a volume.
struct Task {
    bool is_clear;
    double area;              ///< of all its copies
    std::uint32_t mother;     ///< of the volumes that may adjoin
    std::uint32_t placement;  ///< kNone for the inside of `mother`
};

class AdjacencyFinder {
public:
    AdjacencyFinder(const Detector& detector, std::span<const SolidSummary> solids,
                    std::span<const VolumeRecord> volumes, ShellBuilder& shells)
        : detector_(detector),
          solids_(solids),
          volumes_(volumes),
          shells_(shells),
          geometry_{.pieces = {shells.pieces.data(), shells.pieces.size()},
                    .frames = {shells.frames.data(), shells.frames.size()},
                    .planes = {shells.planes.data(), shells.planes.size()},
                    .tests = {shells.tests.data(), shells.tests.size()}},
          gap_(4 * touch_tolerance(float(solids[detector.world].bounds.reach()))),
          face_counts_(solids.size()) {
        for (std::size_t volume = 0; volume < solids.size(); ++volume)
            face_counts_[volume] = number_faces(solids[volume]);
    }

    bool has_time() const { return effort_ > 0; }

    /// Returns the first of the records that it adds, or kNone. `usual` holds for any point on the solid's surface.
    std::uint32_t add(const Task& task, const FaceRecord& usual) {
        const bool is_inside = task.placement == kNone;
        const std::uint32_t volume = is_inside ? task.mother : detector_.placements[task.placement].volume;
        if (face_counts_[volume] == 0) return kNone;
        const Affine pose = is_inside ? Affine{} : detector_.placements[task.placement].pose;
        const auto first = std::uint32_t(records.size());
        records.resize(first + face_counts_[volume], usual);
        for (std::uint32_t index = solids_[volume].first_piece; const Piece& piece : pieces_of(solids_[volume])) {
            for (std::uint32_t face = 0; piece.is_convex() && face < face_numbers(piece) && has_time(); ++face) {
                if (!has_face(piece, face)) continue;
                const FacePatch patch(geometry_, volumes_[volume].shell, index, face, gap_, effort_);
                FaceRecord& record = records[first + piece.first_face + face];
                if (record.mother == FaceRecord::kUnknown) record.mother = place_in_mother(patch, task.mother, pose);
                if (!FaceRecord::is_face(record.mother) && record.candidates != kNone)
                    find_candidates(patch, task, pose, record);
            }
            ++index;
        }
        return first;
    }

    std::vector<FaceRecord> records;

private:
    std::span<Piece> pieces_of(const SolidSummary& solid) const {
        return std::span(shells_.pieces).subspan(solid.first_piece, solid.piece_count);
    }

    /// Returns how many numbers they take; 0 if too many.
    std::uint32_t number_faces(const SolidSummary& solid) const {
        if (solid.piece_count > kMaxFaceNumbers) return 0;
        std::uint32_t count = 0;
        for (Piece& piece : pieces_of(solid)) {
            if (piece.is_convex()) piece.first_face = std::exchange(count, count + face_numbers(piece));
        }
        return count <= kMaxFaceNumbers ? count : 0;
    }

    /// Of a volume whose surface holds the patch.
    std::uint32_t face_number(const FacePatch& patch, std::uint32_t volume, const Affine& from_solid) const {
        for (std::uint32_t i = 0; face_counts_[volume] > 0 && i < solids_[volume].piece_count; ++i) {
            const std::uint32_t piece = solids_[volume].first_piece + i, face = patch.face_holding(piece, from_solid);
            if (face != kNone) return shells_.pieces[piece].first_face + face;
        }
        return FaceRecord::kSomeFace;
    }

    std::uint32_t place_in_mother(const FacePatch& patch, std::uint32_t mother, const Affine& pose) const {
        const Side side = patch.side_of(Layer::beyond, volumes_[mother].shell, pose);
        if (side == Side::inside) return FaceRecord::kWithin;
        if (side == Side::unknown || patch.side_of(Layer::within, volumes_[mother].shell, pose) != Side::inside)
            return FaceRecord::kUnknown;
        return face_number(patch, mother, pose);
    }

    /// Leaves the record as it is if there are many.
    void find_candidates(const FacePatch& patch, const Task& task, const Affine& pose, FaceRecord& record) {
        const VolumeRecord& mother = volumes_[task.mother];
        const Affine into_tree = mother.tree_frame == kNone ? Affine{} : to_affine(shells_.frames[mother.tree_frame]);
        std::vector<BoxedItem> near;
        const bool are_few = visit_near(shells_.nodes, record.candidates, float_safe(patch.bounds(into_tree * pose)),
                                        [&](const BoxedItem& item) {
                                            if (item.index != task.placement) near.push_back(item);
                                            return near.size() <= kMaxAdjoining;
                                        });
        --effort_;
        if (!are_few) return;

        // Where daughters overlap, the last one placed wins.
        std::ranges::sort(near, std::greater{}, &BoxedItem::index);
        const Layer far = task.placement == kNone ? Layer::within : Layer::beyond;
        std::vector<BoxedItem> adjoining;
        for (const BoxedItem& item : near) {
            const Placement& other = detector_.placements[item.index];
            const Affine to_other = other.pose.inverse() * pose;
            const Shell shell = volumes_[other.volume].shell;
            const Side side = patch.side_of(far, shell, to_other);
            if (side != Side::outside) adjoining.push_back(item);
            if (side != Side::inside) continue;
            if (adjoining.size() == 1) {
                const Side behind =
                    patch.side_of(far == Layer::within ? Layer::beyond : Layer::within, shell, to_other);
                record.entry =
                    behind == Side::outside ? face_number(patch, other.volume, to_other) : FaceRecord::kWithin;
            }
            break;
        }
        record.candidates = adjoining.size() == 1 ? adjoining[0].index | kLeaf : build_bvh(adjoining, shells_.nodes);
    }

    const Detector& detector_;
    std::span<const SolidSummary> solids_;
    std::span<const VolumeRecord> volumes_;
    ShellBuilder& shells_;
    GeometryView geometry_;  ///< of the solids alone
    double gap_;
    std::vector<std::uint32_t> face_counts_;  ///< by volume
    std::int64_t effort_ = kAdjacencyEffort;
};

/// Those where a crossing would have anything to look for, in the order of their worth.
std::vector<Task> adjacency_tasks(const Detector& detector, std::span<const SolidSummary> solids,
                                  std::span<const PlacementRecord> placements) {
    // The cells of a replica share their daughters, which lie differently in each.
    std::map<std::uint32_t, int> mothers;
    for (const Volume& volume : detector.volumes) mothers[volume.first_placement] += volume.placement_count > 0 ? 1 : 0;

    const auto task_for = [&](std::uint32_t volume, std::uint32_t mother, std::uint32_t placement) {
        return Task{is_clear(detector, volume), solids[volume].bounds.area() * solids[mother].copies, mother,
                    placement};
    };
    std::vector<Task> tasks;
    for (std::uint32_t index = 0; index < solids.size(); ++index) {
        const Volume& volume = detector.volumes[index];
        if (solids[index].piece_count == 0 || mothers[volume.first_placement] != 1) continue;
        bool is_lined = false;
        for (std::uint32_t i = volume.first_placement; i < volume.first_placement + volume.placement_count; ++i) {
            is_lined = is_lined || placements[i].is_clear == 0;
            if (placements[i].is_clear == 0 || placements[i].neighbours != kNone)
                tasks.push_back(task_for(placements[i].volume, index, i));
        }
        if (is_lined) tasks.push_back(task_for(index, index, kNone));
    }
    std::ranges::stable_sort(tasks, std::greater{},
                             [](const Task& task) { return std::pair(task.is_clear, task.area); });
    return tasks;
}

}  // namespace

std::vector<FaceRecord> find_adjacency(const Detector& detector, std::span<const SolidSummary> solids,
                                       std::span<const VolumeRecord> volumes, std::span<PlacementRecord> placements,
                                       ShellBuilder& shells) {
    AdjacencyFinder finder(detector, solids, volumes, shells);
    std::vector<std::uint32_t> inner_faces(volumes.size(), kNone);
    for (PlacementRecord& placement : placements) placement.outer_faces = kNone;
    for (const Task& task : adjacency_tasks(detector, solids, placements)) {
        if (!finder.has_time()) break;
        if (task.placement == kNone) {
            inner_faces[task.mother] = finder.add(task, {FaceRecord::kWithin, volumes[task.mother].daughters});
        } else {
            placements[task.placement].outer_faces = finder.add(task, placements[task.placement].beyond_any_face());
        }
    }
    for (PlacementRecord& placement : placements) placement.inner_faces = inner_faces[placement.volume];
    return std::move(finder.records);
}

}  // namespace lucerna
