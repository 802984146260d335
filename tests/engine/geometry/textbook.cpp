#include "textbook.hpp"

#include <algorithm>
#include <span>

namespace lucerna::test {
namespace {

using namespace shapes;
using Surfaces = std::vector<Implicit>;
using Corners = std::array<DVec2, 8>;

double rho(DVec3 p) { return std::hypot(p.x, p.y); }
double turned(double angle) { return angle - kTwoPi * std::floor(angle / kTwoPi); }
bool within(PhiRange phi, DVec3 p) { return phi.full() || turned(std::atan2(p.y, p.x) - phi.start) < phi.span; }

/// Positive if `p` is on the left of the line from a to b.
double left_of(DVec2 a, DVec2 b, DVec2 p) { return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x); }

/// By the parity of the edges that a ray along x crosses.
bool in_polygon(std::span<const DVec2> polygon, DVec2 p) {
    bool odd = false;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const DVec2 a = polygon[i], b = polygon[(i + 1) % polygon.size()];
        if ((a.y > p.y) != (b.y > p.y) && (left_of(a, b, p) > 0) == (b.y > a.y)) odd = !odd;
    }
    return odd;
}

std::array<DVec2, 4> section(const Corners& corners, double half_z, double z) {
    const double fraction = (z + half_z) / (2 * half_z);
    std::array<DVec2, 4> polygon{};
    for (int i = 0; i < 4; ++i) {
        polygon[i] = {std::lerp(corners[i].x, corners[i + 4].x, fraction),
                      std::lerp(corners[i].y, corners[i + 4].y, fraction)};
    }
    return polygon;
}

DVec2 untwisted(const TwistedTrap& s, DVec3 p) {
    const DVec3 q =
        Affine::rotation(2, -s.twist * p.z / (2 * s.half_z)).point(p - DVec3{s.drift.x * p.z, s.drift.y * p.z, 0});
    return {q.x, q.y};
}

/// The radius at the corners of the polygon through `p`, measured against side number `side`.
double corner_radius(const Revolution& s, double side, DVec3 p) {
    const double step = s.phi.span / s.sides, middle = s.phi.start + (side + 0.5) * step;
    return (p.x * std::cos(middle) + p.y * std::sin(middle)) / std::cos(step / 2);
}

bool holds(const Box& s, DVec3 p) {
    return std::fabs(p.x) < s.half.x && std::fabs(p.y) < s.half.y && std::fabs(p.z) < s.half.z;
}
bool holds(const Hexahedron& s, DVec3 p) {
    return std::fabs(p.z) < s.half_z && in_polygon(section(s.corners, s.half_z, p.z), {p.x, p.y});
}
bool holds(const Tetrahedron& s, DVec3 p) {
    const auto& c = s.corners;
    const DVec3 u = c[1] - c[0], v = c[2] - c[0], w = c[3] - c[0], q = p - c[0];
    const double whole = dot(u, cross(v, w));
    const DVec3 fractions = DVec3{dot(q, cross(v, w)), dot(u, cross(q, w)), dot(u, cross(v, q))} / whole;
    return fractions.x > 0 && fractions.y > 0 && fractions.z > 0 && fractions.x + fractions.y + fractions.z < 1;
}
bool holds(const Revolution& s, DVec3 p) {
    if (!within(s.phi, p)) return false;
    if (s.sides == 0) return in_polygon(s.outline, {rho(p), p.z});
    const double side = std::floor(turned(std::atan2(p.y, p.x) - s.phi.start) / (s.phi.span / s.sides));
    return in_polygon(s.outline, {corner_radius(s, side, p), p.z});
}
bool holds(const CutTube& s, DVec3 p) {
    const DVec3 end{0, 0, s.half_z};
    return rho(p) >= s.rmin && rho(p) < s.rmax && within(s.phi, p) && dot(p + end, s.low_normal) < 0 &&
           dot(p - end, s.high_normal) < 0;
}
bool holds(const Sphere& s, DVec3 p) {
    const double theta = std::atan2(rho(p), p.z);
    return length(p) >= s.rmin && length(p) < s.rmax && within(s.phi, p) && theta >= s.theta_low &&
           theta <= s.theta_high;
}
double ellipsoid(DVec3 axes, DVec3 p) { return square(p.x / axes.x) + square(p.y / axes.y) + square(p.z / axes.z) - 1; }
bool holds(const Ellipsoid& s, DVec3 p) { return ellipsoid(s.semi_axes, p) < 0 && p.z > s.z_low && p.z < s.z_high; }

