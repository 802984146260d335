// Tests of a whole ball against solids and volumes.
#pragma once

#include "geometry/contains.hpp"

namespace lucerna {

/// Whether a ball may hold a point that is inside a piece (or, if not `inside`, outside it). No is certain.
LUCERNA_HD bool may_reach_piece(const GeometryView& geometry, std::uint32_t index, Vec3 centre, float radius,
                                bool inside) {
    const Piece& piece = geometry.pieces[index];
    if (!piece.is_convex()) return true;
    // Away from its surface a quadric's function is steeper than 1, and it curves.
    float steepness = 1;
    if (piece.curve == Curve::quadric) {
        const Vec3 local =
            piece.frame == kNone ? centre : geometry.frames[piece.frame].rough_point_to_child({centre, {}});
        steepness = max(1.0f, length(quadric_gradient(piece, local)) + max_abs(piece.squares) * radius * piece.stretch);
    }
    const Verdict verdict = classify_in_piece<false>(geometry, index, centre, radius * steepness);
    return !verdict.sure || verdict.inside == inside;
}

/// Likewise for a solid: each of its pieces gives the answer that favours `inside`, if it can.
LUCERNA_HD_COLD bool may_reach(const GeometryView& geometry, Shell shell, Vec3 centre, float radius, bool inside) {
    if (shell.root == kNone) return !inside;
    if (!shell.has_program()) return may_reach_piece(geometry, shell.root & ~kLeaf, centre, radius, inside);
    std::uint32_t at = shell.program;
    while (at < kInsideSolid) {
        const Test& test = geometry.tests[at];
        bool passes = box_holds(test, centre, radius);
        if (passes && test.piece != kNone) {
            const bool favoured = inside != geometry.pieces[test.piece].has(Piece::negative);
            passes = may_reach_piece(geometry, test.piece, centre, radius, favoured) == favoured &&
                     (favoured || box_holds(test, centre, -radius));
        }
        at = passes ? test.if_inside : test.if_outside;
    }
    return (at == kInsideSolid) == inside;
}

/// A ball, and the placements that lead to the innermost volume which surely holds all of it.
struct LocatedBall {
    WideVec centre;  ///< in the world's coordinates
    float radius;    ///< negative if not even the world holds it
    bool is_clear_of_daughters;
    std::uint32_t depth;
    std::uint32_t placements[kMaxDepth];

    LUCERNA_HD bool holds(const WideVec& point) const { return length(difference(point, centre)) <= radius; }
};

LUCERNA_HD LocatedBall locate_ball(const GeometryView& geometry, const WideVec& world_centre, float radius) {
    constexpr std::uint32_t kMaxDaughtersNear = 16;
    const float reach = 1.001f * radius + 4 * touch_tolerance(max_abs(world_centre.hi));
    const auto widened = [reach](Vec3 centre) { return reach + 2 * kFloatError * max_abs(centre); };
    const auto may_be = [&](bool inside, Shell shell, Vec3 centre) {
        return may_reach(geometry, shell, centre, widened(centre), inside);
    };
    LocatedBall ball{world_centre, radius};
    if (may_be(false, geometry.volumes[geometry.world].shell, world_centre.hi)) return {world_centre, -1};
    WideVec centre = world_centre;
    for (std::uint32_t volume = geometry.world;;) {
        const VolumeRecord& mother = geometry.volumes[volume];
        std::uint32_t stack[kMaxTreeDepth], reached = kNone;
        PointWalk walk(geometry.nodes, mother.daughters, geometry.in_tree(mother, centre.hi), stack);
        for (std::uint32_t index = 0, looks = 0; (index = walk.next(widened(centre.hi))) != kNone;) {
            if (++looks > kMaxDaughtersNear) return ball;
            // Where daughters overlap, the last one placed wins.
            const PlacementRecord& placed = geometry.placements[index];
            if ((reached == kNone || index > reached) &&
                may_be(true, placed.shell, placed.frame.rough_point_to_child(centre)))
                reached = index;
        }
        ball.is_clear_of_daughters = reached == kNone;
        if (reached == kNone) return ball;
        const PlacementRecord& placed = geometry.placements[reached];
        centre = placed.frame.point_to_child(centre);
        if (may_be(false, placed.shell, centre.hi)) return ball;
        ball.placements[ball.depth++] = reached;
        volume = placed.volume;
    }
}

}  // namespace lucerna
