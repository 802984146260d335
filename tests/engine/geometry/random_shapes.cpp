#include "random_shapes.hpp"

#include <fmt/format.h>
#include <rapidcheck.h>

#include <algorithm>

namespace lucerna::test {
namespace {

using namespace shapes;

bool one_in(int cases) { return draw(1, cases) == cases; }

/// A multiple of 10 mm, or now and then a length that no float holds.
double draw_length(int low, int high) { return 10 * draw(low, high) + (one_in(4) ? draw(0, 99) / 33.0 : 0); }
double draw_angle(int low, int high) { return draw(low, high) * kPi / 12; }

PhiRange draw_phi() { return one_in(2) ? PhiRange{draw_angle(-12, 24), draw_angle(1, 23)} : PhiRange{}; }

/// Zero half of the time.
double draw_bore(double outer) { return one_in(2) ? outer * draw(1, 7) / 8 : 0; }

/// Star-shaped about `centre`, and so simple; it runs either way.
std::vector<DVec2> draw_polygon(DVec2 centre) {
    constexpr DVec2 kCompass[] = {{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
    std::vector<DVec2> polygon;
    for (int i = 0; i < 8; ++i) {
        if (i % 2 == 0 && one_in(2)) continue;
        const double reach = 5 * draw(1, 4);
        polygon.push_back({centre.x + reach * kCompass[i].x, centre.y + reach * kCompass[i].y});
    }
    if (one_in(2)) std::ranges::reverse(polygon);
    return polygon;
}

/// Two trapezoids whose sides are parallel, so that the solid between them has flat faces.
std::array<DVec2, 8> draw_trapezoids(bool may_pinch) {
    const double shear = one_in(2) ? draw(-2, 2) / 4.0 : 0, taper = one_in(2) ? draw(-2, 2) / 8.0 : 0;
    std::array<DVec2, 8> corners{};
    for (const int first : {0, 4}) {
        const bool pinched = may_pinch && first == 4 && one_in(4);
        const double y = pinched ? 0 : draw_length(1, 3), x = pinched && one_in(2) ? 0 : draw_length(1, 3);
        corners[first] = {-x + (taper - shear) * y, -y};
        corners[first + 1] = {-x - (taper - shear) * y, y};
        corners[first + 2] = {x + (taper + shear) * y, y};
        corners[first + 3] = {x - (taper + shear) * y, -y};
    }
    return corners;
}

Hexahedron draw_hexahedron() {
    const bool twisted = one_in(2);
    Hexahedron solid{draw_length(1, 4), draw_trapezoids(!twisted)};
    const DVec3 shift{one_in(2) ? 10.0 : 0, one_in(2) ? -10.0 : 0, 0};
    const Affine move = Affine::translation(shift) * Affine::rotation(2, twisted ? draw_angle(-2, 2) : 0);
    for (int i = 4; i < 8; ++i) {
        const DVec3 corner = move.point({solid.corners[i].x, solid.corners[i].y, 0});
        solid.corners[i] = {corner.x, corner.y};
    }
    return solid;
}

Revolution draw_revolution() {
    Revolution solid{{}, draw_phi()};
    if (one_in(2)) solid.sides = int(solid.phi.span / 2.5) + draw(1, 5);
    if (one_in(3)) {
        solid.outline = draw_polygon({10.0 * draw(2, 3), 0});
        return solid;
    }
    // Planes as in a polycone, where two may share a height and an end may close to a point.
    double z = -draw_length(1, 4);
    std::vector<DVec2> inner;
    for (int plane = 0, planes = draw(2, 4); plane < planes; ++plane) {
        const double outer = plane == planes - 1 && one_in(4) ? 0 : draw_length(1, 4);
        solid.outline.push_back({outer, z});
        inner.push_back({draw_bore(outer), z});
        const bool step = plane == 1 && planes == 4 && one_in(2);
        if (step) {
            solid.outline.push_back({outer + 10, z});
            inner.push_back({inner.back().x / 2, z});
        }
        z += draw_length(1, 2);
    }
    solid.outline.insert(solid.outline.end(), inner.rbegin(), inner.rend());
    return solid;
}

Sphere draw_sphere() {
    const double radius = draw_length(1, 4);
    const int low = one_in(2) ? draw(0, 11) : 0, high = one_in(2) ? draw(low + 1, 12) : 12;
    return {draw_bore(radius), radius, draw_phi(), low * kPi / 12, high == 12 ? kPi : high * kPi / 12};
}

Extrusion draw_extrusion() {
    Extrusion solid{draw_polygon({0, 0}), {}};
    double z = -draw_length(1, 3);
    for (int left = draw(2, 3); left > 0; --left, z += draw_length(1, 3)) {
        solid.sections.push_back({z, {one_in(3) ? 10.0 : 0, one_in(3) ? -5.0 : 0}, one_in(2) ? draw(1, 4) / 2.0 : 1});
    }
    return solid;
}

/// Two pyramids on one polygon, whose corners are raised and lowered.
Mesh draw_mesh() {
    std::vector<DVec2> rim = draw_polygon({0, 0});
    if (rim[0].x * rim[1].y < rim[0].y * rim[1].x) std::ranges::reverse(rim);
    const auto count = std::uint32_t(rim.size());
    Mesh mesh;
    for (std::uint32_t i = 0; i < count; ++i) {
        mesh.vertices.push_back({2 * rim[i].x, 2 * rim[i].y, one_in(2) ? 10.0 * draw(-1, 1) : 0});
        mesh.triangles.push_back({i, (i + 1) % count, count});
        mesh.triangles.push_back({(i + 1) % count, i, count + 1});
    }
    mesh.vertices.push_back({0, 0, draw_length(0, 4)});
    mesh.vertices.push_back({0, 0, -draw_length(1, 4)});
    return mesh;
}

std::string text(DVec2 v) { return fmt::format("{{{}, {}}}", v.x, v.y); }
std::string text(DVec3 v) { return fmt::format("{{{}, {}, {}}}", v.x, v.y, v.z); }
std::string text(double x) { return fmt::to_string(x); }
std::string text(PhiRange phi) { return text(DVec2{phi.start, phi.span}); }
std::string text(const Extrusion::Section& s) { return text(s.z) + ' ' + text(s.offset) + ' ' + text(s.scale); }
std::string text(const Affine& pose);
std::string text(const Boolean::Operand& part) { return fmt::format("solid {} at {}", part.solid, text(part.pose)); }
std::string text(const std::ranges::range auto& items) {
    std::string all;
    for (const auto& item : items) all += (all.empty() ? "" : ", ") + text(item);
    return '{' + all + '}';
}
std::string text(const Affine& pose) { return (pose.rows == Affine{}.rows ? "" : text(pose.rows)) + text(pose.shift); }

std::string record(const std::string& name, const auto&... members) { return (name + ... + (' ' + text(members))); }
std::string show(const Box& s) { return record("Box", s.half); }
std::string show(const Hexahedron& s) { return record("Hexahedron", s.half_z, s.corners); }
std::string show(const Tetrahedron& s) { return record("Tetrahedron", s.corners); }
std::string show(const Revolution& s) { return record("Revolution", s.outline, s.phi, s.sides); }
std::string show(const CutTube& s) {
    return record("CutTube", s.rmin, s.rmax, s.half_z, s.phi, s.low_normal, s.high_normal);
}
std::string show(const Sphere& s) { return record("Sphere", s.rmin, s.rmax, s.phi, s.theta_low, s.theta_high); }
std::string show(const Ellipsoid& s) { return record("Ellipsoid", s.semi_axes, s.z_low, s.z_high); }
std::string show(const EllipticalTube& s) { return record("EllipticalTube", s.semi_x, s.semi_y, s.half_z); }
std::string show(const EllipticalCone& s) { return record("EllipticalCone", s.slope_x, s.slope_y, s.apex_z, s.half_z); }
std::string show(const Paraboloid& s) { return record("Paraboloid", s.r_low, s.r_high, s.half_z); }
std::string show(const Hyperboloid& s) {
    return record("Hyperboloid", s.rmin, s.rmax, s.inner_stereo, s.outer_stereo, s.half_z);
}
std::string show(const Torus& s) { return record("Torus", s.rmin, s.rmax, s.swept_radius, s.phi); }
std::string show(const TwistedTrap& s) { return record("TwistedTrap", s.half_z, s.twist, s.corners, s.drift); }
std::string show(const TwistedTube& s) {
    return record("TwistedTube", s.rmin, s.rmax, s.z_low, s.z_high, s.kappa, s.span);
}
std::string show(const Extrusion& s) { return record("Extrusion", s.polygon, s.sections); }
std::string show(const Mesh& s) { return record("Mesh", s.vertices); }
std::string show(const Boolean& s) {
    return record(std::array{"union", "subtraction", "intersection"}[std::size_t(s.operation)], s.operands);
}

}  // namespace

int draw(int low, int high) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1)); }