// These have one curved side, between two flat ends.
double side(const EllipticalTube& s, DVec3 p) { return square(p.x / s.semi_x) + square(p.y / s.semi_y) - 1; }
double side(const EllipticalCone& s, DVec3 p) {
    return square(p.x / s.slope_x) + square(p.y / s.slope_y) - square(s.apex_z - p.z);
}
double side(const Paraboloid& s, DVec3 p) {
    return square(rho(p)) - std::lerp(square(s.r_low), square(s.r_high), (p.z + s.half_z) / (2 * s.half_z));
}
template <class S>
concept OneSided = requires(S s) { side(s, DVec3{}); };
bool holds(const OneSided auto& s, DVec3 p) { return std::fabs(p.z) < s.half_z && side(s, p) < 0; }

double hyperboloid(double radius, double slope, DVec3 p) {
    return square(rho(p)) - square(radius) - square(slope * p.z);
}
bool holds(const Hyperboloid& s, DVec3 p) {
    return std::fabs(p.z) < s.half_z && hyperboloid(s.rmax, std::tan(s.outer_stereo), p) < 0 &&
           hyperboloid(s.rmin, std::tan(s.inner_stereo), p) >= 0;
}
double from_ring(const Torus& s, DVec3 p) { return std::hypot(rho(p) - s.swept_radius, p.z); }
bool holds(const Torus& s, DVec3 p) {
    return from_ring(s, p) >= s.rmin && from_ring(s, p) < s.rmax && within(s.phi, p);
}
bool holds(const TwistedTrap& s, DVec3 p) {
    return std::fabs(p.z) < s.half_z && in_polygon(section(s.corners, s.half_z, p.z), untwisted(s, p));
}
bool holds(const TwistedTube& s, DVec3 p) {
    const double r = rho(p) / std::hypot(1.0, s.kappa * p.z);
    return p.z > s.z_low && p.z < s.z_high && r >= s.rmin && r < s.rmax &&
           within({std::atan(s.kappa * p.z) - s.span / 2, s.span}, p);
}
bool holds(const Extrusion& s, DVec3 p) {
    for (std::size_t i = 1; i < s.sections.size(); ++i) {
        const auto &low = s.sections[i - 1], &high = s.sections[i];
        if (p.z < low.z || p.z > high.z) continue;
        const double fraction = (p.z - low.z) / (high.z - low.z), scale = std::lerp(low.scale, high.scale, fraction);
        return in_polygon(s.polygon, {(p.x - std::lerp(low.offset.x, high.offset.x, fraction)) / scale,
                                      (p.y - std::lerp(low.offset.y, high.offset.y, fraction)) / scale});
    }
    return false;
}
/// The triangles fill the whole sky of a point inside. Their solid angles are by van Oosterom and Strackee.
bool holds(const Mesh& s, DVec3 p) {
    double angle = 0;
    for (const auto& triangle : s.triangles) {
        const DVec3 a = normalize(s.vertices[triangle[0]] - p), b = normalize(s.vertices[triangle[1]] - p),
                    c = normalize(s.vertices[triangle[2]] - p);
        angle += 2 * std::atan2(dot(a, cross(b, c)), 1 + dot(a, b) + dot(b, c) + dot(c, a));
    }
    return angle > kTwoPi;
}

