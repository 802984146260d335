// Finds the volume that holds a point, starting from one nearby.
#pragma once

#include "geometry/ball.hpp"
#include "geometry/path.hpp"

namespace lucerna {

/// The far side of a boundary: the first `kept` placements of the path, then `entered` new ones.
struct Beyond {
    WideVec position;
    std::uint32_t volume;  ///< kNone outside the world
    std::uint32_t kept, entered;
};

LUCERNA_HD std::uint32_t volume_at(const GeometryView& geometry, PathView path, std::uint32_t depth) {
    return depth > 0 ? geometry.placements[path.placements[depth - 1]].volume : geometry.world;
}

/// As Geant4 does: up until a volume holds the probe, then down through daughters that hold it. So volumes that touch
/// meet in one boundary. Call one of the first three, then descend().
template <bool ComplexSolids>
class Relocation {
public:
    /// From `volume`, which is `depth` placements down the path.
    LUCERNA_HD Relocation(const GeometryView& geometry, PathRef path, std::uint32_t volume, std::uint32_t depth)
        : geometry_(geometry), path_(path), beyond_{{}, volume, depth, 0} {}

    /// The probe is in a daughter's coordinates, and at a `place` in it, as in FaceRecord. On a face it leans inward.
    LUCERNA_HD void enter(std::uint32_t daughter, std::uint32_t place) {
        const PlacementRecord& placed = geometry_.placements[daughter];
        path_.entered[beyond_.entered++] = daughter;
        beyond_.volume = placed.volume;
        if (place < FaceRecord::kSomeFace && placed.inner_faces != kNone) {
            ahead_ = fetched(geometry_.faces[placed.inner_faces + place]);
        } else {
            expect(FaceRecord::is_face(place) ? placed.lining : geometry_.volumes[placed.volume].daughters);
        }
    }

    /// The probe is in the volume's coordinates, and at a `place` in it. On a face it leans outward.
    LUCERNA_HD void climb(Probe& probe, std::uint32_t place) {
        expect(geometry_.volumes[beyond_.volume].daughters);
        ahead_.mother = place;
        while (FaceRecord::is_face(ahead_.mother) || !is_in_volume(probe)) {
            if (beyond_.kept == 0) {
                beyond_.volume = ahead_.candidates = kNone;
                return;
            }
            blocked_ = path_.placements[--beyond_.kept];
            const PlacementRecord& placed = geometry_.placements[blocked_];
            probe = probe.in_parent(placed.frame);
            beyond_.volume = volume_at(geometry_, path_, beyond_.kept);
            if (ahead_.mother < FaceRecord::kSomeFace && placed.outer_faces != kNone) {
                ahead_ = fetched(geometry_.faces[placed.outer_faces + ahead_.mother]);
            } else if (FaceRecord::is_face(ahead_.mother)) {
                ahead_ = placed.beyond_any_face();
            } else {
                expect(geometry_.volumes[beyond_.volume].daughters);
            }
        }
    }

    /// From the world, for a probe within the ball.
    LUCERNA_HD void follow(const LocatedBall& ball, Probe& probe) {
        LUCERNA_ROLLED
        for (std::uint32_t level = 0; level < ball.depth; ++level) {
            const PlacementRecord& placed = geometry_.placements[ball.placements[level]];
            path_.entered[beyond_.entered++] = ball.placements[level];
            beyond_.volume = placed.volume;
            probe = probe.in_child(placed.frame);
        }
        expect(ball.is_clear_of_daughters ? kNone : geometry_.volumes[beyond_.volume].daughters);
    }

    LUCERNA_HD Beyond descend(Probe probe) {
        while (ahead_.candidates != kNone) {
            const std::uint32_t daughter =
                ahead_.entry != FaceRecord::kUnknown ? ahead_.candidates & ~kLeaf : candidate_holding(probe);
            if (daughter == kNone) break;
            enter(daughter, ahead_.entry);
            probe = probe.in_child(geometry_.placements[daughter].frame);
            blocked_ = kNone;
        }
        beyond_.position = probe.point;
        return beyond_;
    }

private:
    LUCERNA_HD void expect(std::uint32_t candidates) { ahead_ = {FaceRecord::kUnknown, candidates}; }

    LUCERNA_HD bool is_in_volume(const Probe& probe) const {
        return ahead_.mother == FaceRecord::kWithin || holds(geometry_.volumes[beyond_.volume].shell, nullptr, probe);
    }

    /// `frame`, if there is one, leads from the probe's coordinates to the solid's.
    LUCERNA_HD bool holds(Shell shell, const Frame* frame, const Probe& probe) const {
        if (shell.is_box() && (frame == nullptr || !frame->is_rotated())) {
            const WideVec point = frame != nullptr ? probe.point - frame->origin() : probe.point;
            return box_contains(geometry_.piece(shell.root & ~kLeaf), {point, probe.lean, probe.tolerance});
        }
        const Vec3 rough = frame != nullptr ? frame->rough_point_to_child(probe.point) : probe.point.hi;
        const float margin = kFloatError * max_abs(rough) + probe.tolerance;
        const Verdict verdict = shell.is_simple()
                                    ? classify_in_simple(geometry_, geometry_.piece(shell.root & ~kLeaf), rough, margin)
                                    : classify_in_solid<ComplexSolids>(geometry_, shell, rough, margin, true);
        if (LUCERNA_SELDOM(!verdict.sure))
            return solid_contains<ComplexSolids>(geometry_, shell, frame != nullptr ? probe.in_child(*frame) : probe);
        return verdict.inside;
    }

    /// Where daughters overlap, the last one placed wins, as in Geant4.
    LUCERNA_HD std::uint32_t candidate_holding(const Probe& probe) const {
        std::uint32_t stack[kMaxTreeDepth];
        const Vec3 point = geometry_.in_tree(geometry_.volumes[beyond_.volume], probe.point.hi);
        PointWalk walk(geometry_.nodes, ahead_.candidates, point, stack);
        std::uint32_t found = kNone;
        for (std::uint32_t index = 0; (index = walk.next()) != kNone;) {
            if (index == blocked_ || (found != kNone && index < found)) continue;
            const PlacementRecord& placed = geometry_.placements[index];
            if (holds(placed.shell, &placed.frame, probe)) found = index;
        }
        return found;
    }

    const GeometryView& geometry_;
    PathRef path_;
    Beyond beyond_;
    FaceRecord ahead_{};             ///< what may hold the probe, in the volume that has been reached
    std::uint32_t blocked_ = kNone;  ///< the one just left
};

}  // namespace lucerna
