// The solids of GDML, reduced to as few kinds as describe them all. Lengths are mm and angles radians; the reader has
// checked every value.
#pragma once

#include <array>
#include <cstdint>
#include <variant>
#include <vector>

#include "core/affine.hpp"

namespace lucerna::shapes {

/// From `start`, anticlockwise through `span`. A full turn has a span of exactly kTwoPi.
struct PhiRange {
    double start = 0;
    double span = kTwoPi;
    bool full() const { return span >= kTwoPi; }
};

struct Box {
    DVec3 half;
};

/// trd, trap, para and arb8: corners 0-3 at -half_z, each joined by a straight edge to corner 4-7 at +half_z. They run
/// clockwise seen from +z, and may coincide. A side whose two horizontal edges are not parallel is twisted.
struct Hexahedron {
    double half_z;
    std::array<DVec2, 8> corners;
};

struct Tetrahedron {
    std::array<DVec3, 4> corners;
};

/// tube, cone, polycone, genericPolycone, polyhedra and genericPolyhedra: a polygon of (r, z) swept round the z axis.
/// The outline runs either way, and may repeat points or pinch to no width.
struct Revolution {
    std::vector<DVec2> outline;
    PhiRange phi;
    int sides = 0;  ///< 0 is round. Otherwise this many flat sides share `phi`, and r reaches their corners.
};

/// The unit normals point out of the end planes, which pass through (0, 0, -half_z) and (0, 0, half_z).
struct CutTube {
    double rmin, rmax, half_z;
    PhiRange phi;
    DVec3 low_normal, high_normal;
};

/// orb and sphere.
struct Sphere {
    double rmin, rmax;
    PhiRange phi;
    double theta_low = 0, theta_high = kPi;
};

struct Ellipsoid {
    DVec3 semi_axes;
    double z_low, z_high;  ///< within the z semi-axis
};

struct EllipticalTube {
    double semi_x, semi_y, half_z;
};

/// (x / slope_x)^2 + (y / slope_y)^2 < (apex_z - z)^2, with |z| < half_z <= apex_z.
struct EllipticalCone {
    double slope_x, slope_y, apex_z, half_z;
};

/// r^2 runs linearly from r_low^2 at -half_z to r_high^2 at +half_z.
struct Paraboloid {
    double r_low, r_high, half_z;
};

/// Between the hyperboloids r^2 = radius^2 + (z tan(stereo))^2.
struct Hyperboloid {
    double rmin, rmax, inner_stereo, outer_stereo, half_z;
};

struct Torus {
    double rmin, rmax, swept_radius;
    PhiRange phi;
};

/// twistedbox, twistedtrd and twistedtrap. The section at z is the polygon between corners 0-3 and 4-7 (clockwise, as
/// in a Hexahedron), turned anticlockwise by twist * z / (2 half_z), then moved by drift * z.
struct TwistedTrap {
    double half_z, twist;
    std::array<DVec2, 8> corners;
    DVec2 drift;
};

/// Radii are those at z = 0, where the solid spans -span/2 to span/2 in phi. At z the span is turned anticlockwise by
/// atan(kappa z), and the radii grow by sqrt(1 + (kappa z)^2).
struct TwistedTube {
    double rmin, rmax, z_low, z_high, kappa, span;
};

/// xtru. The polygon runs either way, and the sections ascend in z.
struct Extrusion {
    struct Section {
        double z;
        DVec2 offset;
        double scale;
    };
    std::vector<DVec2> polygon;
    std::vector<Section> sections;
};

/// tessellated. Triangles run anticlockwise seen from outside, and each has some area.
struct Mesh {
    std::vector<DVec3> vertices;
    std::vector<std::array<std::uint32_t, 3>> triangles;
};

/// union, subtraction, intersection and multiUnion. A scaled or reflected solid is a union of one operand.
struct Boolean {
    enum class Operation { unite, subtract, intersect };
    struct Operand {
        std::uint32_t solid;  ///< comes before this one in Detector::solids
        Affine pose;
    };
    Operation operation;
    std::vector<Operand> operands;  ///< `subtract` takes all the others from the first
};

}  // namespace lucerna::shapes

namespace lucerna {

using Shape = std::variant<shapes::Box, shapes::Hexahedron, shapes::Tetrahedron, shapes::Revolution, shapes::CutTube,
                           shapes::Sphere, shapes::Ellipsoid, shapes::EllipticalTube, shapes::EllipticalCone,
                           shapes::Paraboloid, shapes::Hyperboloid, shapes::Torus, shapes::TwistedTrap,
                           shapes::TwistedTube, shapes::Extrusion, shapes::Mesh, shapes::Boolean>;

}  // namespace lucerna