Shape draw_shape(int kind) {
    const double a = draw_length(1, 4), b = draw_length(1, 4), c = draw_length(1, 4);
    const auto lean = [](double z) { return normalize(DVec3{draw(-1, 1) / 4.0, draw(-1, 1) / 8.0, z}); };
    switch (kind) {
        case 0: return Box{{a, b, c}};
        case 1: return draw_hexahedron();
        case 2: return Tetrahedron{{{{-10, -10, -10}, {a, -10, -10}, {10.0 * draw(-1, 1), b, -10}, {0, 0, c}}}};
        case 3: return draw_revolution();
        case 4: return CutTube{draw_bore(a), a, b + 10, draw_phi(), lean(-1), lean(1)};
        case 5: return draw_sphere();
        case 6: return Ellipsoid{{a, b, c}, -c * draw(0, 2) / 2, c * draw(1, 2) / 2};
        case 7: return EllipticalTube{a, b, c};
        case 8: return EllipticalCone{a / 60, b / 60, c, c * draw(1, 2) / 2};
        case 9: return Paraboloid{draw_bore(a), a, c};
        case 10: return Hyperboloid{draw_bore(a), a, draw_angle(0, 1), draw_angle(1, 3), c};
        case 11: return Torus{draw_bore(a / 2), a / 2, a / 2 + b * draw(1, 8) / 8, draw_phi()};
        case 12:
            return TwistedTrap{c, draw_angle(-5, 5), draw_trapezoids(false), {draw(-1, 1) / 4.0, draw(-1, 1) / 8.0}};
        case 13: return TwistedTube{draw_bore(a), a, -b, c, (2 * draw(-2, 1) + 1) / 128.0, draw_angle(1, 23)};
        case 14: return draw_extrusion();
        default: return draw_mesh();
    }
}

