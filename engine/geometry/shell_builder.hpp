#pragma once

#include <map>
#include <vector>

#include "geometry/bvh_builder.hpp"
#include "geometry/walls.hpp"

namespace lucerna {

/// Compiles solids into the tables that a GeometryView borrows.
class ShellBuilder {
public:
    Shell add(const Csg& solid);
    /// The shell of the same solid as `plain`, with a tree over its walls.
    Shell add(const Walls& walls, Shell plain);

    std::vector<BvhNode> nodes;
    std::vector<Piece> pieces;
    std::vector<Frame> frames;
    std::vector<Plane> planes;
    std::vector<Wide> coefficients;
    std::vector<Test> tests;

private:
    /// Where a test goes next, for a point inside the part being compiled and for one outside.
    struct Exits {
        std::uint32_t inside, outside;
    };

    /// What a part inherits from those that hold it.
    struct Context {
        Bounds region;  ///< beyond which the part has no effect on the solid
        bool negative;
    };

    std::uint32_t compile(const Csg& part, Exits exits, Context context);
    std::uint32_t compile_plain(const Csg& part, Exits exits, Context context);
    std::uint32_t compile_any(const Csg& parent, std::span<BoxedItem> children, Exits exits, const Context& context,
                              int depth);
    /// Their boxes are in (r, z).
    std::uint32_t build_ring_tree(std::vector<BoxedItem> rings);
    std::uint32_t add_test(const Bounds& box, std::uint32_t piece, Exits exits);
    void mark_deciding(const Csg& part, bool negative, bool entry, bool exit);

    std::uint32_t add_piece(const Primitive& primitive, bool negative);
    void add_quadric(const Primitive& primitive, Piece& piece);
    void add_ruled(const Primitive& primitive, Piece& piece);
    void add_mesh(const shapes::Mesh& mesh, Piece& piece);
    void add_plane(const HalfSpace& plane);

    // Of the solid in hand.
    std::vector<BoxedItem> leaves_;
    std::map<const Csg*, std::uint32_t> piece_of_;

    /// The first plane and the root of each mesh, which booleans may use many times.
    std::map<const shapes::Mesh*, std::pair<std::uint32_t, std::uint32_t>> meshes_;
};

}  // namespace lucerna
