#include "gdml/prisms.hpp"

#include <algorithm>

namespace lucerna::gdml {
namespace {

using namespace shapes;
using Corners = std::array<DVec2, 8>;

/// An end of a trapezoid: half its height, half its widths at -y and +y, and the shift in x for a unit of y.
struct End {
    double half_y, half_x_low, half_x_high, shear = 0;
};

/// The end at +z is centred on `shift`, and the other opposite it.
Corners corners_of(const End& bottom, const End& top, DVec2 shift = {}) {
    Corners corners{};
    for (const int first : {0, 4}) {
        const End& end = first == 0 ? bottom : top;
        const double x = first == 0 ? -shift.x : shift.x, y = first == 0 ? -shift.y : shift.y;
        const double lean = end.half_y * end.shear;
        corners[first] = {x - lean - end.half_x_low, y - end.half_y};
        corners[first + 1] = {x + lean - end.half_x_high, y + end.half_y};
        corners[first + 2] = {x + lean + end.half_x_high, y + end.half_y};
        corners[first + 3] = {x - lean + end.half_x_low, y - end.half_y};
    }
    return corners;
}

/// The area at z = 0, positive if the corners run anticlockwise. Either end may have none.
double middle_area(const Corners& corners) {
    std::array<DVec2, 4> middle{};
    for (int i = 0; i < 4; ++i) {
        middle[i] = {(corners[i].x + corners[i + 4].x) / 2, (corners[i].y + corners[i + 4].y) / 2};
    }
    return signed_area(middle);
}

Corners checked(const Dimensions& d, const Corners& corners) {
    d.require(middle_area(corners) < 0, "it has no volume; check its widths");
    for (const DVec2 corner : corners) {
        d.require(max(std::fabs(corner.x), std::fabs(corner.y)) <= kMaxLength, "it leans by a right angle");
    }
    return corners;
}

/// How far the axis moves in x and y over a height `z`.
DVec2 read_lean(const Dimensions& d, const char* theta, const char* phi, double z) {
    const double reach = z * std::tan(d.angle(theta));
    return {reach * std::cos(d.angle(phi)), reach * std::sin(d.angle(phi))};
}

End read_end(const Dimensions& d, const char* y, const char* x_low, const char* x_high, const char* alpha = nullptr) {
    return {d.not_negative(y) / 2, d.not_negative(x_low) / 2, d.not_negative(x_high) / 2,
            alpha == nullptr ? 0 : std::tan(d.angle(alpha))};
}

/// Makes the side through corners `a` and `b` of each end flat, if it nearly is, by turning its shorter edge.
/// Returns how far it was from flat.
double flatten_side(Corners& corners, int a, int b) {
    constexpr double kNearlyFlat = 1e-2;  // mm
    const bool top_is_shorter = corners[b + 4].y - corners[a + 4].y < corners[b].y - corners[a].y;
    const int moved = top_is_shorter ? 4 : 0, kept = 4 - moved;
    const double slope = (corners[b + kept].x - corners[a + kept].x) / (corners[b + kept].y - corners[a + kept].y);
    DVec2 &from = corners[a + moved], &to = corners[b + moved];
    const double excess = to.x - from.x - slope * (to.y - from.y);
    if (std::fabs(excess) / 4 < kNearlyFlat) {
        from.x += excess / 2;
        to.x -= excess / 2;
    }
    return std::fabs(excess) / 4;
}

Shape make_twisted(const Dimensions& d, const End& bottom, const End& top, DVec2 drift = {}) {
    const double twist = d.angle("PhiTwist");
    d.require(std::fabs(twist) <= kPi / 2, "PhiTwist must be below 90 deg");
    const TwistedTrap solid{d.positive("z") / 2, twist, checked(d, corners_of(bottom, top)), drift};
    for (const DVec2 corner : solid.corners) {
        if (std::hypot(corner.x, corner.y) / solid.half_z + std::hypot(drift.x, drift.y) > kMaxTwistedFlatness) {
            d.element().reject("it is more than {:g} times as wide as its z, which is the limit; check its sizes",
                               kMaxTwistedFlatness);
        }
    }
    return solid;
}

}  // namespace

Shape read_box(const Dimensions& d) { return Box{0.5 * DVec3{d.positive("x"), d.positive("y"), d.positive("z")}}; }

Shape read_trd(const Dimensions& d) {
    const Corners corners = corners_of(read_end(d, "y1", "x1", "x1"), read_end(d, "y2", "x2", "x2"));
    return Hexahedron{d.positive("z") / 2, checked(d, corners)};
}

Shape read_trap(const Dimensions& d) {
    const double half_z = d.positive("z") / 2;
    const End bottom = read_end(d, "y1", "x1", "x2", "alpha1"), top = read_end(d, "y2", "x3", "x4", "alpha2");
    Corners corners = checked(d, corners_of(bottom, top, read_lean(d, "theta", "phi", half_z)));
    const double warp = max(flatten_side(corners, 0, 1), flatten_side(corners, 3, 2));
    if (warp > 1000 * kTolerance) {
        d.element().warn("a side is {:.2g} mm off planar, which Geant4 refuses; check the widths and alphas", warp);
    }
    return Hexahedron{half_z, corners};
}

Shape read_para(const Dimensions& d) {
    const double half_z = d.positive("z") / 2;
    const End end = read_end(d, "y", "x", "x", "alpha");
    return Hexahedron{half_z, checked(d, corners_of(end, end, read_lean(d, "theta", "phi", half_z)))};
}

Shape read_arb8(const Dimensions& d) {
    Corners corners{};
    for (int i = 0; i < 8; ++i) {
        const std::string vertex = fmt::format("v{}", i + 1);
        corners[i] = {d.length((vertex + 'x').c_str()), d.length((vertex + 'y').c_str())};
    }
    if (middle_area(corners) > 0) {
        std::swap(corners[1], corners[3]);
        std::swap(corners[5], corners[7]);
    }
    return Hexahedron{d.positive("dz"), checked(d, corners)};
}

Shape read_tet(const Dimensions& d) {
    const auto corner = [&](const char* attribute) {
        return d.lunit() * d.element().look_up(d.element().module().positions, "position", attribute);
    };
    const DVec3 a = corner("vertex1"), b = corner("vertex2"), c = corner("vertex3"), apex = corner("vertex4");
    const DVec3 normal = cross(b - a, c - a);
    d.require(std::fabs(dot(normal, apex - a)) > kTolerance * length(normal), "its four corners lie in one plane");
    return Tetrahedron{{a, b, c, apex}};
}

Shape read_extrusion(const Dimensions& d) {
    Extrusion solid;
    d.element().for_each_child([&](const Element& child) {
        const Dimensions part = d.of(child);
        if (child.tag() == "twoDimVertex") {
            const DVec2 vertex{part.length("x"), part.length("y")};
            if (solid.polygon.empty() || vertex != solid.polygon.back()) solid.polygon.push_back(vertex);
        } else if (child.tag() == "section") {
            const double scale = child.number("scalingFactor", 1);
            part.require(scale > 0 && scale < kMaxLength, "scalingFactor must be positive");
            solid.sections.push_back(
                {part.length("zPosition"), {part.length("xOffset"), part.length("yOffset")}, scale});
        } else {
            child.warn_unknown();
        }
    });
    if (solid.polygon.size() > 1 && solid.polygon.front() == solid.polygon.back()) solid.polygon.pop_back();
    warn_if_crossed(d, solid.polygon, "twoDimVertex");
    d.require(std::fabs(signed_area(solid.polygon)) > 0, "it needs three twoDimVertex or more that enclose an area");
    d.require(solid.sections.size() >= 2, "it needs two sections or more");
    if (!std::ranges::is_sorted(solid.sections, {}, &Extrusion::Section::z)) {
        d.element().warn("the sections do not ascend in z, which Geant4 refuses; they are sorted");
        std::ranges::sort(solid.sections, {}, &Extrusion::Section::z);
    }
    d.require(std::ranges::adjacent_find(solid.sections, {}, &Extrusion::Section::z) == solid.sections.end(),
              "two sections have the same zPosition; move one");
    return solid;
}

Shape read_twisted_box(const Dimensions& d) {
    const End end = read_end(d, "y", "x", "x");
    return make_twisted(d, end, end);
}

Shape read_twisted_trd(const Dimensions& d) {
    return make_twisted(d, read_end(d, "y1", "x1", "x1"), read_end(d, "y2", "x2", "x2"));
}

Shape read_twisted_trap(const Dimensions& d) {
    d.require(std::fabs(d.angle("Theta")) < kPi / 2, "Theta must be below 90 deg");
    return make_twisted(d, read_end(d, "y1", "x1", "x2", "Alph"), read_end(d, "y2", "x3", "x4", "Alph"),
                        read_lean(d, "Theta", "Phi", 1));
}

void warn_if_crossed(const Dimensions& d, std::span<const DVec2> polygon, const char* tag) {
    struct Edge {
        DVec2 from, to;
        double low() const { return min(from.y, to.y); }
        /// Whether the other's ends lie clearly on opposite sides of this one's line.
        bool parts(const Edge& other) const {
            const double margin = kTolerance * std::hypot(to.x - from.x, to.y - from.y);
            const double a = signed_area(std::array{from, to, other.from}),
                         b = signed_area(std::array{from, to, other.to});
            return min(a, b) < -margin && max(a, b) > margin;
        }
    };
    std::vector<Edge> edges;
    edges.reserve(polygon.size());
    for (std::size_t i = 0; i < polygon.size(); ++i) edges.push_back({polygon[i], polygon[(i + 1) % polygon.size()]});
    std::ranges::sort(edges, {}, &Edge::low);
    for (auto a = edges.begin(); a != edges.end(); ++a) {
        for (auto b = a + 1; b != edges.end() && b->low() <= max(a->from.y, a->to.y); ++b) {
            if (!a->parts(*b) || !b->parts(*a)) continue;
            return d.element().warn(
                "its outline crosses itself, between the edges from ({:g}, {:g}) and from ({:g}, {:g}) mm, and the "
                "solid is ill-defined there; list each {} in order round it",
                a->from.x, a->from.y, b->from.x, b->from.y, tag);
        }
    }
}

double signed_area(std::span<const DVec2> polygon) {
    double twice = 0;
    for (std::size_t i = 2; i < polygon.size(); ++i) {
        const DVec2 o = polygon[0], a = polygon[i - 1], b = polygon[i];
        twice += (a.x - o.x) * (b.y - o.y) - (a.y - o.y) * (b.x - o.x);
    }
    return twice / 2;
}

}  // namespace lucerna::gdml
