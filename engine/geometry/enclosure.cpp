#include "geometry/enclosure.hpp"

namespace lucerna {
namespace {

/// The gap, relative to the coordinates, and the most halvings of a box.
constexpr double kGap = 0x1p-16;
constexpr int kMaxHalvings = 15;

/// A slanted box: the image of the cube from -1 to 1.
using Block = Affine;

double sum_abs(DVec3 v) { return std::fabs(v.x) + std::fabs(v.y) + std::fabs(v.z); }
DVec3 extent_of(const Block& block) { return {sum_abs(block.rows[0]), sum_abs(block.rows[1]), sum_abs(block.rows[2])}; }

/// Gathers where a block lies against surfaces that all bound one piece.
class Against {
public:
    /// The surface's function is within `spread` of `middle` throughout the block.
    void surface(double middle, double spread) {
        outside_ = outside_ || middle > spread;
        inside_ = inside_ && middle < -spread;
    }
    Side side() const { return outside_ ? Side::outside : inside_ ? Side::inside : Side::unknown; }

private:
    bool inside_ = true, outside_ = false;
};

Side side_of(const Primitive& piece, const Block& placed) {
    if (piece.curve > Curve::hyperboloid) return Side::unknown;
    const Block block = piece.pose == Affine{} ? placed : piece.pose.inverse() * placed;
    const DVec3 p = block.shift, extent = extent_of(block);
    Against against;
    for (int axis = 0; axis < 3; ++axis) {
        if (axis == 2 ? piece.slab_z : piece.slab_xy)
            against.surface(std::fabs(p[axis]) - piece.half[axis], extent[axis]);
    }
    for (const HalfSpace& plane : piece.planes) {
        against.surface(dot(plane.normal, p) + plane.offset, sum_abs(block.transposed(plane.normal)));
    }
    if (piece.curve != Curve::none) {
        const DVec3 k = piece.squares, kp{k.x * p.x, k.y * p.y, k.z * p.z};
        const double bend = sum_abs({k.x * square(extent.x), k.y * square(extent.y), k.z * square(extent.z)});
        against.surface(dot(kp, p) + piece.linear * p.z + piece.constant,
                        sum_abs(block.transposed(2.0 * kp + DVec3{0, 0, piece.linear})) + bend);
    }
    return against.side();
}

Side opposite(Side side) { return side == Side::unknown ? side : side == Side::inside ? Side::outside : Side::inside; }

class Proof {
public:
    Proof(Side side, const Csg& part, const Affine& pose, const Csg& other, int effort)
        : side_(side), part_(part), pose_(pose), other_(other), effort_(effort) {}

    /// For the box of this centre and half size, in the part's coordinates.
    bool holds(DVec3 centre, DVec3 half, double gap, int halvings) {
        const Block block = Affine::translation(centre) * Affine::scaling(half + DVec3{gap, gap, gap});
        if (side_in(other_, pose_ * block) == side_) return true;
        if (effort_ <= 0) return false;
        if (side_in(part_, block) == Side::outside) return true;
        if (halvings == kMaxHalvings) return false;

        const int axis = half.x >= max(half.y, half.z) ? 0 : half.y >= half.z ? 1 : 2;
        DVec3 step{};
        step[axis] = half[axis] /= 2;
        return holds(centre - step, half, gap, halvings + 1) && holds(centre + step, half, gap, halvings + 1);
    }

private:
    Side side_in(const Csg& solid, const Block& block) {
        const Side side = plain_side_in(solid, block);
        return solid.negated ? opposite(side) : side;
    }

    Side plain_side_in(const Csg& solid, const Block& block) {
        const DVec3 extent = extent_of(block);
        const Bounds box{block.shift - extent, block.shift + extent};
        --effort_;
        if (intersection(box, solid.bounds).empty()) return Side::outside;
        if (solid.kind == Csg::Kind::primitive) {
            const Side side = side_of(solid.primitive, block);
            const bool bounded = solid.bounds.contains(box.low) && solid.bounds.contains(box.high);
            return side == Side::inside && !bounded ? Side::unknown : side;
        }
        const Side decisive = solid.kind == Csg::Kind::all ? Side::outside : Side::inside;
        Side result = opposite(decisive);
        for (const Csg& child : solid.children) {
            if (effort_ < 0) return Side::unknown;
            const Side side = side_in(child, block);
            if (side == decisive) return side;
            if (side == Side::unknown) result = side;
        }
        return result;
    }

    Side side_;
    const Csg& part_;
    const Affine& pose_;
    const Csg& other_;
    int effort_;
};

}  // namespace

bool lies_on_side(Side side, const Csg& part, const Affine& pose, const Csg& other, int effort) {
    if (part.bounds.empty()) return true;
    const double gap = kGap * (part.bounds.reach() + max_abs(pose.shift)) + 1e-6;
    return Proof(side, part, pose, other, effort).holds(part.bounds.centre(), 0.5 * part.bounds.size(), gap, 0);
}

}  // namespace lucerna
