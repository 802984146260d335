#include "geometry/walls.hpp"

#include <algorithm>

#include "geometry/flat_solids.hpp"
#include "geometry/region.hpp"
#include "geometry/round_solids.hpp"

namespace lucerna {
namespace {

/// A convex piece with more planes is slower to search than its walls.
constexpr std::size_t kFewPlanes = 24;
/// A polyhedra, or a part of a polycone, with fewer corners in (r, z) has so few seams that its pieces are as quick.
constexpr std::size_t kFewestCornersSwept = 16;
/// Finding an outline takes time as the square of its corners.
constexpr std::size_t kMaxCorners = 50'000;

bool has_seams(const Csg& tree) {
    return (tree.kind == Csg::Kind::any && tree.children.size() > 1) || std::ranges::any_of(tree.children, has_seams);
}

/// Whether a pose only slides along the z axis, and turns about it or end for end.
bool keeps_axis(const Affine& pose, double tolerance) {
    constexpr double kRounding = 0x1p-47;
    const auto& [x, y, z] = pose.rows;
    return max_abs(DVec3{x.z, y.z, std::fabs(z.z) - 1}) < kRounding && std::hypot(z.x, z.y) < kRounding &&
           max_abs(DVec3{dot(x, x) - 1, dot(y, y) - 1, dot(x, y)}) < kRounding &&
           std::hypot(pose.shift.x, pose.shift.y) < tolerance / 4;
}

/// Cuts a solid that is the same all round the z axis, into a region of (r, z).
class AxialSection {
public:
    AxialSection(const Detector& detector, double tolerance) : detector_(detector), tolerance_(tolerance) {}

