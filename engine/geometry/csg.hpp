// A solid as boolean logic over pieces, in double: the stage between its Shape and its compiled shell.
#pragma once

#include <vector>

#include "gdml/detector.hpp"
#include "geometry/model.hpp"

namespace lucerna {

/// The inside is where dot(normal, p) + offset is negative.
struct HalfSpace {
    DVec3 normal;
    double offset;
};

/// What becomes a Piece. Its surfaces need not be normalised.
struct Primitive {
    Affine pose;  ///< to the solid's coordinates
    DVec3 half{};
    bool slab_z = false, slab_xy = false;
    std::vector<HalfSpace> planes;

    Curve curve = Curve::none;
    DVec3 squares{};
    double linear = 0, constant = 0;
    double flattening = 1;             ///< its normalised function is divided by this
    std::vector<double> coefficients;  ///< torus: R, r; ruled: the members of RuledSurface
    const shapes::Mesh* mesh = nullptr;
};

struct Csg {
    enum class Kind { primitive, all, any };

    Kind kind = Kind::any;  ///< `any` of nothing is empty
    bool negated = false;
    Primitive primitive;
    std::vector<Csg> children;
    Bounds bounds;  ///< of what it would hold if it were not negated, in the solid's coordinates
};

/// `bounds` are in the primitive's own coordinates.
Csg leaf(Primitive primitive, const Bounds& bounds);
/// These two merge nested operations of their own kind. `first` is never negated.
Csg both(Csg first, Csg second);
Csg either(Csg first, Csg second);
Csg without(Csg first, Csg second);

/// Moves the whole tree by `pose`.
void transform(Csg& csg, const Affine& pose);

/// The tree of one of the detector's solids. Throws InputError if that would take too many pieces.
Csg decompose(const Detector& detector, std::uint32_t solid);

}  // namespace lucerna
