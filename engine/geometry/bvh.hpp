// Binary bounding-volume hierarchies, and walks through them along a ray or at a point.
#pragma once

#include "core/math.hpp"
#include "core/span.hpp"

namespace lucerna {

/// A link is a node's index, an item's index with kLeaf set, or kNone for an empty tree.
inline constexpr std::uint32_t kLeaf = 0x80000000U;
LUCERNA_HD bool is_node(std::uint32_t link) { return link < kLeaf; }
LUCERNA_HD bool is_item(std::uint32_t link) { return link >= kLeaf && link != kNone; }

/// The builder keeps every tree within this depth.
inline constexpr int kMaxTreeDepth = 48;

struct alignas(16) BvhChild {
    Vec3 centre;
    std::uint32_t link;
    Vec3 half;
    std::uint32_t unused = 0;
};

struct alignas(64) BvhNode {
    BvhChild left, right;
};

/// 1 / x, kept finite so that no box test meets 0 * infinity.
LUCERNA_HD float finite_inverse(float x) { return 1.0f / (std::fabs(x) > 1e-20f ? x : 1e-20f); }

/// A subtree put aside, and where the ray enters it.
struct alignas(8) Pending {
    std::uint32_t link;
    float entry;
};

/// Yields the items whose boxes a ray meets, nearer subtrees first. The stack is the caller's, so that on a GPU the
/// rest of the walk stays in registers.
class RayWalk {
public:
    LUCERNA_HD RayWalk(Span<const BvhNode> nodes, std::uint32_t root, Vec3 origin, Vec3 direction, Pending* stack)
        : nodes_(nodes.data), stack_(stack), link_(root) {
        if (!is_node(root)) return;
        inverse_ = {finite_inverse(direction.x), finite_inverse(direction.y), finite_inverse(direction.z)};
        offset_ = {origin.x * inverse_.x, origin.y * inverse_.y, origin.z * inverse_.z};
    }

    /// The next item whose box starts within `reach`, or kNone.
    LUCERNA_HD std::uint32_t next(float reach) {
        std::uint32_t link = link_ == kNone ? pop(reach) : link_;
        link_ = kNone;
        while (is_node(link)) {
            const BvhNode node = nodes_[link];
            const float left = entry(node.left, reach), right = entry(node.right, reach);
            const bool left_first = left <= right;
            const float far = max(left, right);
            if (far < kInfinity) stack_[size_++] = {left_first ? node.right.link : node.left.link, far};
            link = left_first ? node.left.link : node.right.link;
            if (min(left, right) == kInfinity) link = pop(reach);
        }
        return link == kNone ? kNone : link & ~kLeaf;
    }

private:
    /// Infinity for a miss. Rounding is covered by the builder's padding and, from afar, by the factor here.
    LUCERNA_HD float entry(const BvhChild& box, float reach) const {
        const Vec3 middle{box.centre.x * inverse_.x - offset_.x, box.centre.y * inverse_.y - offset_.y,
                          box.centre.z * inverse_.z - offset_.z};
        const Vec3 width{box.half.x * std::fabs(inverse_.x), box.half.y * std::fabs(inverse_.y),
                         box.half.z * std::fabs(inverse_.z)};
        const Vec3 near = middle - width, far = middle + width;
        const float in = max(max(near.x, near.y), max(near.z, 0.0f)) * (1.0f - 0x1p-20f);
        return in <= min(min(far.x, far.y), min(far.z, reach)) ? in : kInfinity;
    }

    LUCERNA_HD std::uint32_t pop(float reach) {
        while (size_ > 0) {
            const Pending top = stack_[--size_];
            if (top.entry <= reach) return top.link;
        }
        return kNone;
    }

    const BvhNode* nodes_;
    Pending* stack_;
    Vec3 inverse_{}, offset_{};
    std::uint32_t link_;
    int size_ = 0;
};

/// Yields the items whose boxes hold a point.
class PointWalk {
public:
    LUCERNA_HD PointWalk(Span<const BvhNode> nodes, std::uint32_t root, Vec3 point, std::uint32_t* stack)
        : nodes_(nodes.data), stack_(stack), point_(point), link_(root) {}

    /// The next item, or kNone.
    LUCERNA_HD std::uint32_t next() {
        std::uint32_t link = link_ == kNone ? pop() : link_;
        link_ = kNone;
        while (is_node(link)) {
            const BvhNode node = nodes_[link];
            const bool left = holds(node.left), right = holds(node.right);
            if (left && right) stack_[size_++] = node.right.link;
            link = left ? node.left.link : right ? node.right.link : pop();
        }
        return link == kNone ? kNone : link & ~kLeaf;
    }

private:
    LUCERNA_HD bool holds(const BvhChild& box) const {
        const Vec3 p = point_ - box.centre;
        return max(std::fabs(p.x) - box.half.x, max(std::fabs(p.y) - box.half.y, std::fabs(p.z) - box.half.z)) <= 0;
    }
    LUCERNA_HD std::uint32_t pop() { return size_ > 0 ? stack_[--size_] : kNone; }

    const BvhNode* nodes_;
    std::uint32_t* stack_;
    Vec3 point_;
    std::uint32_t link_;
    int size_ = 0;
};

}  // namespace lucerna
