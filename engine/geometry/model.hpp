// The compiled geometry: plain records joined by indices, the same on the host and on a device.
//
// A surface is a function that is negative inside, scaled so that its gradient is at most about 1. A piece is the
// common inside of a few surfaces, which bound each other into faces. A solid is boolean logic over pieces, and its
// shell is their tree. See docs/navigation.md.
#pragma once

#include "core/span.hpp"
#include "geometry/bvh.hpp"
#include "geometry/frame.hpp"

namespace lucerna {

/// The deepest nesting of volumes.
inline constexpr std::uint32_t kMaxDepth = 32;

/// A bound on the error of a float position or surface function, relative to the largest coordinate involved.
inline constexpr float kFloatError = 0x1p-20f;

/// Surfaces nearer to each other than this touch: Geant4's 1e-9 mm, plus the rounding of float pairs.
LUCERNA_HD float touch_tolerance(float largest_coordinate) { return 1e-9f + 0x1p-44f * largest_coordinate; }

/// The function dot(v, p) + w.
struct Plane {
    Row hi, lo;
};

/// The curved surface of a piece. Those after `quadric` are not convex: each is alone in its piece, and only a kernel
/// built for complex solids knows them.
enum class Curve : std::uint8_t { none, quadric, hyperboloid, torus, ruled, mesh };

/// A face of a piece: 2 * axis for the low side of a slab and one more for its high side, then these.
inline constexpr std::uint32_t kLowEnd = 4, kHighEnd = 5, kCurvedFace = 6, kFirstPlaneFace = 7;

/// A mesh triangle is four planes: its own, then one through each edge.
inline constexpr std::uint32_t kPlanesPerTriangle = 4;

struct alignas(16) Piece {
    enum Trait : std::uint8_t {
        slab_z = 1,         ///< bounded by z = +-half.z
        slab_xy = 2,        ///< likewise in x and y
        negative = 4,       ///< it takes away from the solid
        decides_entry = 8,  ///< crossing it towards the solid's inside enters the solid, whatever the others say
        decides_exit = 16,  ///< and crossing it the other way leaves the solid
        wall = 32,          ///< only its `wall_face` counts, which is part of the solid's surface; see walls.hpp
    };

    Vec3 half;  ///< a box about the origin, beyond which the piece does not matter
    std::uint8_t traits;
    Curve curve;
    /// For its low and its high end in z: 0, or a number that is the same but for its last bit in the pieces of the
    /// solid that begin where this one ends.
    std::uint8_t joints[2];

    std::uint32_t frame;  ///< from the solid's coordinates; kNone if they are the same
    std::uint32_t first;  ///< the first plane, or the first coefficient of a torus or ruled surface
    std::uint32_t plane_count;
    float size;  ///< the largest of `half`

    Vec3 squares;  ///< quadric and hyperboloid: dot(squares, p * p) + linear * z + constant
    float linear;

    float constant;
    float stretch;  ///< the most by which the frame magnifies
    float settle;   ///< a Newton step this short lands within the touch tolerance
    union {
        std::uint32_t root;  ///< of a mesh's tree
        std::uint32_t wall_face;
        std::uint32_t first_face;  ///< of any other convex piece: added to a face, it gives a number within the solid
    };

    Vec3 metric;  ///< 1 / half^2
    union {
        float hole;    ///< of a round wall: how far from the z axis it begins
        float fringe;  ///< of a flat one: how near to an edge, on either side, a crossing is unsure
    };

    Vec3 half_lo;
    float linear_lo;
    Vec3 squares_lo;
    float constant_lo;

    /// A copy of a whole solid's piece that has no frame or planes. Its form is then a constant to the compiler.
    LUCERNA_HD static Piece known_as(Piece piece, int slabs, Curve curve) {
        piece.traits = std::uint8_t(slabs | decides_entry | decides_exit);
        piece.curve = curve;
        piece.frame = kNone;
        piece.plane_count = 0;
        return piece;
    }

