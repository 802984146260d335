// Tests of a whole ball against solids and volumes.
#pragma once

#include "geometry/contains.hpp"
#include "geometry/path.hpp"

namespace lucerna {

/// Whether a ball may hold a point that is inside a piece (or, if not `inside`, outside it). No is certain.
LUCERNA_HD bool may_reach(const GeometryView& geometry, std::uint32_t index, Vec3 centre, float radius, bool inside) {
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
    if (!shell.has_program()) return may_reach(geometry, shell.root & ~kLeaf, centre, radius, inside);
    std::uint32_t at = shell.program;
    while (at < kInsideSolid) {
        const Test& test = geometry.tests[at];
        bool passes = box_holds(test, centre, radius);
        if (passes && test.piece != kNone) {
            const bool favoured = inside != geometry.pieces[test.piece].has(Piece::negative);
            passes = may_reach(geometry, test.piece, centre, radius, favoured) == favoured &&
                     (favoured || box_holds(test, centre, -radius));
        }
        at = passes ? test.if_inside : test.if_outside;
    }
    return (at == kInsideSolid) == inside;
}

/// A ball whose points are all in one volume, and in none of its daughters. They need not be located one by one.
struct LocatedBall {
    WideVec centre;  ///< in the world's coordinates
    float radius;    ///< 0 if there is none
    std::uint32_t depth;
    std::uint32_t placements[kMaxDepth];

    LUCERNA_HD bool holds(const WideVec& point) const {
        const Vec3 offset = difference(point, centre);
        return dot(offset, offset) < square(radius);
    }
};

/// Finds the path of a ball with a centre and a radius. Returns false if it may reach a surface.
LUCERNA_HD bool locate_ball(const GeometryView& geometry, LocatedBall& ball) {
    const auto widened = [&ball](Vec3 centre) { return 1.001f * ball.radius + 2 * kFloatError * max_abs(centre); };
    WideVec centre = ball.centre;
    ball.depth = 0;
    for (std::uint32_t volume = geometry.world;;) {
        const VolumeRecord& mother = geometry.volumes[volume];
        if (may_reach(geometry, mother.shell, centre.hi, widened(centre.hi), false)) return false;

        std::uint32_t stack[kMaxTreeDepth], reached = kNone;
        PointWalk walk(geometry.nodes, mother.daughters, geometry.in_tree(mother, centre.hi), stack);
        for (std::uint32_t index = 0; (index = walk.next(widened(centre.hi))) != kNone;) {
            const PlacementRecord& placed = geometry.placements[index];
            const Vec3 local = placed.frame.rough_point_to_child(centre);
            // Where daughters overlap, the last one placed wins.
            if ((reached == kNone || index > reached) && may_reach(geometry, placed.shell, local, widened(local), true))
                reached = index;
        }
        if (reached == kNone) return true;
        ball.placements[ball.depth++] = reached;
        centre = geometry.placements[reached].frame.point_to_child(centre);
        volume = geometry.placements[reached].volume;
    }
}

/// One whose radius is a power of 2, and about as large as can be proved.
LUCERNA_HD LocatedBall largest_ball(const GeometryView& geometry, const WideVec& centre) {
    constexpr int kLeastExponent = -12, kExponents = 32;
    LocatedBall best{centre, 0}, tried{centre};
    LUCERNA_ROLLED
    for (int exponent = kLeastExponent, step = kExponents / 2; step > 0; step /= 2) {
        tried.radius = std::ldexp(1.0f, exponent + step);
        if (!locate_ball(geometry, tried)) continue;
        best = tried;
        exponent += step;
    }
    return best;
}

}  // namespace lucerna
