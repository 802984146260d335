#include "geometry/round_solids.hpp"

#include "geometry/flat_solids.hpp"

namespace lucerna {
namespace {

using shapes::PhiRange;

/// Angles that differ by less are equal.
constexpr double kSameAngle = 1e-12;

/// How far a bore runs on beyond the section it hollows, as a fraction of its length. The section's own ends cut it
/// off, so the solid is unchanged, and a ray down the bore meets no two faces at once.
constexpr double kOverrun = 0.0625;

Csg centred(Primitive primitive) {
    const DVec3 half = primitive.half;
    return leaf(std::move(primitive), {-half, half});
}

Bounds sector_bounds(double rmin, double rmax, PhiRange phi, double z_low, double z_high) {
    Bounds bounds;
    const auto add = [&](double r, double angle) {
        for (const double z : {z_low, z_high}) bounds.add(DVec3{r * std::cos(angle), r * std::sin(angle), z});
    };
    for (const double r : {rmin, rmax}) {
        add(r, phi.start);
        add(r, phi.start + phi.span);
    }
    const double first_quarter = std::ceil(phi.start / (kPi / 2));
    for (int i = 0; i < 4 && (first_quarter + i) * kPi / 2 <= phi.start + phi.span; ++i) {
        add(rmax, (first_quarter + i) * kPi / 2);
    }
    return bounds;
}

/// Keeps the part of `body` within `phi`, and takes `bounds` for the result's. The body is a primitive on the z axis.
Csg cut_to_phi(Csg body, PhiRange phi, const Bounds& bounds) {
    body.bounds = bounds;
    if (phi.full()) return body;
    const double end = phi.start + phi.span;
    const bool narrow = phi.span <= kPi + kSameAngle;
    if (narrow && body.primitive.curve <= Curve::quadric) {
        for (const HalfSpace& plane : wedge(phi.start, end)) body.primitive.planes.push_back(plane);
        return body;
    }
    Csg cut = centred({.pose = body.primitive.pose,
                       .half = body.primitive.half,
                       .planes = narrow ? wedge(phi.start, end) : wedge(end, phi.start + kTwoPi)});
    return narrow ? both(std::move(body), std::move(cut)) : without(std::move(body), std::move(cut));
}

/// A cone or cylinder from `z_low` to `z_high` with those radii, and `overrun` longer at each end. Its section may be
/// an ellipse, with the radii times `axes`.
Csg frustum(double z_low, double z_high, DVec2 radii, double overrun = 0, DVec2 axes = {1, 1}) {
    const double half_z = (z_high - z_low) / 2, middle = (radii.x + radii.y) / 2;
    const double slope = (radii.y - radii.x) / (2 * half_z), reach = half_z * (1 + 2 * overrun);
    const double widest = middle + std::fabs(slope) * reach;
    return centred({.pose = Affine::translation({0, 0, z_low + half_z}),
                    .half = {widest * axes.x, widest * axes.y, reach},
                    .slab_z = true,
                    .curve = Curve::quadric,
                    .squares = {1 / square(axes.x), 1 / square(axes.y), -square(slope)},
                    .linear = -2 * middle * slope,
                    .constant = -square(middle)});
}

Csg ball(double radius) {
    return centred(
        {.half = {radius, radius, radius}, .curve = Curve::quadric, .squares = {1, 1, 1}, .constant = -square(radius)});
}

Csg round_section(const Trapezoid& t, PhiRange phi) {
    const Bounds bounds = sector_bounds(min(t.left.x, t.left.y), max(t.right.x, t.right.y), phi, t.low, t.high);
    Csg body = cut_to_phi(frustum(t.low, t.high, t.right), phi, bounds);
    if (max(t.left.x, t.left.y) <= 0) return body;
    return without(std::move(body), frustum(t.low, t.high, t.left, kOverrun));
}

/// Sides `first` to `last` of a polyhedra section with the corner radii `radii`, closed through the axis if need be.
Csg faceted_frustum(const Trapezoid& t, DVec2 radii, PhiRange phi, int sides, int first, int last) {
    const bool closed = phi.full() && last - first == sides;
    Polygon bottom, top;
    for (int corner = first; corner < last + (closed ? 0 : 1); ++corner) {
        const double angle = phi.start + phi.span * corner / sides;
        bottom.push_back({radii.x * std::cos(angle), radii.x * std::sin(angle)});
        top.push_back({radii.y * std::cos(angle), radii.y * std::sin(angle)});
    }
    if (!closed) {
        bottom.push_back({0, 0});
        top.push_back({0, 0});
    }
    return prism(bottom, top, t.low, t.high);
}

Csg faceted_section(const Trapezoid& t, PhiRange phi, int sides) {
    // Runs of sides within half a turn are convex.
    const int run = phi.full() ? sides : max(1, int((kPi + kSameAngle) / (phi.span / sides)));
    Csg section;
    for (int first = 0; first < sides; first += run) {
        const int last = min(first + run, sides);
        Csg body = faceted_frustum(t, t.right, phi, sides, first, last);
        if (max(t.left.x, t.left.y) > 0) {
            // The bore keeps only its own sides; the body's ends and phi planes cut it off.
            Csg bore = faceted_frustum(t, t.left, phi, sides, first, last);
            bore.primitive.planes.resize(min(bore.primitive.planes.size(), std::size_t(last - first)));
            bore.primitive.half.z *= 1 + 2 * kOverrun;
            bore.bounds = bore.bounds.padded(kOverrun * (t.high - t.low));
            body = without(std::move(body), std::move(bore));
        }
        section = either(std::move(section), std::move(body));
    }
    return section;
}

/// Keeps the part of a sphere's `body` that is further than `theta` from the pole at z = `pole` * radius.
Csg cut_to_theta(Csg body, double theta, double pole, double radius) {
    if (theta < kSameAngle) return body;
    const double reach = radius * (1 + kOverrun);
    if (std::fabs(theta - kPi / 2) < kSameAngle) {
        return both(std::move(body), centred({.half = {reach, reach, reach}, .planes = {{{0, 0, pole}, 0}}}));
    }
    const double rim = reach * std::fabs(std::tan(theta));
    Csg cone = (theta < kPi / 2) == (pole > 0) ? frustum(0, reach, {0, rim}) : frustum(-reach, 0, {rim, 0});
    cone.primitive.half.x = cone.primitive.half.y = min(rim, reach);
    return theta < kPi / 2 ? without(std::move(body), std::move(cone)) : both(std::move(body), std::move(cone));
}

/// The inside of r^2 = radius^2 + (slope z)^2, within the box `half`.
Csg hyperboloid_of(double radius, double slope, DVec3 half) {
    return centred({.half = half,
                    .curve = slope == 0 ? Curve::quadric : Curve::hyperboloid,
                    .squares = {1, 1, -square(slope)},
                    .constant = -square(radius)});
}

}  // namespace

std::vector<HalfSpace> wedge(double start, double end) {
    std::vector<HalfSpace> planes{{{std::sin(start), -std::cos(start), 0}, 0}};
    if (end - start < kPi - kSameAngle) planes.push_back({{-std::sin(end), std::cos(end), 0}, 0});
    return planes;
}

Primitive cone_between(double z_low, double z_high, DVec2 radii) { return frustum(z_low, z_high, radii).primitive; }

Csg to_csg(const shapes::Revolution& revolution) {
    Csg solid;
    for (const Trapezoid& t : cut_into_trapezoids(revolution.outline)) {
        solid = either(std::move(solid), revolution.sides == 0 ? round_section(t, revolution.phi)
                                                               : faceted_section(t, revolution.phi, revolution.sides));
    }
    return solid;
}

Csg to_csg(const shapes::CutTube& tube) {
    const auto rise = [&](DVec3 n) { return tube.rmax * std::hypot(n.x, n.y) / std::fabs(n.z); };
    const double low = -tube.half_z - rise(tube.low_normal), high = tube.half_z + rise(tube.high_normal);
    const double reach = max(-low, high);
    Csg body = frustum(-reach, reach, {tube.rmax, tube.rmax});
    body.primitive.slab_z = false;
    body.primitive.planes = {{tube.low_normal, tube.low_normal.z * tube.half_z},
                             {tube.high_normal, -tube.high_normal.z * tube.half_z}};
    body = cut_to_phi(std::move(body), tube.phi, sector_bounds(tube.rmin, tube.rmax, tube.phi, low, high));
    if (tube.rmin <= 0) return body;
    return without(std::move(body), frustum(low, high, {tube.rmin, tube.rmin}, kOverrun));
}

Csg to_csg(const shapes::Sphere& sphere) {
    const double top = std::cos(sphere.theta_low), bottom = std::cos(sphere.theta_high);
    const double sin_low = std::sin(sphere.theta_low), sin_high = std::sin(sphere.theta_high);
    const double widest = top * bottom < 0 ? 1 : max(sin_low, sin_high);
    const Bounds bounds =
        sector_bounds(sphere.rmin * min(sin_low, sin_high), sphere.rmax * widest, sphere.phi,
                      min(sphere.rmin * bottom, sphere.rmax * bottom), max(sphere.rmin * top, sphere.rmax * top));
    Csg body = cut_to_phi(ball(sphere.rmax), sphere.phi, bounds);
    body = cut_to_theta(std::move(body), sphere.theta_low, 1, sphere.rmax);
    body = cut_to_theta(std::move(body), kPi - sphere.theta_high, -1, sphere.rmax);
    if (sphere.rmin <= 0) return body;
    return without(std::move(body), ball(sphere.rmin));
}

Csg to_csg(const shapes::Ellipsoid& ellipsoid) {
    // An end that is not cut gets no face at its pole.
    const DVec3 axes = ellipsoid.semi_axes;
    const bool cut_low = ellipsoid.z_low > -axes.z, cut_high = ellipsoid.z_high < axes.z;
    const double low = cut_low ? ellipsoid.z_low : -axes.z * (1 + kOverrun);
    const double high = cut_high ? ellipsoid.z_high : axes.z * (1 + kOverrun);
    const double middle = (low + high) / 2;
    return leaf({.pose = Affine::translation({0, 0, middle}),
                 .half = {axes.x, axes.y, (high - low) / 2},
                 .slab_z = cut_low || cut_high,
                 .curve = Curve::quadric,
                 .squares = {1 / square(axes.x), 1 / square(axes.y), 1 / square(axes.z)},
                 .linear = 2 * middle / square(axes.z),
                 .constant = square(middle / axes.z) - 1},
                {{-axes.x, -axes.y, ellipsoid.z_low - middle}, {axes.x, axes.y, ellipsoid.z_high - middle}});
}

Csg to_csg(const shapes::EllipticalTube& tube) {
    return frustum(-tube.half_z, tube.half_z, {1, 1}, 0, {tube.semi_x, tube.semi_y});
}

Csg to_csg(const shapes::EllipticalCone& cone) {
    return frustum(-cone.half_z, cone.half_z, {cone.apex_z + cone.half_z, cone.apex_z - cone.half_z}, 0,
                   {cone.slope_x, cone.slope_y});
}

Csg to_csg(const shapes::Paraboloid& paraboloid) {
    const double low = square(paraboloid.r_low), high = square(paraboloid.r_high);
    const double widest = max(paraboloid.r_low, paraboloid.r_high);
    return centred({.half = {widest, widest, paraboloid.half_z},
                    .slab_z = true,
                    .curve = Curve::quadric,
                    .squares = {1, 1, 0},
                    .linear = (low - high) / (2 * paraboloid.half_z),
                    .constant = -(low + high) / 2});
}

Csg to_csg(const shapes::Hyperboloid& hyperboloid) {
    const double inner = std::tan(hyperboloid.inner_stereo), outer = std::tan(hyperboloid.outer_stereo);
    const double widest = std::hypot(hyperboloid.rmax, outer * hyperboloid.half_z);
    const DVec3 half{widest, widest, hyperboloid.half_z};
    Csg body = both(centred({.half = half, .slab_z = true}), hyperboloid_of(hyperboloid.rmax, outer, half));
    if (hyperboloid.rmin <= 0 && inner == 0) return body;
    return without(std::move(body), hyperboloid_of(hyperboloid.rmin, inner, half));
}

Csg to_csg(const shapes::Torus& torus) {
    const auto ring = [&](double radius) {
        const double outer = torus.swept_radius + radius;
        return centred(
            {.half = {outer, outer, radius}, .curve = Curve::torus, .coefficients = {torus.swept_radius, radius}});
    };
    const Bounds bounds = sector_bounds(max(torus.swept_radius - torus.rmax, 0.0), torus.swept_radius + torus.rmax,
                                        torus.phi, -torus.rmax, torus.rmax);
    Csg body = cut_to_phi(ring(torus.rmax), torus.phi, bounds);
    if (torus.rmin <= 0) return body;
    return without(std::move(body), ring(torus.rmin));
}

Csg to_csg(const shapes::TwistedTube& tube) {
    const double reach = max(-tube.z_low, tube.z_high), rise = tube.kappa * reach;
    const double widest = tube.rmax * std::hypot(1.0, rise);
    const DVec3 half{widest, widest, reach};
    // The line from the axis at `angle` + atan(kappa z), with the inside on its left or its right.
    const auto side = [&](double angle, bool left) {
        const auto tip = [&](double across) {
            return DVec2{std::cos(angle) - across * std::sin(angle), std::sin(angle) + across * std::cos(angle)};
        };
        const std::array<DVec2, 2> axis{}, tips{tip(-rise), tip(rise)};
        return centred(left ? ruled_side(axis, tips, half) : ruled_side(tips, axis, half));
    };
    Csg body = centred({.pose = Affine::translation({0, 0, (tube.z_low + tube.z_high) / 2}),
                        .half = {widest, widest, (tube.z_high - tube.z_low) / 2},
                        .slab_z = true});
    body = both(std::move(body), hyperboloid_of(tube.rmax, tube.rmax * tube.kappa, half));
    if (tube.span < kTwoPi) {
        const auto join = tube.span <= kPi ? both : either;
        body = both(std::move(body), join(side(-tube.span / 2, true), side(tube.span / 2, false)));
    }
    if (tube.rmin <= 0) return body;
    return without(std::move(body), hyperboloid_of(tube.rmin, tube.rmin * tube.kappa, half));
}

}  // namespace lucerna
