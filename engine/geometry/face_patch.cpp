#include "geometry/face_patch.hpp"

#include <optional>
#include <set>

#include "geometry/face_function.hpp"

namespace lucerna {
namespace {

constexpr int kMaxHalvingsOfFace = 16, kMaxLooksInProof = 1000;
/// Two functions are not taken for multiples of each other if the factor is smaller.
constexpr double kLeastFactor = 0x1p-6;

DVec3 half_of(const Piece& piece) { return to_double(WideVec{piece.half, piece.half_lo}); }

/// From the solid's coordinates.
Affine into_piece(const GeometryView& geometry, const Piece& piece) {
    return piece.frame == kNone ? Affine{} : to_affine(geometry.frames[piece.frame]);
}

FaceFunction function_of(const GeometryView& geometry, const Piece& piece, std::uint32_t face, const Affine& to_piece) {
    if (face == kCurvedFace) {
        return {to_piece,
                to_double(WideVec{piece.squares, piece.squares_lo}),
                {0, 0, to_double(Wide{piece.linear, piece.linear_lo})},
                to_double(Wide{piece.constant, piece.constant_lo})};
    }
    if (face >= kFirstPlaneFace) {
        const Plane& plane = geometry.planes[piece.first + face - kFirstPlaneFace];
        return {to_piece, {}, to_double(WideVec{plane.hi.v, plane.lo.v}), to_double(Wide{plane.hi.w, plane.lo.w})};
    }
    DVec3 normal{};
    normal[int(face / 2)] = face % 2 == 0 ? -1 : 1;
    return {to_piece, {}, normal, -half_of(piece)[int(face / 2)]};
}

Affine block_of(const Bounds& box) { return Affine::translation(box.centre()) * Affine::scaling(0.5 * box.size()); }

/// A look is as much work as the surfaces of a box.
int looks_at(std::size_t surfaces) { return 1 + int(surfaces / 7); }

double touching_within(const Piece& piece) { return touch_tolerance(piece.size) / 2; }

}  // namespace

/// On the face its own function is 0, so any multiple of that may be taken from another function. The same goes, one
/// way, for a function whose sign is known. Where that does not settle a box of the face, the box is divided along a
/// surface of the face's own solid, or else halved.
class FacePatch::Proof {
public:
    /// `sense` is the sign of the face's function in the layer.
    Proof(const FacePatch& patch, double sense, Shell other, const Affine& from_solid)
        : patch_(patch),
          geometry_(patch.geometry_),
          piece_(geometry_.pieces[patch.piece_]),
          sense_(sense),
          other_(other),
          to_other_(from_solid * patch.to_solid_) {
        for (std::uint32_t face = 0; face < face_numbers(piece_); ++face) {
            if (face != patch.face_ && has_face(piece_, face))
                negative_.push_back(function_of(geometry_, piece_, face, {}));
        }
    }

    Side run() {
        const bool settled = settle(patch_.box_, 0);
        patch_.effort_ -= looks_;
        return settled ? found_ : Side::unknown;
    }

private:
    /// Returns false if the face is on both sides, or may be.
    bool settle(const Bounds& box, int halvings) {
        const bool is_first = looks_ == 0;
        looks_ += looks_at(negative_.size());
        if (looks_ > kMaxLooksInProof) return false;
        if (!take_up(box)) return true;
        const Side side = side_in_solid(other_, to_other_, sense_);
        if (side != Side::unknown && (is_first || side == found_)) return record(side);

        undecided_.reset();
        if (patch_.solid_.has_program()) {
            const double outward = piece_.has(Piece::negative) ? -1 : 1;
            if (side_in_solid(patch_.solid_, patch_.to_solid_, -outward) == Side::outside ||
                side_in_solid(patch_.solid_, patch_.to_solid_, outward) == Side::inside)
                return true;
        }
        if (undecided_) return settle_both_sides(FaceFunction(*undecided_), box, halvings);
        if (side != Side::unknown) return record(side);
        if (halvings == kMaxHalvingsOfFace) return false;

        const DVec3 size = box.size();
        const int axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
        Bounds lower = box, upper = box;
        lower.high[axis] = upper.low[axis] = box.centre()[axis];
        return settle(lower, halvings + 1) && settle(upper, halvings + 1);
    }

    bool settle_both_sides(const FaceFunction& surface, const Bounds& box, int halvings) {
        negative_.push_back(surface);
        bool settled = settle(box, halvings);
        negative_.back() = surface.negated();
        settled = settled && settle(box, halvings);
        negative_.pop_back();
        return settled;
    }

    bool record(Side side) {
        if (found_ == Side::unknown) found_ = side;
        return found_ == side;
    }

    /// Returns false if the face has no part in the box.
    bool take_up(const Bounds& box) {
        box_ = box;
        block_ = block_of(box);
        own_ = function_of(geometry_, piece_, patch_.face_, {}).in(block_);
        if (own_.bound(-1) > patch_.gap_ || own_.bound(1) < -patch_.gap_) return false;
        limits_.clear();
        for (const FaceFunction& function : negative_) {
            Polynomial limit = function.in(block_);
            limit.reduce_by(own_);
            if (limit.bound(-1) > 0) return false;
            if (limit.bound(1) > -patch_.gap_) limits_.push_back(limit);
        }
        return true;
    }

    Side side_of_surface(Polynomial surface, double sense, double touching) const {
        const double factor = surface.reduce_by(own_);
        if (surface.bound(-1) > patch_.gap_) return Side::outside;
        if (surface.bound(1) < -patch_.gap_) return Side::inside;
        if (surface.is_within(touching))
            return std::fabs(factor) < kLeastFactor ? Side::unknown : factor * sense < 0 ? Side::inside : Side::outside;
        for (const Polynomial& limit : limits_) {
            Polynomial rest = surface;
            const double share = rest.reduce_by(limit);
            if (share > kLeastFactor && rest.bound(1) < touching) return Side::inside;
            if (share < -kLeastFactor && rest.bound(-1) > -touching) return Side::outside;
        }
        return Side::unknown;
    }

