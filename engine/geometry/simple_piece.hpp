// Most volumes are one convex piece, in their own coordinates. Such a piece has quicker answers than the general ones.
#pragma once

#include "geometry/piece_ray.hpp"

namespace lucerna {

/// The largest of a convex piece's functions: negative inside.
LUCERNA_HD float convex_value(const GeometryView& geometry, const Piece& piece, Vec3 p, bool between_ends = false) {
    float value = -kInfinity;
    if (piece.has(Piece::slab_xy)) value = max(std::fabs(p.x) - piece.half.x, std::fabs(p.y) - piece.half.y);
    if (piece.has(Piece::slab_z) && !between_ends) value = max(value, std::fabs(p.z) - piece.half.z);
    if (piece.curve == Curve::quadric) value = max(value, quadric_value(piece, p));
    LUCERNA_ROLLED
    for (std::uint32_t i = 0; i < piece.plane_count; ++i) {
        value = max(value, plane_value(geometry.planes[piece.first + i], p));
    }
    return value;
}

/// The first of the surfaces that a ray leaves, in float. `size` is that of their piece.
class FirstExit {
public:
    LUCERNA_HD explicit FirstExit(float size)
        : touch_(4 * touch_tolerance(size)), rough_(2 * kFloatError * size + touch_tolerance(0)) {}

    /// A surface whose function is `-depth` at the origin, and rises by `slope` in each mm.
    LUCERNA_HD void flat(float depth, float slope, std::uint32_t face) {
        const float per_unit = 1 / max(slope, 1e-20f);
        leave(depth * per_unit, rough_ * per_unit, face);
    }

    /// Its error is that of its own coordinate, which is far less across a plate or a fibre than along it.
    LUCERNA_HD void slab(std::uint32_t axis, float x, float slope, float half) {
        const float per_unit = 1 / max(std::fabs(slope), 1e-20f), rough = 2 * kFloatError * half + touch_;
        leave((half - (slope < 0 ? -x : x)) * per_unit, rough * per_unit, 2 * axis + (slope < 0 ? 0 : 1));
    }

    /// From within, the terms of the discriminant have one sign and cannot cancel.
    LUCERNA_HD void quadric(const Piece& piece, Vec3 p, Vec3 d) {
        const float a =
            max(piece.squares.x * d.x * d.x + piece.squares.y * d.y * d.y + piece.squares.z * d.z * d.z, 1e-20f);
        const float b = 0.5f * dot(quadric_gradient(piece, p), d), c = quadric_value(piece, p);
        const float discriminant = max(b * b - a * c, 0.0f), noise = a * rough_;
        const float per_unit = inverse_sqrt(discriminant + noise + 1e-36f), q = std::sqrt(discriminant);
        leave((b > 0 ? -c : q - b) / (b > 0 ? q + b : a), rough_ * per_unit, kCurvedFace);
        if (discriminant < noise) rival_low_ = -kInfinity;
    }

    LUCERNA_HD Candidate found() const { return {max(t_, 0.0f), low_, high_, face_, high_ < rival_low_}; }

private:
    LUCERNA_HD void leave(float t, float error, std::uint32_t face) {
        const float low = t - error;
        if (t < t_) face_ = face;
        t_ = min(t_, t);
        rival_low_ = min(rival_low_, max(low_, low));
        low_ = min(low_, low);
        high_ = min(high_, t + error);
    }

    float touch_, rough_;  ///< the second is the error of the functions
    float t_ = kInfinity, low_ = kInfinity, high_ = kInfinity;
    float rival_low_ = kInfinity;  ///< of the second exit: if it overlaps the first, the ray is at an edge
    std::uint32_t face_ = 0;
};

/// Where a ray from within a simple piece leaves it.
LUCERNA_HD Candidate leave_simple(const GeometryView& geometry, const Piece& piece, Vec3 origin, Vec3 direction) {
    FirstExit exit(piece.size);
    if (piece.has(Piece::slab_xy)) {
        exit.slab(0, origin.x, direction.x, piece.half.x);
        exit.slab(1, origin.y, direction.y, piece.half.y);
    }
    if (piece.has(Piece::slab_z)) exit.slab(2, origin.z, direction.z, piece.half.z);
    LUCERNA_ROLLED
    for (std::uint32_t i = 0; i < piece.plane_count; ++i) {
        const Plane& plane = geometry.planes[piece.first + i];
        const float slope = dot(plane.hi.v, direction);
        if (slope >= 0) exit.flat(-plane_value(plane, origin), slope, kFirstPlaneFace + i);
    }
    if (piece.curve == Curve::quadric) exit.quadric(piece, origin, direction);
    return exit.found();
}

}  // namespace lucerna
