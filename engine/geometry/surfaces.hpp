// The surface functions, in float and in float pairs. Points are in the piece's coordinates.
#pragma once

#include "geometry/model.hpp"

namespace lucerna {

struct SurfaceValue {
    float value;
    Vec3 gradient;
};

LUCERNA_HD float plane_value(const Plane& plane, Vec3 p) { return dot(plane.hi.v, p) + plane.hi.w; }

LUCERNA_HD float plane_value(const Plane& plane, const WideVec& p) {
    return (dot(WideVec{plane.hi.v, plane.lo.v}, p) + Wide{plane.hi.w, plane.lo.w}).hi;
}

/// The function of a slab's side, `sign * x - half`. The high parts cancel exactly when the result is small.
LUCERNA_HD float slab_value(float sign, Wide x, Wide half) { return (sign * x.hi - half.hi) + (sign * x.lo - half.lo); }

LUCERNA_HD float quadric_value(const Piece& piece, Vec3 p) {
    return piece.squares.x * p.x * p.x + piece.squares.y * p.y * p.y + (piece.squares.z * p.z + piece.linear) * p.z +
           piece.constant;
}

LUCERNA_HD float quadric_value(const Piece& piece, const WideVec& p) {
    const WideVec k{piece.squares, piece.squares_lo};
    const Wide across = accumulate(k.x() * (p.x() * p.x()), k.y() * (p.y() * p.y()));
    const Wide along = (k.z() * p.z() + Wide{piece.linear, piece.linear_lo}) * p.z();
    return (accumulate(across, along) + Wide{piece.constant, piece.constant_lo}).hi;
}

LUCERNA_HD Vec3 quadric_gradient(const Piece& piece, Vec3 p) {
    return {2 * piece.squares.x * p.x, 2 * piece.squares.y * p.y, 2 * piece.squares.z * p.z + piece.linear};
}

/// ((rho - R)^2 + z^2 - r^2) / 2r. The expanded quartic would lose all precision on a large, thin ring.
struct TorusSurface {
    Wide swept_radius, radius_squared, scale;

    LUCERNA_HD SurfaceValue at(Vec3 p) const {
        const float rho = std::sqrt(p.x * p.x + p.y * p.y), off = rho - swept_radius.hi;
        const float radial = off / max(rho, 1e-20f);
        return {(off * off + p.z * p.z - radius_squared.hi) * scale.hi,
                2 * scale.hi * Vec3{radial * p.x, radial * p.y, p.z}};
    }

    LUCERNA_HD float value(const WideVec& p) const {
        const Wide off = wide_sqrt(p.x() * p.x() + p.y() * p.y()) - swept_radius;
        return (accumulate(off * off, p.z() * p.z()) - radius_squared).hi * scale.hi;
    }
};

/// A horizontal line that moves with z: (a0 + a1 z) u + (b0 + b1 z) v + c0 + c1 z + c2 z^2, where (u, v) is
/// (x, y) - drift z rotated back by twist z. With no twist it is a saddle.
struct RuledSurface {
    Wide a0, a1, b0, b1, c0, c1, c2, twist, drift_x, drift_y;

    LUCERNA_HD SurfaceValue at(Vec3 p) const {
        const Vec2 turn = unit_circle(twist.hi * p.z * float(1 / kTwoPi));
        const float x = p.x - drift_x.hi * p.z, y = p.y - drift_y.hi * p.z;
        const float u = turn.x * x + turn.y * y, v = turn.x * y - turn.y * x;
        const float a = a0.hi + a1.hi * p.z, b = b0.hi + b1.hi * p.z;
        const float by_x = a * turn.x - b * turn.y, by_y = a * turn.y + b * turn.x;
        const float by_z = a1.hi * u + b1.hi * v + twist.hi * (a * v - b * u) - by_x * drift_x.hi - by_y * drift_y.hi +
                           c1.hi + 2 * c2.hi * p.z;
        return {a * u + b * v + c0.hi + (c1.hi + c2.hi * p.z) * p.z, {by_x, by_y, by_z}};
    }

