// Point tests. A quick one in float says when it cannot tell; an exact one in float pairs always answers.
#pragma once

#include "geometry/simple_piece.hpp"

namespace lucerna {

/// A point, and the way it leans: on a surface, it counts as being on the side that `lean` points to.
struct Probe {
    WideVec point;
    Vec3 lean;
    float tolerance;

    LUCERNA_HD Probe in_child(const Frame& frame) const {
        return {frame.point_to_child(point), frame.to_child(lean), tolerance};
    }

    LUCERNA_HD Probe in_parent(const Frame& frame) const {
        const WideVec outer = frame.point_to_parent(point);
        return {outer, frame.to_parent(lean), max(tolerance, touch_tolerance(max_abs(outer.hi)))};
    }

    LUCERNA_HD bool behind(const SurfaceValue& surface) const {
        return std::fabs(surface.value) > tolerance ? surface.value < 0 : dot(surface.gradient, lean) < 0;
    }
};

/// Added to every lean, so that a ray lying in a face belongs to one side of it and not to neither.
LUCERNA_HD Vec3 tie_break() { return 0x1p-20f * Vec3{0.5377f, 0.6719f, 0.8309f}; }

LUCERNA_HD Probe make_probe(const WideVec& point, Vec3 direction) {
    return {point, direction + tie_break(), touch_tolerance(max_abs(point.hi))};
}

/// Judges by the nearest triangle along a ray, and tries another ray if that one is hit on its rim or one is
/// grazed.
LUCERNA_HD_COLD bool mesh_contains(const GeometryView& geometry, const Piece& piece, Probe probe) {
    Pending stack[kMaxTreeDepth];
    Vec3 direction = probe.lean;
    bool inside = false;
    LUCERNA_ROLLED
    for (int attempt = 0; attempt < 4; ++attempt) {
        RayWalk walk(geometry.nodes, piece.root, probe.point.hi, direction, stack);
        float nearest = kInfinity;
        bool on_rim = false, grazes = false;
        inside = false;
        for (std::uint32_t triangle = walk.next(nearest); triangle != kNone; triangle = walk.next(nearest)) {
            const Plane* planes = &geometry.planes[piece.first + kPlanesPerTriangle * triangle];
            const float height = plane_value(planes[0], probe.point), slope = dot(planes[0].hi.v, direction);
            const bool on_plane = std::fabs(height) <= probe.tolerance;
            grazes = grazes || (std::fabs(slope) < 0x1p-10f && std::fabs(height) < 0x1p-10f * piece.size);
            const float t = on_plane ? 0 : -height * finite_inverse(slope);
            if (t < 0 || t >= nearest || t * max_abs(direction) > 4 * piece.size) continue;

            float outside = -kInfinity;
            for (int edge = 1; edge <= 3; ++edge) {
                outside = max(outside, plane_value(planes[edge], probe.point) + t * dot(planes[edge].hi.v, direction));
            }
            const float margin = probe.tolerance + kFloatError * t / max(std::fabs(slope), 0x1p-10f);
            if (on_plane && outside < -margin) return dot(planes[0].hi.v, probe.lean) < 0;
            if (on_plane || outside > margin) continue;
            nearest = t;
            inside = slope > 0;
            on_rim = outside > -margin;
        }
        if (!on_rim && !grazes) break;
        direction = polar_direction(0.61f - 0.53f * float(attempt), 0.13f + 0.382f * float(attempt));
    }
    return inside;
}

LUCERNA_HD bool within_slab(const Piece& piece, const Probe& probe, int axis) {
    const float sign = probe.point.hi[axis] < 0 ? -1.0f : 1.0f;
    const float value =
        slab_value(sign, {probe.point.hi[axis], probe.point.lo[axis]}, {piece.half[axis], piece.half_lo[axis]});
    return (std::fabs(value) > probe.tolerance ? value : sign * probe.lean[axis]) < 0;
}

/// For a box, the exact test is no slower than the quick one.
LUCERNA_HD bool box_contains(const Piece& box, Probe probe) {
    probe.tolerance = max(probe.tolerance, touch_tolerance(box.size));
    return int(within_slab(box, probe, 0)) + int(within_slab(box, probe, 1)) + int(within_slab(box, probe, 2)) == 3;
}

template <bool ComplexSolids>
LUCERNA_HD bool piece_contains(const GeometryView& geometry, const Piece& piece, Probe probe) {
    if (piece.frame != kNone) probe = probe.in_child(geometry.frames[piece.frame]);
    probe.tolerance = max(probe.tolerance, touch_tolerance(piece.size));
    const WideVec& p = probe.point;
    if (ComplexSolids && piece.curve == Curve::mesh) return mesh_contains(geometry, piece, probe);
    if (ComplexSolids && !piece.is_convex()) return probe.behind(general_surface(geometry, piece, p));

    if (piece.has(Piece::slab_z) && !within_slab(piece, probe, 2)) return false;
    if (piece.has(Piece::slab_xy) && !(within_slab(piece, probe, 0) && within_slab(piece, probe, 1))) return false;
    // Float settles all but the surfaces that the point is near.
    const float near = kFloatError * (max_abs(p.hi) + piece.size) + probe.tolerance;
    LUCERNA_ROLLED
    for (std::uint32_t i = 0; i < piece.plane_count; ++i) {
        const Plane& plane = geometry.planes[piece.first + i];
        const float rough = plane_value(plane, p.hi);
        if (rough > near || (rough > -near && !probe.behind({plane_value(plane, p), plane.hi.v}))) return false;
    }
    if (piece.curve == Curve::none) return true;
    const float rough = quadric_value(piece, p.hi);
    return rough <= -near || (rough <= near && probe.behind({quadric_value(piece, p), quadric_gradient(piece, p.hi)}));
}

LUCERNA_HD bool box_holds(const Test& test, Vec3 p, float margin) {
    const Vec3 below = test.low - p, above = p - test.high;
    return max(max(max(below.x, below.y), below.z), max(max(above.x, above.y), above.z)) <= margin;
}

/// The exact test of a solid.
template <bool ComplexSolids>
LUCERNA_HD_COLD bool solid_contains(const GeometryView& geometry, Shell shell, Probe probe) {
    if (!shell.has_program()) {
        return is_item(shell.root) &&
               piece_contains<ComplexSolids>(geometry, geometry.pieces[shell.root & ~kLeaf], probe);
    }
    std::uint32_t at = shell.program;
    while (at < kInsideSolid) {
        const Test& test = geometry.tests[at];
        const bool inside =
            box_holds(test, probe.point.hi, probe.tolerance) &&
            (test.piece == kNone || piece_contains<ComplexSolids>(geometry, geometry.pieces[test.piece], probe));
        at = inside ? test.if_inside : test.if_outside;
    }
    return at == kInsideSolid;
}

/// An answer of the quick test.
struct Verdict {
    bool inside;
    bool sure;
};

/// A piece's function tells nothing where it is smaller than this. `margin` is the error of the point.
LUCERNA_HD float ambiguity_margin(const Piece& piece, float margin) {
    return margin + kFloatError * piece.size + touch_tolerance(0);
}

LUCERNA_HD Verdict verdict_of(float value, const Piece& piece, float margin) {
    const bool sure = std::fabs(value) > ambiguity_margin(piece, margin);
    return {value < 0, sure};
}

LUCERNA_HD Verdict classify_in_simple(const GeometryView& geometry, const Piece& piece, Vec3 p, float margin) {
    return verdict_of(convex_value(geometry, piece, p), piece, margin);
}

/// `p` is in the solid's coordinates, and may be wrong by `margin`. It has just passed `joint`, unless that is 0.
template <bool ComplexSolids>
LUCERNA_HD Verdict classify_in_piece(const GeometryView& geometry, std::uint32_t index, Vec3 p, float margin,
                                     std::uint32_t joint = 0) {
    const Piece& piece = geometry.piece(index);
    if (piece.frame != kNone) p = geometry.frames[piece.frame].rough_point_to_child({p, {}});
    if (!ComplexSolids || piece.is_convex())
        return verdict_of(convex_value(geometry, piece, p, piece.begins_at(joint)), piece, margin * piece.stretch);
    return verdict_of(piece.curve == Curve::mesh ? 0 : general_surface(geometry, geometry.pieces[index], p).value,
                      piece, margin * piece.stretch);
}

/// The quick test of a solid. A piece that cannot tell gives whichever answer favours `hoped`, and so does `crossed`,
/// whose surface the point is known to be on. An answer other than `hoped` is therefore always sure.
template <bool ComplexSolids>
LUCERNA_HD Verdict classify_in_solid(const GeometryView& geometry, Shell shell, Vec3 p, float margin, bool hoped,
                                     std::uint32_t crossed = kNone, std::uint32_t joint = 0) {
    Test test{.if_inside = kInsideSolid, .if_outside = kOutsideSolid, .piece = shell.root & ~kLeaf};
    if (shell.root == kNone) return {false, true};
    bool sure = true;
    for (std::uint32_t at = shell.program;;) {
        bool inside = true;
        if (at < Shell::kBox) {
            test = geometry.tests[at];
            inside = box_holds(test, p, margin);
        }
        if (inside && test.piece != kNone) {
            inside = hoped != geometry.piece(test.piece).has(Piece::negative);
            if (test.piece != crossed) {
                const Verdict verdict = classify_in_piece<ComplexSolids>(geometry, test.piece, p, margin, joint);
                if (verdict.sure) inside = verdict.inside;
                sure = sure && verdict.sure;
            }
        }
        at = inside ? test.if_inside : test.if_outside;
        if (at >= kInsideSolid) return {at == kInsideSolid, sure || (at == kInsideSolid) != hoped};
    }
}

}  // namespace lucerna
