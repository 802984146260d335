// Where a line enters or leaves a convex piece.
#pragma once

#include "geometry/piece_ray.hpp"

namespace lucerna {

/// Clips a line against one surface after another, carrying the error of every root along. Only the entry is followed
/// in detail: an exit is the entry of the reversed line.
template <bool Precise>
class ConvexClip {
public:
    LUCERNA_HD explicit ConvexClip(const PieceRay<Precise>& ray) : ray_(ray) {}

    LUCERNA_HD void slab(std::uint32_t axis, Wide x, float slope, Wide half) {
        const float sign = slope < 0 ? -1.0f : 1.0f;
        const float front = Precise ? ray_.snap(slab_value(-sign, x, half)) : -sign * x.hi - half.hi;
        const float back = Precise ? ray_.snap(slab_value(sign, x, half)) : sign * x.hi - half.hi;
        if (ray_.lies_in(front, -std::fabs(slope)) || ray_.lies_in(back, std::fabs(slope))) return ambiguous();
        const float per_unit = 1 / max(std::fabs(slope), 1e-20f);
        const float in = front * per_unit, out = -back * per_unit;
        enter(in, ray_.slab_error(in, per_unit, x.hi, half.hi), 2 * axis + (slope < 0 ? 1 : 0));
        leave(out, ray_.slab_error(out, per_unit, x.hi, half.hi));
    }

    LUCERNA_HD void plane(const Plane& plane, std::uint32_t face) {
        const float value = ray_.value(plane), slope = dot(plane.hi.v, ray_.direction);
        if (ray_.lies_in(value, slope)) return ambiguous();
        const float per_unit = 1 / max(std::fabs(slope), 1e-20f);
        if (slope < 0) {
            enter(value * per_unit, ray_.error(value * per_unit, per_unit), face);
        } else {
            leave(-value * per_unit, ray_.error(value * per_unit, per_unit));
        }
    }

    /// Solves a s^2 + 2 b s + c = 0 from a point near the piece, since from afar the terms cancel. With `must_hit`
    /// the line is known to pass through.
    LUCERNA_HD void quadric(const Piece& piece, bool reversed, bool must_hit) {
        const Vec3 d = ray_.direction;
        const float start = quadric_start(piece, reversed);
        const WideVec p = Precise ? advance(ray_.origin, start, d) : WideVec{ray_.origin.hi + start * d, {}};
        const float c = Precise ? ray_.snap(quadric_value(piece, p)) : quadric_value(piece, p.hi);
        const Vec3 gradient = quadric_gradient(piece, p.hi);
        const bool at_apex = Precise && c == 0 && max_abs(gradient) < 0x1p-14f;  // where the gradient is all rounding
        const float b = at_apex ? 0 : 0.5f * dot(gradient, d);
        float a = piece.squares.x * d.x * d.x + piece.squares.y * d.y * d.y + piece.squares.z * d.z * d.z;
        if (b >= 0 && ray_.lies_in(c, b + std::fabs(a) * piece.size)) return ambiguous();
        if (std::fabs(a) < 1e-20f) a = 1e-20f;

        const float discriminant = b * b - a * c, noise = std::fabs(a) * (Precise ? ray_.touch : ray_.rough);
        if (discriminant < noise) {
            ambiguous();
            if (discriminant < (Precise ? 0 : -noise) && a > 0 && !must_hit) out_high_ = -kInfinity;
        }
        const float q = std::sqrt(max(discriminant, 0.0f)), w = -(b + std::copysign(q, b));
        const float far = w / a, near = q > 0 ? c / w : far;
        const float falling = start + (std::signbit(b) ? near : far), rising = start + (std::signbit(b) ? far : near);
        const float per_unit = inverse_sqrt(max(discriminant, 0.0f) + noise + 1e-36f);

        // A line steeper than a cone meets both its halves. Ours opens towards where the linear term falls.
        const bool opening = piece.linear * d.z < 0;
        if (a > 0 || opening) enter(falling, ray_.error(falling, per_unit), kCurvedFace);
        if (a > 0 || !opening) leave(rising, ray_.error(rising, per_unit));
    }

