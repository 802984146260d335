#include "geometry/flat_solids.hpp"

#include <algorithm>

namespace lucerna {
namespace {

/// A side whose corners are within this of a plane is flat, and gets the plane that fits them best. In mm.
constexpr double kFlatness = 1e-4;

DVec3 at_height(DVec2 p, double z) { return {p.x, p.y, z}; }

DVec3 half_about_origin(const Bounds& bounds) {
    return {max(-bounds.low.x, bounds.high.x), max(-bounds.low.y, bounds.high.y), max(-bounds.low.z, bounds.high.z)};
}

void make_anticlockwise(Polygon& bottom, Polygon& top) {
    Polygon middle = bottom;
    for (std::size_t i = 0; i < top.size(); ++i) middle[i] = {bottom[i].x + top[i].x, bottom[i].y + top[i].y};
    if (signed_area(middle) >= 0) return;
    std::ranges::reverse(bottom);
    std::ranges::reverse(top);
}

bool is_among(const HalfSpace& plane, const std::vector<HalfSpace>& planes) {
    return std::ranges::any_of(planes, [&](const HalfSpace& other) {
        return length(other.normal - plane.normal) < 1e-12 && std::fabs(other.offset - plane.offset) < 1e-9;
    });
}

/// The prisms of convex parts of its polygon.
Csg extruded(const std::vector<Polygon>& parts, const shapes::Extrusion& extrusion) {
    const auto placed = [](Polygon polygon, const shapes::Extrusion::Section& section) {
        for (DVec2& p : polygon) p = in_section(section, p);
        return polygon;
    };
    Csg solid;
    for (std::size_t i = 0; i + 1 < extrusion.sections.size(); ++i) {
        const auto &low = extrusion.sections[i], &high = extrusion.sections[i + 1];
        if (high.z <= low.z) continue;
        for (const Polygon& part : parts) {
            solid = either(std::move(solid), prism(placed(part, low), placed(part, high), low.z, high.z));
        }
    }
    return solid;
}

}  // namespace

Primitive ruled_side(const std::array<DVec2, 2>& a, const std::array<DVec2, 2>& b, DVec3 half, double twist,
                     DVec2 drift) {
    // With the line through p along e, both linear in z, the function is (u - p.x) e.y - (v - p.y) e.x.
    const auto middle = [](const std::array<DVec2, 2>& v) {
        return DVec2{(v[0].x + v[1].x) / 2, (v[0].y + v[1].y) / 2};
    };
    const auto rate = [&](const std::array<DVec2, 2>& v) {
        return DVec2{(v[1].x - v[0].x) / (2 * half.z), (v[1].y - v[0].y) / (2 * half.z)};
    };
    const std::array<DVec2, 2> edge{{{b[0].x - a[0].x, b[0].y - a[0].y}, {b[1].x - a[1].x, b[1].y - a[1].y}}};
    const DVec2 p0 = middle(a), p1 = rate(a), e0 = middle(edge), e1 = rate(edge);
    const auto moment = [](DVec2 p, DVec2 e) { return p.y * e.x - p.x * e.y; };
    return {.half = half,
            .curve = Curve::ruled,
            .coefficients = {e0.y, e1.y, -e0.x, -e1.x, moment(p0, e0), moment(p0, e1) + moment(p1, e0), moment(p1, e1),
                             twist, drift.x, drift.y}};
}

Csg prism(Polygon bottom, Polygon top, double z_low, double z_high) {
    make_anticlockwise(bottom, top);
    const double half_z = (z_high - z_low) / 2;
    Bounds bounds;
    for (const DVec2 corner : bottom) bounds.add(at_height(corner, -half_z));
    for (const DVec2 corner : top) bounds.add(at_height(corner, half_z));

    Primitive body{
        .pose = Affine::translation({0, 0, z_low + half_z}), .half = half_about_origin(bounds), .slab_z = true};
    std::vector<Primitive> twisted;
    for (std::size_t i = 0; i < bottom.size(); ++i) {
        const std::size_t j = (i + 1) % bottom.size();
        const DVec3 a = at_height(bottom[i], -half_z), b = at_height(bottom[j], -half_z);
        const DVec3 c = at_height(top[j], half_z), d = at_height(top[i], half_z);
        if (max(length(b - a), length(c - d)) < 1e-9) continue;
        // The mean of the horizontal edges, crossed with the mean of the others, is exact for a flat side.
        const DVec3 normal = normalize(cross((b - a) + (c - d), (d - a) + (c - b)));
        const HalfSpace plane{normal, -dot(normal, a + b + c + d) / 4};
        if (!(std::fabs(dot(normal, a) + plane.offset) <= kFlatness)) {
            twisted.push_back(ruled_side({bottom[i], top[i]}, {bottom[j], top[j]}, body.half));
            twisted.back().pose = body.pose;
        } else if (!is_among(plane, body.planes)) {
            body.planes.push_back(plane);
        }
    }
    Csg solid = leaf(std::move(body), bounds.padded(kFlatness));
    for (Primitive& side : twisted) solid = both(std::move(solid), leaf(std::move(side), bounds.padded(kFlatness)));
    return solid;
}

Csg to_csg(const shapes::Box& box) {
    return leaf({.half = box.half, .slab_z = true, .slab_xy = true}, {-box.half, box.half});
}

Csg to_csg(const shapes::Hexahedron& hexahedron) {
    const auto& c = hexahedron.corners;
    return prism({c[0], c[1], c[2], c[3]}, {c[4], c[5], c[6], c[7]}, -hexahedron.half_z, hexahedron.half_z);
}

Csg to_csg(const shapes::Tetrahedron& tetrahedron) {
    const auto& c = tetrahedron.corners;
    Bounds bounds;
    Primitive body;
    for (std::size_t i = 0; i < 4; ++i) {
        bounds.add(c[i]);
        const DVec3 base = c[(i + 1) % 4];
        DVec3 normal = normalize(cross(c[(i + 2) % 4] - base, c[(i + 3) % 4] - base));
        if (dot(normal, c[i] - base) > 0) normal = -normal;
        body.planes.push_back({normal, -dot(normal, base)});
    }
    body.half = half_about_origin(bounds);
    return leaf(std::move(body), bounds);
}

Csg to_csg(const shapes::TwistedTrap& trap) {
    const auto& c = trap.corners;
    double radius = 0;
    for (const DVec2 corner : c) radius = max(radius, std::hypot(corner.x, corner.y));
    const DVec3 half{radius + std::fabs(trap.drift.x) * trap.half_z, radius + std::fabs(trap.drift.y) * trap.half_z,
                     trap.half_z};
    Csg solid = leaf({.half = half, .slab_z = true}, {-half, half});
    for (std::size_t i = 0; i < 4; ++i) {
        const std::size_t j = (i + 1) % 4;  // clockwise, so the inside is on the left going from j to i
        const Primitive side =
            ruled_side({c[j], c[j + 4]}, {c[i], c[i + 4]}, half, trap.twist / (2 * trap.half_z), trap.drift);
        solid = both(std::move(solid), leaf(side, {-half, half}));
    }
    return solid;
}

DVec2 in_section(const shapes::Extrusion::Section& section, DVec2 p) {
    return {p.x * section.scale + section.offset.x, p.y * section.scale + section.offset.y};
}

Csg to_csg(const shapes::Extrusion& extrusion) {
    return is_convex(extrusion.polygon) ? extruded({extrusion.polygon}, extrusion) : in_trapezoids(extrusion);
}

Csg in_trapezoids(const shapes::Extrusion& extrusion) {
    std::vector<Polygon> parts;
    for (const Trapezoid& t : cut_into_trapezoids(extrusion.polygon)) parts.push_back(t.corners());
    return extruded(parts, extrusion);
}

Csg to_csg(const shapes::Mesh& mesh) {
    Bounds bounds;
    for (const DVec3 vertex : mesh.vertices) bounds.add(vertex);
    return leaf({.half = half_about_origin(bounds), .curve = Curve::mesh, .mesh = &mesh}, bounds);
}

}  // namespace lucerna