Affine draw_pose(int reach) {
    Affine pose;
    const int manner = draw(0, 2);
    for (int axis = 0; axis < 3; ++axis) {
        if (manner > 0) pose = Affine::rotation(axis, manner == 1 ? draw(0, 3) * kPi / 2 : draw(0, 628) / 100.0) * pose;
    }
    if (one_in(6)) pose = pose * Affine::scaling({-1, 1, 1});
    for (int axis = 0; axis < 3; ++axis) pose.shift[axis] = one_in(2) ? 10 * draw(-reach / 10, reach / 10) : 0;
    return pose;
}

std::string describe(const Detector& detector) {
    std::string all;
    for (std::size_t i = 0; const Solid& solid : detector.solids) {
        all += fmt::format("solid {}: {}\n", i++, std::visit([](const auto& s) { return show(s); }, solid.shape));
    }
    for (std::size_t i = 0; const Volume& volume : detector.volumes) {
        all += fmt::format("volume {}: solid {}", i++, volume.solid);
        for (std::uint32_t k = 0; k < volume.placement_count; ++k) {
            const Placement& placement = detector.placements[volume.first_placement + k];
            all += fmt::format(", volume {} at {}", placement.volume, text(placement.pose));
        }
        all += '\n';
    }
    return all;
}

}  // namespace lucerna::test
