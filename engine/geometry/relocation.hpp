// Finds the volume that holds a point, starting from one nearby.
#pragma once

#include "geometry/contains.hpp"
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

    /// The probe is on the surface of a daughter and in its coordinates, and leans into it.
    LUCERNA_HD void enter(std::uint32_t daughter) {
        step_into(daughter);
        candidates_ = geometry_.placements[daughter].lining;
    }

    /// The same, for a probe that may be further in.
    LUCERNA_HD void enter_anywhere(std::uint32_t daughter) {
        step_into(daughter);
        candidates_ = geometry_.volumes[beyond_.volume].daughters;
    }

    /// The probe is in the volume's coordinates. With `left`, it is on the volume's surface and leans out of it.
    LUCERNA_HD void climb(Probe& probe, bool left) {
        candidates_ = geometry_.volumes[beyond_.volume].daughters;
        while (left || !holds(geometry_.volumes[beyond_.volume].shell, nullptr, probe)) {
            if (beyond_.kept == 0) {
                beyond_.volume = candidates_ = kNone;
                return;
            }
            blocked_ = path_.placements[--beyond_.kept];
            const PlacementRecord& placed = geometry_.placements[blocked_];
            probe = probe.in_parent(placed.frame);
            beyond_.volume = volume_at(geometry_, path_, beyond_.kept);
            candidates_ = left ? placed.neighbours : geometry_.volumes[beyond_.volume].daughters;
            if (left && placed.is_clear != 0) return;
            left = false;
        }
    }

    LUCERNA_HD Beyond descend(Probe probe) {
        while (candidates_ != kNone) {
            const std::uint32_t daughter = candidate_holding(probe);
            if (daughter == kNone) break;
            enter_anywhere(daughter);
            probe = probe.in_child(geometry_.placements[daughter].frame);
            blocked_ = kNone;
        }
        beyond_.position = probe.point;
        return beyond_;
    }

private:
    LUCERNA_HD void step_into(std::uint32_t daughter) {
        path_.entered[beyond_.entered++] = daughter;
        beyond_.volume = geometry_.placements[daughter].volume;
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
        if (verdict.sure) return verdict.inside;
        return solid_contains<ComplexSolids>(geometry_, shell, frame != nullptr ? probe.in_child(*frame) : probe);
    }

    /// Where daughters overlap, the last one placed wins, as in Geant4.
    LUCERNA_HD std::uint32_t candidate_holding(const Probe& probe) const {
        std::uint32_t stack[kMaxTreeDepth];
        const Vec3 point = geometry_.in_tree(geometry_.volumes[beyond_.volume], probe.point.hi);
        PointWalk walk(geometry_.nodes, candidates_, point, stack);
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
    std::uint32_t candidates_ = kNone;  ///< the tree of those daughters that may hold the probe
    std::uint32_t blocked_ = kNone;     ///< the one just left
};

}  // namespace lucerna