    Side side_in_piece(const Piece& piece, const Affine& to_solid, double sense) {
        if (!piece.is_convex()) return Side::unknown;
        looks_ += looks_at(piece.plane_count) * looks_at(limits_.size());
        const Affine to_piece = into_piece(geometry_, piece) * to_solid;
        std::optional<FaceFunction> undecided;
        for (std::uint32_t face = 0; face < face_numbers(piece); ++face) {
            if (!has_face(piece, face)) continue;
            const FaceFunction function = function_of(geometry_, piece, face, to_piece);
            const Side side = side_of_surface(function.in(block_), sense, touching_within(piece));
            if (side == Side::outside) return side;
            if (side == Side::unknown) undecided = function;
        }
        if (!undecided) return Side::inside;
        undecided_ = undecided;
        return Side::unknown;
    }

    /// Follows both ways out of a test that it cannot decide. A test leads only to earlier ones.
    Side side_in_solid(Shell shell, const Affine& to_solid, double sense) {
        if (shell.root == kNone) return Side::outside;
        if (!shell.has_program()) return side_in_piece(geometry_.pieces[shell.root & ~kLeaf], to_solid, sense);
        const Bounds box = box_.transformed(to_solid).padded(patch_.gap_);
        const std::optional<FaceFunction> undecided_before = undecided_;
        std::set<std::uint32_t> ends, tests{shell.program};
        const auto go_to = [&](std::uint32_t next) { (next < kInsideSolid ? tests : ends).insert(next); };
        while (!tests.empty()) {
            if (looks_ > kMaxLooksInProof) return Side::unknown;
            const Test& test = geometry_.tests[tests.extract(std::prev(tests.end())).value()];
            const Side side = intersection(box, {to_double(test.low), to_double(test.high)}).empty() ? Side::outside
                              : test.piece == kNone ? Side::inside
                                                    : side_in_piece(geometry_.pieces[test.piece], to_solid, sense);
            if (side != Side::outside) go_to(test.if_inside);
            if (side != Side::inside) go_to(test.if_outside);
        }
        if (ends.size() > 1) return Side::unknown;
        undecided_ = undecided_before;
        return ends.contains(kInsideSolid) ? Side::inside : Side::outside;
    }

    const FacePatch& patch_;
    const GeometryView& geometry_;
    const Piece& piece_;
    double sense_;
    Shell other_;
    Affine to_other_;
    std::vector<FaceFunction> negative_;  ///< on the part of the face that is being settled
    Side found_ = Side::unknown;
    int looks_ = 0;

    // Of the box in hand.
    Bounds box_;
    Affine block_;
    Polynomial own_;
    std::vector<Polynomial> limits_;         ///< those of `negative_` that may reach 0 there
    std::optional<FaceFunction> undecided_;  ///< a surface that has left a solid's side unknown
};

bool has_face(const Piece& piece, std::uint32_t face) {
    return face < kLowEnd        ? piece.has(Piece::slab_xy)
           : face < kCurvedFace  ? piece.has(Piece::slab_z)
           : face == kCurvedFace ? piece.curve == Curve::quadric
                                 : face < face_numbers(piece);
}

FacePatch::FacePatch(const GeometryView& geometry, Shell solid, std::uint32_t piece, std::uint32_t face, double gap,
                     std::int64_t& effort)
    : geometry_(geometry),
      solid_(solid),
      piece_(piece),
      face_(face),
      gap_(gap),
      effort_(effort),
      to_solid_(into_piece(geometry, geometry.pieces[piece]).inverse()) {
    const DVec3 half = half_of(geometry.pieces[piece]);
    box_ = {-half, half};
    if (face >= kCurvedFace) return;
    // It keeps some thickness, so that functions still have a slope across it.
    const int axis = int(face / 2);
    const double side = face % 2 == 0 ? -half[axis] : half[axis],
                 thickness = touching_within(geometry.pieces[piece]) / 8;
    box_.low[axis] = side - thickness;
    box_.high[axis] = side + thickness;
}

Bounds FacePatch::bounds(const Affine& from_solid) const { return box_.transformed(from_solid * to_solid_); }

Side FacePatch::side_of(Layer layer, Shell other, const Affine& from_solid) const {
    const bool outside_piece = (layer == Layer::beyond) != geometry_.pieces[piece_].has(Piece::negative);
    return Proof(*this, outside_piece ? 1 : -1, other, from_solid).run();
}

std::uint32_t FacePatch::face_holding(std::uint32_t other_piece, const Affine& from_solid) const {
    const Piece& other = geometry_.pieces[other_piece];
    const Affine to_other = into_piece(geometry_, other) * from_solid * to_solid_, block = block_of(box_);
    const Polynomial own = function_of(geometry_, geometry_.pieces[piece_], face_, {}).in(block);
    --effort_;
    for (std::uint32_t face = 0; other.is_convex() && face < face_numbers(other); ++face) {
        if (!has_face(other, face)) continue;
        Polynomial surface = function_of(geometry_, other, face, to_other).in(block);
        const double factor = surface.reduce_by(own);
        if (std::fabs(factor) < kLeastFactor || !surface.is_within(touching_within(other))) continue;
        const Shell alone{other_piece | kLeaf, Shell::kConvex};
        if (Proof(*this, factor > 0 ? -1 : 1, alone, from_solid).run() == Side::inside) return face;
    }
    return kNone;
}

}  // namespace lucerna
