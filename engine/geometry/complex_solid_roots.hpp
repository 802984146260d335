// Where a ray crosses a piece that is not convex: a hyperboloid, a torus, a ruled surface or a mesh.
#pragma once

#include "geometry/piece_ray.hpp"

namespace lucerna {

/// A surface function along a ray, signed so that the wanted crossings are where it rises.
template <bool Precise>
class Profile {
public:
    struct Sample {
        float t, value, slope;
    };

    LUCERNA_HD Profile(const GeometryView& geometry, const Piece& piece, const PieceRay<Precise>& ray, bool entering)
        : geometry_(geometry), piece_(piece), ray_(ray), sign_(entering ? -1.0f : 1.0f) {}

    LUCERNA_HD Sample at(float t) const {
        const SurfaceValue surface = Precise
                                         ? general_surface(geometry_, piece_, advance(ray_.origin, t, ray_.direction))
                                         : general_surface(geometry_, piece_, ray_.origin.hi + t * ray_.direction);
        return {t, sign_ * surface.value - bias_, sign_ * dot(surface.gradient, ray_.direction)};
    }

    /// The turning point between two samples of opposite slope, by false position with the Illinois rule.
    LUCERNA_HD Sample turning_point(Sample a, Sample b) const {
        const float flat = 0x1p-22f * max(std::fabs(a.slope), std::fabs(b.slope));
        float weight = a.slope;
        for (int i = 0; i < 24 && std::fabs(b.slope) > flat; ++i) {
            const Sample next = at(b.t + (a.t - b.t) * (b.slope / (b.slope - weight)));
            if ((next.slope > 0) == (b.slope > 0)) {
                weight *= 0.5f;
            } else {
                a = b;
                weight = b.slope;
            }
            b = next;
        }
        return b;
    }

    /// The root between a sample below zero and a later one above, by Newton's method kept within the bracket.
    LUCERNA_HD Candidate root(Sample below, Sample above) const {
        const float goal = Precise ? 0.25f * ray_.touch : 0.125f * ray_.rough;
        Sample best = at(below.t < 0 && above.t > 0 ? 0.0f : 0.5f * (below.t + above.t));
        for (int i = 0; i < 48 && std::fabs(best.value) > goal; ++i) {
            (best.value < 0 ? below : above) = best;
            float t = best.t - best.value * finite_inverse(best.slope);
            if (t == best.t) break;
            if (!(t > below.t && t < above.t)) t = 0.5f * (below.t + above.t);
            if (t == below.t || t == above.t) break;
            best = at(t);
        }
        const float error = ray_.error(best.t, 1 / max(best.slope, 1e-6f));
        return {best.t, best.t - error, best.t + error, kCurvedFace, best.slope > 0x1p-8f};
    }

    /// The crossing, if any, that a precise origin has just passed. An origin that touches the surface is
    /// put on it, by shifting the whole profile.
    LUCERNA_HD Candidate at_origin(Sample& origin) {
        const bool on = std::fabs(origin.value) <= ray_.touch;
        if (on) {
            bias_ = origin.value;
            origin.value = 0;
        }
        const bool passed = !on && origin.value > 0 && origin.value < 4 * ray_.rough;
        return passed ? Candidate{-ray_.touch, -ray_.touch, -ray_.touch, kCurvedFace, false} : Candidate{};
    }

private:
    const GeometryView& geometry_;
    const Piece& piece_;
    const PieceRay<Precise>& ray_;
    float sign_, bias_ = 0;
};

/// Cuts a stretch of a ray into bands, in each of which a surface function turns at most once.
class Bands {
public:
    /// A quarter turn takes 51. Only a solid that is thinner than the ray's rounding error would ask for more than
    /// this.
    static constexpr int kMaxBands = 256;

    LUCERNA_HD Bands(const GeometryView& geometry, const Piece& piece, Vec3 p, Vec3 d, float begin, float end)
        : begin_(begin), end_(end) {
        if (piece.curve == Curve::ruled) {
            const float twist = coefficients_of<RuledSurface>(geometry, piece).twist.hi;
            count_ += int(min(32 * std::fabs(twist * d.z) * (end - begin), float(kMaxBands - 1)));
        } else if (piece.curve == Curve::torus) {
            // The second derivative goes as |d|^2 - R L^2 / rho^3, where L is the ray's moment about the axis.
            const float speed2 = max(d.x * d.x + d.y * d.y, 1e-30f), moment2 = square(p.x * d.y - p.y * d.x);
            const float radius = coefficients_of<TorusSurface>(geometry, piece).swept_radius.hi;
            const float rho2 = square(std::cbrt(radius * moment2 / dot(d, d)));
            const float middle = -(p.x * d.x + p.y * d.y) / speed2;
            // Through the axis the two inflections meet in a kink, which gets a narrow band of its own.
            const float width = std::sqrt(max(rho2 - moment2 / speed2, square(0x1p-14f * piece.size)) / speed2);
            inflections_ = {clamp(middle - width, begin, end), clamp(middle + width, begin, end)};
            count_ = 3;
            torus_ = true;
        }
    }