    std::optional<Region> of(std::uint32_t solid, const Affine& pose = {}) {
        const Shape& shape = detector_.solids[solid].shape;
        Region region;
        if (const auto* boolean = std::get_if<shapes::Boolean>(&shape)) {
            region.operation = boolean->operation;
            for (const auto& operand : boolean->operands) {
                std::optional<Region> part = of(operand.solid, pose * operand.pose);
                if (!part) return std::nullopt;
                region.operands.push_back(std::move(*part));
            }
            return region;
        }
        const auto* revolution = std::get_if<shapes::Revolution>(&shape);
        if (revolution == nullptr || revolution->sides > 0 || !revolution->phi.full() || !keeps_axis(pose, tolerance_))
            return std::nullopt;
        corners_ += revolution->outline.size();
        if (corners_ > kMaxCorners) return std::nullopt;
        for (const DVec2 p : revolution->outline)
            region.polygon.push_back({p.x, std::round(pose.rows[2].z) * p.y + pose.shift.z});
        return region;
    }

private:
    const Detector& detector_;
    double tolerance_;
    std::size_t corners_ = 0;
};

Wall ring(const OutlineEdge& edge, double tolerance) {
    const auto [a, b, widest] = edge;
    const double inner = min(a.x, b.x), outer = max(a.x, b.x);
    // The width in y makes a box's area stand for its perimeter in (r, z).
    const Bounds bounds{{inner, 0, min(a.y, b.y)}, {outer, outer, max(a.y, b.y)}};
    if (std::fabs(b.y - a.y) > tolerance) {
        Primitive cone = b.y > a.y ? cone_between(a.y, b.y, {a.x, b.x}) : cone_between(b.y, a.y, {b.x, a.x});
        // A point that touches the solid's own piece, which the point tests use, must touch the wall too.
        cone.flattening = 2 * max(widest / outer, 1.0);
        return {cone, kCurvedFace, b.y < a.y, bounds};
    }
    if (b.x > a.x) return {cone_between(a.y, a.y + outer, {outer, outer}), kLowEnd, false, bounds};
    return {cone_between(a.y - outer, a.y, {outer, outer}), kHighEnd, false, bounds};
}

/// The corners are those of a trapezoid or a triangle, anticlockwise seen from outside.
void add_flat_wall(const std::array<DVec3, 4>& corners, double tolerance, std::vector<Wall>& walls) {
    const auto& [a, b, c, d] = corners;
    const DVec3 normal = cross((b - a) + (c - d), (d - a) + (c - b));
    if (length(normal) == 0) return;
    Wall wall{{.planes = {{normal, -dot(normal, a)}}}, kFirstPlaneFace, false};
    for (DVec3 from = d; const DVec3 to : corners) {
        const DVec3 outward = cross(to - from, normal);
        if (length(to - from) > tolerance / 4) wall.primitive.planes.push_back({outward, -dot(outward, from)});
        wall.bounds.add(from = to);
    }
    if (wall.primitive.planes.size() < 4) return;
    walls.push_back(std::move(wall));
}

std::vector<Wall> walls_of(const shapes::Extrusion& extrusion, double tolerance) {
    using Section = shapes::Extrusion::Section;
    const std::vector<Section>& sections = extrusion.sections;
    const auto is_step = [](const Section& low, const Section& high) { return high.z <= low.z; };
    if (extrusion.polygon.size() > kMaxCorners || std::ranges::adjacent_find(sections, is_step) != sections.end())
        return {};

    const auto at = [](const Section& section, DVec2 p) {
        const auto [x, y] = in_section(section, p);
        return DVec3{x, y, section.z};
    };
    std::vector<Wall> walls;
    for (const auto [from, to, widest] : outline_of({extrusion.polygon}, tolerance)) {
        for (std::size_t i = 1; i < sections.size(); ++i) {
            const Section &low = sections[i - 1], &high = sections[i];
            add_flat_wall({at(low, from), at(low, to), at(high, to), at(high, from)}, tolerance, walls);
        }
    }
    for (const Trapezoid& t : cut_into_trapezoids(extrusion.polygon)) {
        const Polygon corners = t.corners();
        const DVec2 a = corners[0], b = corners[1], c = corners[2], d = corners[3];
        const Section &bottom = sections.front(), &top = sections.back();
        add_flat_wall({at(top, a), at(top, b), at(top, c), at(top, d)}, tolerance, walls);
        add_flat_wall({at(bottom, b), at(bottom, a), at(bottom, d), at(bottom, c)}, tolerance, walls);
    }
    return walls;
}

DVec3 swept_to(DVec2 p, double phi) { return {p.x * std::cos(phi), p.x * std::sin(phi), p.y}; }

/// The faces in which a part of a turn ends. A cone's surface is blurred round its apex, and so is the face beside it.
void add_cuts(const shapes::Revolution& revolution, double tolerance, std::vector<Wall>& walls) {
    const double start = revolution.phi.start, end = start + revolution.phi.span;
    const auto has_apex = [=](DVec2 radii) { return (radii.x <= tolerance) != (radii.y <= tolerance); };
    for (const Trapezoid& t : cut_into_trapezoids(revolution.outline)) {
        const Polygon corners = t.corners();
        const DVec2 a = corners[0], b = corners[1], c = corners[2], d = corners[3];
        const std::size_t first = walls.size();
        add_flat_wall({swept_to(a, start), swept_to(b, start), swept_to(c, start), swept_to(d, start)}, tolerance,
                      walls);
        add_flat_wall({swept_to(b, end), swept_to(a, end), swept_to(d, end), swept_to(c, end)}, tolerance, walls);
        if (revolution.sides > 0 || !(has_apex(t.left) || has_apex(t.right))) continue;
        for (Wall& cut : std::span(walls).subspan(first)) {
            cut.fringe = 16 * std::sqrt(tolerance * max_abs(cut.bounds.size()));
            cut.bounds = cut.bounds.padded(cut.fringe);
        }
    }
}

/// For a polyhedra, or a polycone of less than a turn. A ring is cut to wedges, each of which is convex.
std::vector<Wall> walls_of(const shapes::Revolution& revolution, double tolerance) {
    const shapes::PhiRange phi = revolution.phi;
    const int sectors = revolution.sides > 0 ? revolution.sides : phi.span > kPi ? 2 : 1;
    const std::size_t corners = revolution.outline.size();
    if (corners < kFewestCornersSwept || corners * sectors > kMaxCorners) return {};
    std::vector<Wall> walls;
    for (const OutlineEdge& edge : outline_of({revolution.outline}, tolerance)) {
        for (int i = 0; i < sectors && max(edge.from.x, edge.to.x) > tolerance; ++i) {
            const double start = phi.start + phi.span * i / sectors, end = phi.start + phi.span * (i + 1) / sectors;
            if (revolution.sides == 0) {
                walls.push_back(ring(edge, tolerance));
                walls.back().primitive.planes = wedge(start, end);
            } else {
                add_flat_wall({swept_to(edge.from, start), swept_to(edge.from, end), swept_to(edge.to, end),
                               swept_to(edge.to, start)},
                              tolerance, walls);
            }
        }
    }
    if (!phi.full()) add_cuts(revolution, tolerance, walls);
    return walls;
}

}  // namespace

Walls walls_of(const Detector& detector, std::uint32_t solid, const Csg& tree) {
    const double tolerance = touch_tolerance(float(tree.bounds.reach()));
    const Shape& shape = detector.solids[solid].shape;
    const auto* const revolution = std::get_if<shapes::Revolution>(&shape);
    Walls walls;
    if (const auto* extrusion = std::get_if<shapes::Extrusion>(&shape)) {
        const bool many_planes = extrusion->polygon.size() > kFewPlanes;
        if (many_planes || has_seams(tree)) walls.list = walls_of(*extrusion, tolerance);
        if (many_planes && is_convex(extrusion->polygon)) walls.in_parts = in_trapezoids(*extrusion);
    } else if (!has_seams(tree)) {
        return walls;
    } else if (const std::optional<Region> section = AxialSection(detector, tolerance).of(solid)) {
        for (const OutlineEdge& edge : outline_of(*section, tolerance)) {
            if (max(edge.from.x, edge.to.x) > tolerance) walls.list.push_back(ring(edge, tolerance));
        }
    } else if (revolution != nullptr) {
        walls.list = walls_of(*revolution, tolerance);
    }
    for (Wall& wall : walls.list) {
        if (wall.is_facet()) wall.primitive.half = tree.bounds.reach() * DVec3{1, 1, 1};
    }
    return walls;
}

}  // namespace lucerna
