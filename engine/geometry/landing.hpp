// Puts a point that a float search has brought near a face exactly on it.
#pragma once

#include "geometry/search.hpp"

namespace lucerna {

/// In the solid's coordinates.
struct Landing {
    Vec3 normal;  ///< unit, and facing the ray
    Vec3 moved;
    float blur;  ///< the distance over which the surface's function changes by 1
};

/// `p + step`, with an error relative to the step, which is meant to be of the size of a float's rounding.
LUCERNA_HD WideVec nudged(const WideVec& p, Vec3 step) {
    return join(tidy({p.hi.x, p.lo.x + step.x}), tidy({p.hi.y, p.lo.y + step.y}), tidy({p.hi.z, p.lo.z + step.z}));
}

/// Whether a ray that crosses this face comes from the outside of its piece.
LUCERNA_HD bool comes_from_outside(const Nearest& nearest, const Piece& piece) {
    return (nearest.daughter != kNone) != piece.has(Piece::negative);
}

/// The furthest that rounding can have left the probe from the face.
LUCERNA_HD float landing_range(const Piece& piece, const Nearest& nearest, const Probe& probe) {
    return 4 * kFloatError * (nearest.t + max_abs(probe.point.hi) + piece.size);
}

/// One round of Newton's method. The probe leans along the ray, and moves along it unless it grazes. Returns how far:
/// less than the piece's `settle` once it has landed.
template <bool ComplexSolids>
LUCERNA_HD float approach(const GeometryView& geometry, const Piece& piece, const Nearest& nearest, float range,
                          Probe& probe, Landing& landing) {
    WideVec local = probe.point;
    if (piece.frame != kNone) local = geometry.frames[piece.frame].point_to_child(local);
    SurfaceValue surface = face_surface<ComplexSolids>(geometry, piece, nearest.piece, nearest.face, local);
    if (piece.frame != kNone) surface.gradient = geometry.frames[piece.frame].to_parent(surface.gradient);

    const float steepness2 = dot(surface.gradient, surface.gradient);
    landing.blur = inverse_sqrt(max(steepness2, 1e-30f));
    if (steepness2 < 1e-30f) {  // the apex of a cone
        landing.normal = -probe.lean;
        return 0;
    }
    const float height = surface.value * landing.blur;
    const Vec3 normal = landing.blur * surface.gradient;
    const float slope = dot(normal, probe.lean);
    const bool grazing = std::fabs(slope) < 0x1p-6f;
    const float length = grazing ? -height : -height / slope;
    const bool moves =
        nearest.t > 0 && std::fabs(surface.value) < range * piece.stretch && std::fabs(height) < 64 * range;
    if (moves) {
        const Vec3 correction = grazing ? length * normal : length * probe.lean;
        probe.point = nudged(probe.point, correction);
        landing.moved = landing.moved + correction;
    }
    landing.normal = comes_from_outside(nearest, piece) ? normal : -normal;
    return moves ? std::fabs(length) : 0;
}

template <bool ComplexSolids>
LUCERNA_HD Landing land(const GeometryView& geometry, const Nearest& nearest, Probe& probe) {
    const Piece& piece = geometry.piece(nearest.piece);
    const float range = landing_range(piece, nearest, probe);
    Landing landing{};
    LUCERNA_ROLLED
    for (int round = 0;; ++round) {
        if (approach<ComplexSolids>(geometry, piece, nearest, range, probe, landing) < piece.settle || round == 3)
            return landing;
    }
}

/// For a sure crossing of a slab's side, in a piece with no frame. One coordinate just takes its known value.
LUCERNA_HD Landing land_on_slab(const Piece& piece, const Nearest& nearest, Probe& probe) {
    const std::uint32_t axis = nearest.face / 2;
    const float sign = nearest.face % 2 == 0 ? -1.0f : 1.0f;
    const auto on_axis = [axis](Vec3 there, Vec3 elsewhere) {
        return Vec3{axis == 0 ? there.x : elsewhere.x, axis == 1 ? there.y : elsewhere.y,
                    axis == 2 ? there.z : elsewhere.z};
    };
    const WideVec before = probe.point;
    probe.point = {on_axis(sign * piece.half, before.hi), on_axis(sign * piece.half_lo, before.lo)};
    const float facing = comes_from_outside(nearest, piece) ? sign : -sign;
    return {on_axis({facing, facing, facing}, {}), difference(probe.point, before), 1};
}

template <bool ComplexSolids>
LUCERNA_HD Landing land_surely(const GeometryView& geometry, const Nearest& nearest, Probe& probe) {
    const Piece& piece = geometry.piece(nearest.piece);
    const bool on_slab = nearest.face < kCurvedFace && piece.frame == kNone;
    return on_slab ? land_on_slab(piece, nearest, probe) : land<ComplexSolids>(geometry, nearest, probe);
}

}  // namespace lucerna