    LUCERNA_HD float value(const WideVec& p) const {
        const Wide z = p.z(), x = p.x() - drift_x * z, y = p.y() - drift_y * z, angle = tidy(twist * z);
        const Wide cos = series(angle, 1), sin = tidy(angle * series(angle, 2));
        const Wide u = cos * x + sin * y, v = cos * y - sin * x;
        return (accumulate((a0 + a1 * z) * u, (b0 + b1 * z) * v) + (c0 + (c1 + c2 * z) * z)).hi;
    }

private:
    /// cos x for `first` = 1, and sin(x) / x for 2, by Taylor's series: good to 2^-48 within 2 radians.
    LUCERNA_HD static Wide series(Wide x, int first) {
        const Wide x2 = tidy(x * x), one{1, 0};
        Wide sum = one;
        for (int n = first + 20; n > 0; n -= 2) {
            const auto divisor = float(n * (n + 1));
            const float inverse = 1 / divisor;
            sum = one - tidy(sum * x2) * Wide{inverse, (one - exact_product(inverse, divisor)).hi * inverse};
        }
        return sum;
    }
};

template <class Surface>
LUCERNA_HD const Surface& coefficients_of(const GeometryView& geometry, const Piece& piece) {
    return *reinterpret_cast<const Surface*>(&geometry.coefficients[piece.first]);
}

/// A hyperboloid, torus or ruled surface.
LUCERNA_HD_COLD SurfaceValue general_surface(const GeometryView& geometry, const Piece& piece, Vec3 p) {
    if (piece.curve == Curve::torus) return coefficients_of<TorusSurface>(geometry, piece).at(p);
    if (piece.curve == Curve::ruled) return coefficients_of<RuledSurface>(geometry, piece).at(p);
    return {quadric_value(piece, p), quadric_gradient(piece, p)};
}

LUCERNA_HD_COLD SurfaceValue general_surface(const GeometryView& geometry, const Piece& piece, WideVec p) {
    const float value = piece.curve == Curve::torus   ? coefficients_of<TorusSurface>(geometry, piece).value(p)
                        : piece.curve == Curve::ruled ? coefficients_of<RuledSurface>(geometry, piece).value(p)
                                                      : quadric_value(piece, p);
    return {value, general_surface(geometry, piece, p.hi).gradient};
}

/// The surface that carries a round wall, in float.
LUCERNA_HD SurfaceValue ring_surface(const Piece& wall, Vec3 p) {
    if (wall.wall_face == kCurvedFace) return {quadric_value(wall, p), quadric_gradient(wall, p)};
    if (wall.wall_face == kLowEnd) return {-p.z - wall.half.z, {0, 0, -1}};
    return {p.z - wall.half.z, {0, 0, 1}};
}

/// The surface that carries a face, evaluated in float pairs. `index` is that of the piece.
template <bool ComplexSolids>
LUCERNA_HD SurfaceValue face_surface(const GeometryView& geometry, const Piece& piece, std::uint32_t index,
                                     std::uint32_t face, const WideVec& p) {
    if (face < kCurvedFace) {
        const int axis = int(face / 2);
        const float sign = face % 2 == 0 ? -1.0f : 1.0f;
        return {slab_value(sign, {p.hi[axis], p.lo[axis]}, {piece.half[axis], piece.half_lo[axis]}),
                {axis == 0 ? sign : 0, axis == 1 ? sign : 0, axis == 2 ? sign : 0}};
    }
    if (face >= kFirstPlaneFace) {
        const Plane& plane = geometry.planes[piece.first + face - kFirstPlaneFace];
        return {plane_value(plane, p), plane.hi.v};
    }
    if (ComplexSolids && !piece.is_convex()) return general_surface(geometry, geometry.pieces[index], p);
    return {quadric_value(piece, p), quadric_gradient(piece, p.hi)};
}

}  // namespace lucerna
