#include "geometry/shell_builder.hpp"

#include <ranges>

#include "geometry/surfaces.hpp"

namespace lucerna {
namespace {

/// More operands than this get a box round them.
constexpr std::size_t kUnguarded = 4;

/// The longest Newton step that a float carries to within the touch tolerance, in mm.
constexpr double kLongestSettling = 1e-3;

/// A Newton step s on a surface of this radius of curvature misses by s^2 / 2r.
float settling_step(double radius) {
    return float(min(kLongestSettling, std::sqrt(0.25 * touch_tolerance(0) * radius)));
}

std::uint32_t kind_of(const Piece& lone) {
    if (lone.frame != kNone || lone.squares.z < 0) return Shell::kConvex;
    const bool slabs = lone.has(Piece::slab_xy) && lone.has(Piece::slab_z);
    return slabs && lone.plane_count == 0 && lone.curve == Curve::none ? Shell::kBox : Shell::kSimple;
}

}  // namespace

Shell ShellBuilder::add(const Csg& solid) {
    leaves_.clear();
    piece_of_.clear();
    const std::size_t first_test = tests.size();
    Shell shell{};
    shell.program = compile(solid, {kInsideSolid, kOutsideSolid}, {float_safe(solid.bounds), false});
    mark_deciding(solid, false, true, true);
    shell.root = build_bvh(leaves_, nodes);
    if (shell.root == kNone || (solid.kind == Csg::Kind::primitive && pieces.back().is_convex())) {
        tests.resize(first_test);
        shell.program = shell.root == kNone ? Shell::kConvex : kind_of(pieces.back());
    }
    return shell;
}

Shell ShellBuilder::add(const Walls& walls, Shell plain) {
    const std::uint32_t program = (walls.in_parts ? add(*walls.in_parts) : plain).program;
    if (program >= Shell::kBox) return plain;
    std::vector<BoxedItem> rings, facets;
    double reach = 0;
    for (const Wall& wall : walls.list) {
        (wall.is_facet() ? facets : rings).push_back({wall.bounds, add_piece(wall.primitive, wall.negative)});
        reach = max(reach, float_safe(wall.bounds).reach());
        Piece& piece = pieces.back();
        piece.traits |= Piece::wall | Piece::decides_entry | Piece::decides_exit;
        piece.wall_face = wall.face;
        if (wall.is_facet()) {
            piece.fringe = float(wall.fringe);
        } else if (wall.face != kCurvedFace) {
            piece.hole = float(wall.bounds.low.x);
        }
    }
    const std::uint32_t ring_root = build_ring_tree(std::move(rings)), facet_root = build_bvh(std::move(facets), nodes);
    if (ring_root == kNone || facet_root == kNone) return {min(ring_root, facet_root), program};
    const Vec3 half = to_float({reach, reach, reach});
    nodes.push_back({{{}, facet_root, half}, {{}, ring_root, half}});
    return {std::uint32_t(nodes.size() - 1), program};
}

std::uint32_t ShellBuilder::build_ring_tree(std::vector<BoxedItem> rings) {
    const std::size_t first_node = nodes.size();
    const std::uint32_t root = build_bvh(std::move(rings), nodes);
    for (BvhNode& node : std::span(nodes).subspan(first_node)) {
        for (BvhChild* box : {&node.left, &node.right}) {
            const float inner = max(box->centre.x - box->half.x, 0.0f), outer = box->centre.x + box->half.x;
            *box = {{0, 0, box->centre.z}, box->link, {outer, outer, box->half.z}, inner};
        }
    }
    return root;
}

// A program is compiled backwards, so that each test knows where it leads. Each call returns its first test.
std::uint32_t ShellBuilder::compile(const Csg& part, Exits exits, Context context) {
    if (!part.negated) return compile_plain(part, exits, context);
    return compile_plain(part, {exits.outside, exits.inside}, {context.region, !context.negative});
}

std::uint32_t ShellBuilder::compile_plain(const Csg& part, Exits exits, Context context) {
    context.region = intersection(context.region, float_safe(part.bounds));
    if (context.region.empty()) return exits.outside;

    if (part.kind == Csg::Kind::primitive) {
        const std::uint32_t piece = piece_of_[&part] = add_piece(part.primitive, context.negative);
        leaves_.push_back({context.region, piece});
        return add_test(context.region, piece, exits);
    }

    // The operands of a union are alternatives, and so are the holes of an intersection: any one spoils it.
    const bool all = part.kind == Csg::Kind::all;
    std::vector<BoxedItem> alternatives;
    for (std::uint32_t i = 0; i < part.children.size(); ++i) {
        const Csg& child = part.children[i];
        if ((child.negated || !all) && !child.bounds.empty()) alternatives.push_back({child.bounds, i});
    }
    if (!all) return compile_any(part, alternatives, exits, context, 0);

    std::uint32_t next =
        compile_any(part, alternatives, {exits.outside, exits.inside}, {context.region, !context.negative}, 0);
    for (const Csg& child : std::views::reverse(part.children)) {
        if (!child.negated) next = compile(child, {next, exits.outside}, context);
    }
    return next;
}

std::uint32_t ShellBuilder::compile_any(const Csg& parent, std::span<BoxedItem> children, Exits exits,
                                        const Context& context, int depth) {
    std::uint32_t next = exits.outside;
    if (children.size() <= kUnguarded) {
        for (const BoxedItem& child : std::views::reverse(children)) {
            next = compile_plain(parent.children[child.index], {exits.inside, next}, context);
        }
        return next;
    }
    const std::size_t half = split_items(children, depth);
    for (const std::span<BoxedItem> group : {children.subspan(half), children.first(half)}) {
        Bounds box;
        for (const BoxedItem& child : group) box.add(child.bounds);
        const std::uint32_t body = compile_any(parent, group, {exits.inside, next}, context, depth + 1);
        next = add_test(float_safe(box), kNone, {body, next});
    }
    return next;
}

std::uint32_t ShellBuilder::add_test(const Bounds& box, std::uint32_t piece, Exits exits) {
    tests.push_back({to_float(box.low), exits.inside, to_float(box.high), exits.outside, piece});
    return std::uint32_t(tests.size() - 1);
}

// A piece decides entry if only unions stand between it and the whole, and exit if only intersections do; under a
// negation the two trade places.
void ShellBuilder::mark_deciding(const Csg& part, bool negative, bool entry, bool exit) {
    negative = negative != part.negated;
    if (const auto piece = piece_of_.find(&part); piece != piece_of_.end()) {
        pieces[piece->second].traits |= (entry ? Piece::decides_entry : 0) | (exit ? Piece::decides_exit : 0);
    }
    const bool unites = (part.kind == Csg::Kind::any) != negative;
    for (const Csg& child : part.children) mark_deciding(child, negative, entry && unites, exit && !unites);
}

std::uint32_t ShellBuilder::add_piece(const Primitive& primitive, bool negative) {
    const WideVec half = to_wide(primitive.half);
    Piece piece{};
    piece.half = half.hi;
    piece.half_lo = half.lo;
    piece.size = max_abs(half.hi);
    piece.traits = (primitive.slab_z ? Piece::slab_z : 0) | (primitive.slab_xy ? Piece::slab_xy : 0) |
                   (negative ? Piece::negative : 0);
    piece.curve = primitive.curve;
    piece.settle = float(kLongestSettling);

    piece.frame = kNone;
    piece.stretch = 1;
    if (primitive.pose != Affine{}) {
        piece.frame = std::uint32_t(frames.size());
        frames.push_back(make_frame(primitive.pose));
        const auto& rows = frames.back().rows;
        piece.stretch = max(length(rows[0].v), max(length(rows[1].v), length(rows[2].v)));
    }

    piece.first = std::uint32_t(planes.size());
    piece.plane_count = std::uint32_t(primitive.planes.size());
    for (const HalfSpace& plane : primitive.planes) add_plane(plane);

    switch (primitive.curve) {
        case Curve::none: break;
        case Curve::quadric:
        case Curve::hyperboloid: add_quadric(primitive, piece); break;
        case Curve::ruled: add_ruled(primitive, piece); break;
        case Curve::mesh: add_mesh(*primitive.mesh, piece); break;
        case Curve::torus: {
            const double swept = primitive.coefficients[0], radius = primitive.coefficients[1];
            piece.first = std::uint32_t(coefficients.size());
            for (const double value : {swept, square(radius), 0.5 / radius}) coefficients.push_back(to_wide(value));
            piece.settle = settling_step(radius / 8);
        }
    }
    pieces.push_back(piece);
    return std::uint32_t(pieces.size() - 1);
}

void ShellBuilder::add_quadric(const Primitive& primitive, Piece& piece) {
    const DVec3 k = primitive.squares, half = primitive.half;
    const double steepest =
        2 * max(max(k.x * half.x, k.y * half.y), std::fabs(k.z) * half.z + std::fabs(primitive.linear) / 2);
    const double scale = steepest * primitive.flattening;
    const WideVec squares = to_wide(k / scale);
    const Wide linear = to_wide(primitive.linear / scale), constant = to_wide(primitive.constant / scale);
    piece.metric = to_float(DVec3{1 / square(half.x), 1 / square(half.y), 1 / square(half.z)});
    piece.squares = squares.hi;
    piece.squares_lo = squares.lo;
    piece.linear = linear.hi;
    piece.linear_lo = linear.lo;
    piece.constant = constant.hi;
    piece.constant_lo = constant.lo;
    piece.settle = settling_step(steepest / (2 * max_abs(k)));
}

void ShellBuilder::add_ruled(const Primitive& primitive, Piece& piece) {
    // The first seven coefficients scale the function; the rest move the point.
    const std::vector<double>& k = primitive.coefficients;
    const double z = primitive.half.z, radius = std::hypot(primitive.half.x, primitive.half.y);
    const double across = std::hypot(std::fabs(k[0]) + std::fabs(k[1]) * z, std::fabs(k[2]) + std::fabs(k[3]) * z);
    const double along =
        (std::hypot(k[1], k[3]) + across * std::fabs(k[7])) * radius + std::fabs(k[5]) + 2 * std::fabs(k[6]) * z;
    const double steepest = max(across, along);
    piece.first = std::uint32_t(coefficients.size());
    for (std::size_t i = 0; i < k.size(); ++i) coefficients.push_back(to_wide(i < 7 ? k[i] / steepest : k[i]));
    piece.settle = settling_step(min(z, radius) / 8);
}

void ShellBuilder::add_mesh(const shapes::Mesh& mesh, Piece& piece) {
    const auto [known, fresh] = meshes_.try_emplace(&mesh, std::uint32_t(planes.size()), kNone);
    if (fresh) {
        std::vector<BoxedItem> boxes;
        boxes.reserve(mesh.triangles.size());
        for (const auto& triangle : mesh.triangles) {
            const std::array corners{mesh.vertices[triangle[0]], mesh.vertices[triangle[1]],
                                     mesh.vertices[triangle[2]]};
            const DVec3 normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
            add_plane({normal, -dot(normal, corners[0])});
            Bounds box;
            for (std::size_t i = 0; i < 3; ++i) {
                const DVec3 outward = cross(corners[(i + 1) % 3] - corners[i], normal);
                add_plane({outward, -dot(outward, corners[i])});
                box.add(corners[i]);
            }
            boxes.push_back({box.padded(kFloatError * piece.size), std::uint32_t(boxes.size())});
        }
        known->second.second = build_bvh(std::move(boxes), nodes);
    }
    std::tie(piece.first, piece.root) = known->second;
}

void ShellBuilder::add_plane(const HalfSpace& plane) {
    const double scale = length(plane.normal);
    const WideVec normal = to_wide(plane.normal / scale);
    const Wide offset = to_wide(plane.offset / scale);
    planes.push_back({{normal.hi, offset.hi}, {normal.lo, offset.lo}});
}

}  // namespace lucerna