    LUCERNA_HD int count() const { return count_; }
    LUCERNA_HD float end_of(int band) const {
        if (band == count_ - 1) return end_;
        if (torus_) return band == 0 ? inflections_.x : inflections_.y;
        return begin_ + (end_ - begin_) * float(band + 1) / float(count_);
    }

private:
    float begin_, end_;
    Vec2 inflections_{};
    int count_ = 1;
    bool torus_ = false;
};

template <bool Precise>
LUCERNA_HD bool lies_ahead(const Candidate& candidate, float after) {
    return candidate.t > after && (Precise || candidate.high >= 0);
}

template <bool Precise>
LUCERNA_HD Candidate cross_curve(const GeometryView& geometry, const Piece& piece, const PieceRay<Precise>& ray,
                                 bool entering, float after) {
    float begin = -kInfinity, end = kInfinity;
    for (int axis = 0; axis < 3; ++axis) {
        const float inverse = finite_inverse(ray.direction[axis]), middle = -ray.origin.hi[axis] * inverse;
        const float width = (piece.half[axis] + 4 * ray.rough) * std::fabs(inverse);
        begin = max(begin, middle - width);
        end = min(end, middle + width);
    }
    // A precise ray starts from its origin, so that its roots agree with the point test there.
    if (Precise) begin = max(begin, 0.0f);
    if (begin >= end || end < 0) return {};

    Profile<Precise> profile(geometry, piece, ray, entering);
    const Bands bands(geometry, piece, ray.origin.hi, ray.direction, begin, end);
    auto from = profile.at(begin);
    if (!Precise && from.value < ray.rough) from.value = min(from.value, 0.0f);  // a crossing at the rim of the box
    if (Precise && begin == 0) {
        const Candidate here = profile.at_origin(from);
        if (here.exists() && here.t > after) return here;
    }
    for (int band = 0; band < bands.count(); ++band) {
        const auto to = profile.at(bands.end_of(band));
        auto below = from, above = to;
        if ((from.slope > 0) != (to.slope > 0) && to.t > from.t) {
            const auto turn = profile.turning_point(from, to);
            const Candidate graze{turn.t, from.t, to.t, kCurvedFace, false};
            if (!Precise && std::fabs(turn.value) < ray.rough && lies_ahead<Precise>(graze, after)) return graze;
            if (from.slope > 0 && turn.value > to.value) above = turn;
            if (from.slope <= 0 && turn.value < from.value) below = turn;
        }
        if (below.value <= 0 && above.value > 0) {
            const Candidate found = profile.root(below, above);
            if (lies_ahead<Precise>(found, after)) return found;
        }
        from = to;
    }
    return {};
}

/// A facet is its own plane, followed by one through each edge. It is one-sided, and widened by its error, so that no
/// ray slips between two.
template <bool Precise>
LUCERNA_HD Candidate cross_facet(const GeometryView& geometry, const Piece& piece, std::uint32_t first,
                                 std::uint32_t plane_count, const PieceRay<Precise>& ray, bool entering) {
    const Plane* planes = &geometry.planes[piece.first + first];
    const float slope = dot(planes[0].hi.v, ray.direction);
    if (std::fabs(slope) < 1e-12f || (slope < 0) != entering) return {};
    const float t = -ray.value(planes[0]) / slope, error = ray.error(t, 1 / std::fabs(slope));

    float nearest = -kInfinity, farthest = -kInfinity;
    LUCERNA_ROLLED
    for (std::uint32_t edge = 1; edge < plane_count; ++edge) {
        const float drift = dot(planes[edge].hi.v, ray.direction), outside = ray.value(planes[edge]) + t * drift;
        const float margin = ray.error(t, 1) + error * std::fabs(drift) + piece.fringe;
        nearest = max(nearest, outside - margin);
        farthest = max(farthest, outside + margin);
    }
    if (nearest > 0) return {};
    return {t, t - error, t + error, kFirstPlaneFace + first, farthest < 0};
}

template <bool Precise>
LUCERNA_HD Candidate cross_mesh(const GeometryView& geometry, const Piece& piece, const PieceRay<Precise>& ray,
                                bool entering, float after, float reach) {
    Pending stack[kMaxTreeDepth];
    RayWalk walk(geometry.nodes, piece.root, ray.origin.hi, ray.direction, stack);
    Candidate best;
    for (std::uint32_t triangle = walk.next(reach); triangle != kNone; triangle = walk.next(reach)) {
        const Candidate found =
            cross_facet(geometry, piece, kPlanesPerTriangle * triangle, kPlanesPerTriangle, ray, entering);
        if (!found.exists() || !lies_ahead<Precise>(found, after)) continue;

        const float low = min(best.low, found.low);
        const bool apart = found.high < best.low || best.high < found.low;
        if (found.t < best.t) best = found;
        best.low = low;
        best.sure = best.sure && apart;
        reach = min(reach, max(best.high, 0.0f));
    }
    return best;
}

/// The first crossing of the wanted sense beyond `after`.
template <bool Precise>
LUCERNA_HD_COLD Candidate cross_complex(const GeometryView& geometry, const Piece& piece, PieceRay<Precise> ray,
                                        bool entering, float after, float reach) {
    return piece.curve == Curve::mesh ? cross_mesh(geometry, piece, ray, entering, after, reach)
                                      : cross_curve(geometry, piece, ray, entering, after);
}

}  // namespace lucerna
