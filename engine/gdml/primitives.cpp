#include "gdml/primitives.hpp"

#include <algorithm>

#include "gdml/dimensions.hpp"
#include "gdml/prisms.hpp"

namespace lucerna::gdml {
namespace {

using namespace shapes;

/// Closes the hairline wedge that a rounded pi would leave.
constexpr double kAngleSlack = 1e-6;

PhiRange read_phi(const Dimensions& d, const char* start_name = "startphi", const char* span_name = "deltaphi") {
    const double start = d.angle(start_name), span = d.angle(span_name);
    if (span <= 0) d.element().reject("{} is {:g}; it must be positive, and 360 deg for a full turn", span_name, span);
    const PhiRange phi = phi_range(start, span);
    return phi.full() ? PhiRange{} : phi;
}

/// Polycones and polyhedra take a span of zero or less as a full turn, and keep their start.
PhiRange read_poly_phi(const Dimensions& d, const char* start_name = "startphi", const char* span_name = "deltaphi") {
    const double span = d.angle(span_name);
    return phi_range(d.angle(start_name), span <= 0 ? kTwoPi : span);
}

struct Radii {
    double min, max;
};

Radii read_radii(const Dimensions& d, const char* inner = "rmin", const char* outer = "rmax") {
    const Radii radii{d.not_negative(inner), d.positive(outer)};
    if (radii.min >= radii.max) {
        d.element().reject("{} ({:g} mm) must be less than {} ({:g} mm)", inner, radii.min, outer, radii.max);
    }
    return radii;
}

Shape make_tube(Radii r, double height, PhiRange phi) {
    return revolve({{-height / 2, r.min, r.max}, {height / 2, r.min, r.max}}, phi);
}

Shape read_tube(const Dimensions& d) { return make_tube(read_radii(d), d.positive("z"), read_phi(d)); }

Shape read_tube_dimensions(const Dimensions& d) {
    return make_tube(read_radii(d, "InR", "OutR"), d.positive("hz"), read_phi(d, "StartPhi", "DeltaPhi"));
}

Shape read_cone(const Dimensions& d) {
    const double half_z = d.positive("z") / 2;
    ZPlane low{-half_z, d.not_negative("rmin1"), d.not_negative("rmax1")};
    ZPlane high{half_z, d.not_negative("rmin2"), d.not_negative("rmax2")};
    const double low_wall = low.rmax - low.rmin, high_wall = high.rmax - high.rmin;
    d.require(low_wall > 0 || high_wall > 0, "rmin must be less than rmax at one end at least");
    if (low_wall < 0 || high_wall < 0) {
        if (min(low_wall, high_wall) < -kTolerance) {
            d.element().warn("rmin exceeds rmax at one end, so the cone stops where they cross");
        }
        const double t = low_wall / (low_wall - high_wall), r = std::lerp(low.rmax, high.rmax, t);
        (low_wall < 0 ? low : high) = ZPlane{std::lerp(-half_z, half_z, t), r, r};
    }
    return revolve({low, high}, read_phi(d));
}

Shape read_cut_tube(const Dimensions& d) {
    const auto normal = [&](const char* x, const char* y, const char* z, double outward) {
        const DVec3 n{d.element().number(x), d.element().number(y), d.element().number(z)};
        if (n == DVec3{}) return DVec3{0, 0, outward};
        d.require(n.z * outward > 0, "the normals must point out of the ends: lowZ negative and highZ positive");
        return normalize(n / max_abs(n));
    };
    const Radii r = read_radii(d);
    return CutTube{r.min,
                   r.max,
                   d.positive("z") / 2,
                   read_phi(d),
                   normal("lowX", "lowY", "lowZ", -1),
                   normal("highX", "highY", "highZ", 1)};
}

int read_sides(const Dimensions& d, const char* attribute, PhiRange phi) {
    const int sides = d.element().integer(attribute);
    if (sides < 1 || sides > kMaxSides) d.element().reject("{} must be from 1 to {}", attribute, kMaxSides);
    d.require(phi.span / sides < kPi - kAngleSlack, "each side must span less than 180 deg; add sides");
    return sides;
}

Shape read_planes(const Dimensions& d, PhiRange phi, int sides = 0, double to_corner = 1) {
    std::vector<ZPlane> planes;
    d.element().for_each("zplane", [&](const Element& child) {
        const Dimensions plane = d.of(child);
        const double rmin = plane.not_negative("rmin"), rmax = plane.not_negative("rmax");
        if (rmin > rmax + kTolerance) child.reject("rmin ({:g} mm) must not exceed rmax ({:g} mm)", rmin, rmax);
        planes.push_back({plane.length("z"), min(rmin, rmax) * to_corner, rmax * to_corner});
    });
    d.require(planes.size() >= 2, "it needs two zplanes or more");
    Revolution revolution = revolve(planes, phi, sides);
    d.require(std::fabs(signed_area(revolution.outline)) > 0, "its zplanes enclose nothing");
    return revolution;
}

Shape read_points(const Dimensions& d, PhiRange phi, int sides = 0) {
    Revolution revolution{.phi = phi, .sides = sides};
    d.element().for_each("rzpoint", [&](const Element& child) {
        revolution.outline.push_back({d.of(child).not_negative("r"), d.of(child).length("z")});
    });
    warn_if_crossed(d, revolution.outline, "rzpoint");
    d.require(std::fabs(signed_area(revolution.outline)) > 0, "it needs three rzpoints or more that enclose an area");
    return revolution;
}

Shape read_polycone(const Dimensions& d) { return read_planes(d, read_poly_phi(d)); }
Shape read_polycone_dimensions(const Dimensions& d) { return read_planes(d, read_poly_phi(d, "startPhi", "openPhi")); }
Shape read_generic_polycone(const Dimensions& d) { return read_points(d, read_poly_phi(d)); }

Shape read_polyhedra(const Dimensions& d) {
    const PhiRange phi = read_poly_phi(d);
    const int sides = read_sides(d, "numsides", phi);
    return read_planes(d, phi, sides, 1 / std::cos(0.5 * phi.span / sides));
}

/// Unlike those of a <polyhedra>, these radii reach the corners.
Shape read_polyhedra_dimensions(const Dimensions& d) {
    const PhiRange phi = read_poly_phi(d, "startPhi", "openPhi");
    return read_planes(d, phi, read_sides(d, "numSide", phi));
}

Shape read_generic_polyhedra(const Dimensions& d) {
    const PhiRange phi = read_poly_phi(d);
    return read_points(d, phi, read_sides(d, "numsides", phi));
}

Shape read_orb(const Dimensions& d) { return Sphere{0, d.positive("r")}; }

Shape read_sphere(const Dimensions& d) {
    const Radii r = read_radii(d);
    const double start = d.angle("starttheta"), span = d.angle("deltatheta");
    d.require(start >= 0 && start < kPi, "starttheta must be from 0 to below 180 deg");
    d.require(span > 0, "deltatheta must be positive, and 180 deg for a whole sphere");
    return Sphere{r.min, r.max, read_phi(d), start, start + span > kPi - kAngleSlack ? kPi : start + span};
}

Shape read_ellipsoid(const Dimensions& d) {
    const DVec3 axes{d.positive("ax"), d.positive("by"), d.positive("cz")};
    const double low = d.length("zcut1"), high = d.length("zcut2");
    if (low == 0 && high == 0) return Ellipsoid{axes, -axes.z, axes.z};
    d.require(low < high && low < axes.z && high > -axes.z, "the cuts leave nothing; zcut1 must be below zcut2");
    return Ellipsoid{axes, max(low, -axes.z), min(high, axes.z)};
}

Shape read_elliptical_tube(const Dimensions& d) {
    return EllipticalTube{d.positive("dx"), d.positive("dy"), d.positive("dz")};
}

Shape read_elliptical_cone(const Dimensions& d) {
    const double slope_x = d.element().number("dx"), slope_y = d.element().number("dy"), apex = d.positive("zmax");
    d.require(slope_x > 0 && slope_y > 0, "dx and dy must be positive");
    d.require(max(slope_x, slope_y) * apex < kMaxLength, "dx and dy are too large; they are slopes, not lengths");
    return EllipticalCone{slope_x, slope_y, apex, min(apex, d.positive("zcut"))};
}

Shape read_paraboloid(const Dimensions& d) {
    const Radii r = read_radii(d, "rlo", "rhi");
    return Paraboloid{r.min, r.max, d.positive("dz")};
}

Shape read_hyperboloid(const Dimensions& d) {
    const Radii r = read_radii(d);
    // Only the square of an angle's tangent counts, so Geant4 takes any angle.
    const double inner = std::fabs(std::remainder(d.angle("inst"), kPi));
    const double outer = std::fabs(std::remainder(d.angle("outst"), kPi));
    d.require(max(inner, outer) < kPi / 2 - kAngleSlack, "inst and outst must not be right angles");
    return Hyperboloid{r.min, r.max, inner, outer, d.positive("z") / 2};
}

Shape read_torus(const Dimensions& d) {
    const Radii r = read_radii(d);
    const double swept = d.positive("rtor");
    d.require(swept >= r.max, "rtor must be greater than rmax");
    return Torus{r.min < 100 * kTolerance ? 0 : r.min, r.max, swept, read_phi(d)};
}

Shape read_twisted_tube(const Dimensions& d) {
    const double twist = d.angle("twistedangle");
    const int segments = d.element().integer("nseg");
    const double span = segments != 0 ? d.angle("totphi") / segments : d.angle("phi");
    d.require(std::fabs(twist) < kPi, "twistedangle must be below 180 deg");
    d.require(span > 0 && span < kTwoPi, "phi, or totphi / nseg, must lie between 0 and 360 deg");
    d.element().skip();  // exports give both sets of dimensions
    TwistedTube tube{.span = span};
    if (d.length("zlen") != 0) {
        const Radii r = read_radii(d, "endinnerrad", "endouterrad");
        const double half_z = d.positive("zlen") / 2, to_waist = std::cos(twist / 2);
        tube = {r.min * to_waist, r.max * to_waist, -half_z, half_z, 0, span};
    } else {
        const Radii r = read_radii(d, "midinnerrad", "midouterrad");
        tube = {r.min, r.max, d.length("negativeEndz"), d.length("positiveEndz"), 0, span};
        d.require(tube.z_low < tube.z_high, "it needs a zlen, or a negativeEndz below its positiveEndz");
    }
    tube.kappa = std::tan(twist / 2) / max(std::fabs(tube.z_low), std::fabs(tube.z_high));
    return tube;
}

struct Kind {
    std::string_view tag;
    Shape (*read)(const Dimensions&);
    Form form = Form::other;
};

constexpr auto kKinds = std::to_array<Kind>({
    {"box", read_box, Form::box},
    {"tube", read_tube, Form::tube},
    {"cone", read_cone, Form::cone},
    {"cutTube", read_cut_tube},
    {"polycone", read_polycone, Form::polycone},
    {"genericPolycone", read_generic_polycone},
    {"polyhedra", read_polyhedra, Form::polyhedra},
    {"genericPolyhedra", read_generic_polyhedra},
    {"orb", read_orb},
    {"sphere", read_sphere},
    {"ellipsoid", read_ellipsoid},
    {"eltube", read_elliptical_tube},
    {"elcone", read_elliptical_cone},
    {"paraboloid", read_paraboloid},
    {"hype", read_hyperboloid},
    {"torus", read_torus},
    {"trd", read_trd, Form::trd},
    {"trap", read_trap},
    {"para", read_para, Form::para},
    {"arb8", read_arb8},
    {"tet", read_tet},
    {"xtru", read_extrusion},
    {"twistedbox", read_twisted_box},
    {"twistedtrd", read_twisted_trd},
    {"twistedtrap", read_twisted_trap},
    {"twistedtubs", read_twisted_tube},
    // The other *_dimensions spell their attributes as the solid does.
    {"tube_dimensions", read_tube_dimensions, Form::tube},
    {"polycone_dimensions", read_polycone_dimensions, Form::polycone},
    {"polyhedra_dimensions", read_polyhedra_dimensions, Form::polyhedra},
});

}  // namespace

std::optional<Primitive> read_primitive(const Element& element) {
    const std::string_view tag = element.tag();
    for (const std::string_view name : {tag, tag.substr(0, tag.rfind("_dimensions"))}) {
        const auto kind = std::ranges::find(kKinds, name, &Kind::tag);
        if (kind != kKinds.end()) return Primitive{kind->read(Dimensions(element)), kind->form};
    }
    return std::nullopt;
}

std::vector<std::string> primitive_tags() {
    std::vector<std::string> tags;
    tags.reserve(kKinds.size());
    for (const Kind& kind : kKinds) tags.emplace_back(kind.tag);
    return tags;
}

Revolution revolve(const std::vector<ZPlane>& planes, PhiRange phi, int sides) {
    std::vector<DVec2> outline(2 * planes.size());
    for (std::size_t i = 0; i < planes.size(); ++i) {
        outline[i] = {planes[i].rmax, planes[i].z};
        outline[outline.size() - 1 - i] = {planes[i].rmin, planes[i].z};
    }
    return {std::move(outline), phi, sides};
}

std::vector<ZPlane> planes_of(const Revolution& revolution) {
    const std::vector<DVec2>& outline = revolution.outline;
    std::vector<ZPlane> planes(outline.size() / 2);
    for (std::size_t i = 0; i < planes.size(); ++i) {
        planes[i] = {outline[i].y, outline[outline.size() - 1 - i].x, outline[i].x};
    }
    return planes;
}

PhiRange phi_range(double start, double span) {
    return {std::fmod(start, kTwoPi), span > kTwoPi - kAngleSlack ? kTwoPi : span};
}

}  // namespace lucerna::gdml