    LUCERNA_HD bool has(Trait trait) const { return (traits & trait) != 0; }
    /// That of the pieces which begin at this face, or 0.
    LUCERNA_HD std::uint32_t joint_beyond(std::uint32_t face) const {
        const std::uint32_t joint = face == kLowEnd ? joints[0] : face == kHighEnd ? joints[1] : 0;
        return joint == 0 ? 0 : joint ^ 1;
    }
    LUCERNA_HD bool begins_at(std::uint32_t joint) const {
        return joint != 0 && (joints[0] == joint || joints[1] == joint);
    }
    LUCERNA_HD bool is_convex() const { return curve <= Curve::quadric; }
};

/// The ends of a solid's program.
inline constexpr std::uint32_t kInsideSolid = kNone - 1, kOutsideSolid = kNone;

/// One instruction of a solid's point test: is the point in this box and, if there is one, in this piece?
/// Boxes without a piece guard groups of operands, so a plate with 500 holes takes about 20 tests.
struct alignas(16) Test {
    Vec3 low;
    std::uint32_t if_inside;
    Vec3 high;
    std::uint32_t if_outside;
    std::uint32_t piece;
    std::uint32_t unused[3];
};

struct alignas(8) Shell {
    std::uint32_t root;     ///< of the tree over its pieces
    std::uint32_t program;  ///< its first Test, or one of these

    static constexpr std::uint32_t kBox = kNone - 2;     ///< three slabs in the solid's own coordinates
    static constexpr std::uint32_t kSimple = kNone - 1;  ///< any other convex piece in them, but for a cone
    static constexpr std::uint32_t kConvex = kNone;      ///< any other convex piece, or none

    LUCERNA_HD bool has_program() const { return program < kBox; }
    LUCERNA_HD bool is_box() const { return program == kBox; }
    LUCERNA_HD bool is_simple() const { return is_box() || program == kSimple; }
};

/// A logical volume, with its index in the Detector.
struct alignas(16) VolumeRecord {
    Shell shell;
    std::uint32_t daughters;  ///< the root of the tree over its daughters
    float diameter;           ///< no straight path within it is longer
    /// The frame of that tree if it is rotated, so that boxes can hug slanting wires; otherwise kNone.
    std::uint32_t tree_frame = kNone;
    std::uint32_t is_sparse;  ///< its solid is simple, and it has no daughters or a tree of them that rays often miss
    std::uint32_t unused[2];
};

/// What is known to lie just beyond one face of a placement, or just within one face of a volume.
struct alignas(16) FaceRecord {
    /// Where a point is in a solid: on the face of that number, on a face that is not known, anywhere within, or not
    /// known to be in it at all.
    static constexpr std::uint32_t kSomeFace = kNone - 2, kWithin = kNone - 1, kUnknown = kNone;
    LUCERNA_HD static bool is_face(std::uint32_t place) { return place <= kSomeFace; }

    std::uint32_t mother;  ///< where the face is in the placement's mother. At a face of that, the point leaves it too
    std::uint32_t candidates;        ///< the tree of the siblings, or the daughters, that may hold the point
    std::uint32_t entry = kUnknown;  ///< where the face is in the only candidate
};

/// A placement, with its index in the Detector.
struct alignas(16) PlacementRecord {
    Frame frame;
    Shell shell;
    std::uint32_t volume;
    // What a point on its surface may be in besides, as links to trees of placements.
    std::uint32_t lining;      ///< its daughters; none if all are clear
    std::uint32_t neighbours;  ///< its siblings that may touch it
    std::uint32_t is_clear;    ///< of its mother's surface
    /// The first of its own FaceRecords, and of its volume's; or kNone.
    std::uint32_t outer_faces, inner_faces;

    LUCERNA_HD FaceRecord beyond_any_face() const {
        return {is_clear != 0 ? FaceRecord::kWithin : FaceRecord::kUnknown, neighbours};
    }
};

/// Borrows a compiled geometry.
struct GeometryView {
    Span<const VolumeRecord> volumes;
    Span<const PlacementRecord> placements;
    Span<const BvhNode> nodes;
    Span<const Piece> pieces;
    Span<const Frame> frames;
    Span<const Plane> planes;
    Span<const Wide> coefficients;
    Span<const Test> tests;
    Span<const FaceRecord> faces;
    std::uint32_t world;

    /// For the hot paths. On a GPU it is a copy, which would go to memory if a cold function were handed it.
    LUCERNA_HD decltype(auto) piece(std::uint32_t index) const { return fetched(pieces[index]); }

    /// A point or a direction of a volume, in the coordinates of the tree over its daughters.
    LUCERNA_HD Vec3 in_tree(const VolumeRecord& mother, Vec3 vector) const {
        return mother.tree_frame == kNone ? vector : frames[mother.tree_frame].to_child(vector);
    }
};

}  // namespace lucerna