    LUCERNA_HD bool misses() const { return in_low_ > out_high_; }

    LUCERNA_HD Candidate entry(bool must_hit) const {
        if (must_hit) return {in_, in_low_, in_high_, face_, Precise || (sure_ && rival_high_ < in_low_)};
        if (misses()) return {};
        const float high = min(in_high_, out_high_);
        return {min(in_, high), in_low_, high, face_, sure_ && rival_high_ < in_low_ && in_high_ < out_low_};
    }

private:
    LUCERNA_HD void ambiguous() { sure_ = false; }

    LUCERNA_HD void enter(float t, float error, std::uint32_t face) {
        if (t > in_) face_ = face;
        in_ = max(in_, t);
        in_low_ = max(in_low_, t - error);
        rival_high_ = max(rival_high_, min(in_high_, t + error));
        in_high_ = max(in_high_, t + error);
    }

    LUCERNA_HD void leave(float t, float error) {
        out_low_ = min(out_low_, t - error);
        out_high_ = min(out_high_, t + error);
    }

    /// The closest approach to the piece's centre, in units of its box so that for a wire it is near the axis, kept
    /// within what is left of the line. A precise ray stays at its origin when that is near enough, since only there
    /// is the surface's value exact.
    LUCERNA_HD float quadric_start(const Piece& piece, bool reversed) const {
        const Vec3 d = ray_.direction;
        const Vec3 weighted{piece.metric.x * d.x, piece.metric.y * d.y, piece.metric.z * d.z};
        const float over_speed = inverse_sqrt(dot(weighted, d)), margin = 2 * over_speed;
        const float closest = -dot(ray_.origin.hi, weighted) * over_speed * over_speed;
        const float start = Precise ? clamp(0.0f, closest - margin, closest + margin) : closest;
        const float within = min(max(start, in_low_), out_high_);
        if (std::fabs(within - closest) > 2 * margin) return start;
        return Precise && (within < 0) != reversed ? 0.0f : within;
    }

    const PieceRay<Precise>& ray_;
    float in_ = -kInfinity, in_low_ = -kInfinity, in_high_ = -kInfinity;
    float rival_high_ = -kInfinity;  ///< of the last entry but one: if it overlaps the last, the line is at an edge
    float out_low_ = kInfinity, out_high_ = kInfinity;
    std::uint32_t face_ = 0;
    bool sure_ = true;
};

/// Where the line enters the piece, or else where it leaves; behind the origin too. A line that is `within` the piece
/// always leaves it, whatever rounding has done to its origin.
template <bool Precise>
LUCERNA_HD Candidate cross_convex(const GeometryView& geometry, const Piece& piece, PieceRay<Precise> ray,
                                  bool entering, bool within) {
    if (!entering) ray.direction = -ray.direction;
    ConvexClip<Precise> clip(ray);
    const WideVec half{piece.half, Precise ? piece.half_lo : Vec3{}};
    if (piece.has(Piece::slab_xy)) {
        clip.slab(0, ray.origin.x(), ray.direction.x, half.x());
        clip.slab(1, ray.origin.y(), ray.direction.y, half.y());
    }
    if (piece.has(Piece::slab_z)) clip.slab(2, ray.origin.z(), ray.direction.z, half.z());
    LUCERNA_ROLLED
    for (std::uint32_t i = 0; i < piece.plane_count; ++i) {
        clip.plane(geometry.planes[piece.first + i], kFirstPlaneFace + i);
    }
    if (piece.curve == Curve::quadric && (within || !clip.misses())) clip.quadric(piece, !entering, within);

    const Candidate found = clip.entry(within);
    if (entering || !found.exists()) return found;
    return {-found.t, -found.high, -found.low, found.face, found.sure};
}

}  // namespace lucerna