void add_plane(Surfaces& out, DVec3 normal, DVec3 through) {
    out.push_back({[=](DVec3 p) { return dot(normal, p - through); }});
}
void add_triangle(Surfaces& out, DVec3 a, DVec3 b, DVec3 c) { add_plane(out, cross(b - a, c - a), a); }
void add_heights(Surfaces& out, std::initializer_list<double> heights) {
    for (const double z : heights) add_plane(out, {0, 0, 1}, {0, 0, z});
}
void add_meridians(Surfaces& out, PhiRange phi, int steps = 1) {
    for (int i = 0; i <= steps && (steps > 1 || !phi.full()); ++i) {
        const double angle = phi.start + phi.span * i / steps;
        add_plane(out, {-std::sin(angle), std::cos(angle), 0}, {});
    }
}
void add_hyperboloid(Surfaces& out, double radius, double slope) {
    out.push_back({[=](DVec3 p) { return hyperboloid(radius, slope, p); }});
}

void add(Surfaces& out, const Box& s) {
    for (const DVec3 axis : Affine{}.rows) {
        add_plane(out, axis, s.half);
        add_plane(out, axis, -s.half);
    }
}
void add(Surfaces& out, const Hexahedron& s) {
    add_heights(out, {-s.half_z, s.half_z});
    for (int i = 0; i < 4; ++i) {
        out.push_back({[=](DVec3 p) {
            const auto polygon = section(s.corners, s.half_z, p.z);
            return left_of(polygon[i], polygon[(i + 1) % 4], {p.x, p.y});
        }});
    }
}
void add(Surfaces& out, const Tetrahedron& s) {
    for (int i = 0; i < 4; ++i) add_triangle(out, s.corners[i], s.corners[(i + 1) % 4], s.corners[(i + 2) % 4]);
}
void add(Surfaces& out, const Revolution& s) {
    add_meridians(out, s.phi, max(s.sides, 1));
    for (std::size_t i = 0; i < s.outline.size(); ++i) {
        const DVec2 a = s.outline[i], b = s.outline[(i + 1) % s.outline.size()];
        add_heights(out, {a.y});
        if (a.y == b.y) continue;
        const auto radius = [=](double z) { return std::lerp(a.x, b.x, (z - a.y) / (b.y - a.y)); };
        if (s.sides == 0) out.push_back({[=](DVec3 p) { return square(rho(p)) - square(radius(p.z)); }});
        for (int side = 0; side < s.sides; ++side) {
            out.push_back({[=](DVec3 p) { return corner_radius(s, side, p) - radius(p.z); }});
        }
    }
}
void add(Surfaces& out, const CutTube& s) {
    add_meridians(out, s.phi);
    add_plane(out, s.low_normal, {0, 0, -s.half_z});
    add_plane(out, s.high_normal, {0, 0, s.half_z});
    for (const double r : {s.rmin, s.rmax}) add_hyperboloid(out, r, 0);
}
void add(Surfaces& out, const Sphere& s) {
    add_meridians(out, s.phi);
    add_heights(out, {0});
    for (const double r : {s.rmin, s.rmax}) out.push_back({[=](DVec3 p) { return dot(p, p) - r * r; }});
    for (const double theta : {s.theta_low, s.theta_high}) {
        out.push_back({[=](DVec3 p) { return square(rho(p) * std::cos(theta)) - square(p.z * std::sin(theta)); }});
    }
}
void add(Surfaces& out, const Ellipsoid& s) {
    add_heights(out, {s.z_low, s.z_high});
    out.push_back({[=](DVec3 p) { return ellipsoid(s.semi_axes, p); }});
}
void add(Surfaces& out, const OneSided auto& s) {
    add_heights(out, {-s.half_z, s.half_z});
    out.push_back({[=](DVec3 p) { return side(s, p); }});
}
void add(Surfaces& out, const Hyperboloid& s) {
    add_heights(out, {-s.half_z, s.half_z});
    add_hyperboloid(out, s.rmin, std::tan(s.inner_stereo));
    add_hyperboloid(out, s.rmax, std::tan(s.outer_stereo));
}
void add(Surfaces& out, const Torus& s) {
    add_meridians(out, s.phi);
    for (const double r : {s.rmin, s.rmax}) {
        if (r > 0) out.push_back({[=](DVec3 p) { return from_ring(s, p) - r; }, false});
    }
}
void add(Surfaces& out, const TwistedTrap& s) {
    add_heights(out, {-s.half_z, s.half_z});
    for (int i = 0; i < 4; ++i) {
        out.push_back({[=](DVec3 p) {
                           const auto polygon = section(s.corners, s.half_z, p.z);
                           return left_of(polygon[i], polygon[(i + 1) % 4], untwisted(s, p));
                       },
                       false});
    }
}
void add(Surfaces& out, const TwistedTube& s) {
    add_heights(out, {s.z_low, s.z_high});
    for (const double r : {s.rmin, s.rmax}) add_hyperboloid(out, r, r * s.kappa);
    for (const double edge : {-s.span / 2, s.span / 2}) {
        out.push_back({[=, back = Affine::rotation(2, -edge)](DVec3 p) {
            const DVec3 q = back.point(p);
            return q.y - s.kappa * q.z * q.x;
        }});
    }
}
void add(Surfaces& out, const Extrusion& s) {
    const auto corner = [&](std::size_t level, std::size_t i) {
        const auto& at = s.sections[level];
        const DVec2 v = s.polygon[i % s.polygon.size()];
        return DVec3{at.offset.x + at.scale * v.x, at.offset.y + at.scale * v.y, at.z};
    };
    for (std::size_t level = 0; level < s.sections.size(); ++level) {
        add_heights(out, {s.sections[level].z});
        for (std::size_t i = 0; level > 0 && i < s.polygon.size(); ++i) {
            add_triangle(out, corner(level, i), corner(level, i + 1), corner(level - 1, i));
            add_triangle(out, corner(level, i), corner(level, i) + DVec3{1, 0, 0}, corner(level - 1, i));
        }
    }
}
void add(Surfaces& out, const Mesh& s) {
    for (const auto& t : s.triangles) add_triangle(out, s.vertices[t[0]], s.vertices[t[1]], s.vertices[t[2]]);
}

}  // namespace

bool inside(const Detector& detector, std::uint32_t solid, DVec3 point) {
    return std::visit(
        [&]<class S>(const S& shape) {
            if constexpr (std::is_same_v<S, Boolean>) {
                const auto in = [&](const Boolean::Operand& part) {
                    return inside(detector, part.solid, part.pose.inverse().point(point));
                };
                const std::span parts(shape.operands);
                if (shape.operation == Boolean::Operation::unite) return std::ranges::any_of(parts, in);
                if (shape.operation == Boolean::Operation::intersect) return std::ranges::all_of(parts, in);
                return in(parts[0]) && std::ranges::none_of(parts.subspan(1), in);
            } else {
                return holds(shape, point);
            }
        },
        detector.solids[solid].shape);
}

void add_surfaces(const Detector& detector, std::uint32_t solid, const Affine& pose, Surfaces& surfaces) {
    std::visit(
        [&]<class S>(const S& shape) {
            if constexpr (std::is_same_v<S, Boolean>) {
                for (const auto& part : shape.operands) add_surfaces(detector, part.solid, pose * part.pose, surfaces);
            } else {
                Surfaces own;
                add(own, shape);
                for (Implicit& surface : own) {
                    surfaces.push_back(
                        {[back = pose.inverse(), f = std::move(surface.value)](DVec3 p) { return f(back.point(p)); },
                         surface.quadratic});
                }
            }
        },
        detector.solids[solid].shape);
}

}  // namespace lucerna::test
