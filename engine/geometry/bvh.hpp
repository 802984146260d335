// Binary bounding-volume hierarchies, and walks through them along a ray or at a point.
#pragma once

#ifndef __CUDACC__
#include <emmintrin.h>
#endif

#include "core/fetch.hpp"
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
    float hollow = 0;  ///< if above 0, what it holds lies between this and `half.x` from the z axis
};

struct alignas(64) BvhNode {
    BvhChild left, right;
};

/// 1 / x, kept finite so that no box test meets 0 * infinity.
LUCERNA_HD float finite_inverse(float x) { return 1.0f / (std::fabs(x) > 1e-20f ? x : 1e-20f); }

/// Where a ray enters the boxes of a node, left (x) and right (y); infinity for a miss. The ray is at
/// t = p * inverse - offset along each axis.
class BoxRay {
public:
    BoxRay() = default;
    LUCERNA_HD BoxRay(Vec3 origin, Vec3 direction)
        : inverse_{finite_inverse(direction.x), finite_inverse(direction.y), finite_inverse(direction.z)},
          offset_{origin.x * inverse_.x, origin.y * inverse_.y, origin.z * inverse_.z} {}

#ifdef __CUDACC__
    LUCERNA_HD Vec2 entries(const BvhNode& node, float reach) const {
        const auto entry = [&](const BvhChild& box) {
            const Vec3 middle{box.centre.x * inverse_.x - offset_.x, box.centre.y * inverse_.y - offset_.y,
                              box.centre.z * inverse_.z - offset_.z};
            const Vec3 width{box.half.x * std::fabs(inverse_.x), box.half.y * std::fabs(inverse_.y),
                             box.half.z * std::fabs(inverse_.z)};
            const Vec3 near = middle - width, far = middle + width;
            const float in = max(max(near.x, near.y), max(near.z, 0.0f)) * kEarly;
            return in <= min(min(far.x, far.y), min(far.z, reach)) ? in : kInfinity;
        };
        return {entry(node.left), entry(node.right)};
    }
#else
    /// The same sums, with the three axes in one register and 0 in its fourth place.
    Vec2 entries(const BvhNode& node, float reach) const {
        const __m128 inverse{inverse_.x, inverse_.y, inverse_.z, 0}, offset{offset_.x, offset_.y, offset_.z, 0};
        const __m128 steepness = _mm_andnot_ps(_mm_set1_ps(-0.0f), inverse);
        const __m128 axes = _mm_castsi128_ps(_mm_setr_epi32(-1, -1, -1, 0));
        const auto middle = [&](const BvhChild& box) {
            return _mm_and_ps(_mm_load_ps(&box.centre.x), axes) * inverse - offset;
        };
        const auto width = [&](const BvhChild& box) { return _mm_load_ps(&box.half.x) * steepness; };
        const __m128 near_left = middle(node.left) - width(node.left), far_left = middle(node.left) + width(node.left);
        const __m128 near_right = middle(node.right) - width(node.right);
        const __m128 far_right = middle(node.right) + width(node.right);

        __m128 in = _mm_max_ps(_mm_unpacklo_ps(near_left, near_right), _mm_unpackhi_ps(near_left, near_right));
        in = _mm_max_ps(in, _mm_movehl_ps(in, in)) * kEarly;
        __m128 out = _mm_min_ps(_mm_unpacklo_ps(far_left, far_right),
                                _mm_movelh_ps(_mm_unpackhi_ps(far_left, far_right), _mm_set1_ps(reach)));
        out = _mm_min_ps(out, _mm_movehl_ps(out, out));
        in = in <= out ? in : _mm_set1_ps(kInfinity);
        return {in[0], in[1]};
    }
#endif

private:
    /// Rounding is covered by the builder's padding and, from afar, by this factor.
    static constexpr float kEarly = 1.0f - 0x1p-20f;

    Vec3 inverse_{}, offset_{};
};

/// Whether a ray, which enters a box at `entry`, misses the ring within it.
LUCERNA_HD bool misses_ring(const BvhChild& box, Vec3 origin, Vec3 direction, float entry, float reach) {
    if (box.hollow == 0 || entry == kInfinity) return false;
    const float inverse = finite_inverse(direction.z);
    const float exit = min((box.centre.z - origin.z) * inverse + box.half.z * std::fabs(inverse), reach);
    const float closest = -(origin.x * direction.x + origin.y * direction.y) /
                          max(direction.x * direction.x + direction.y * direction.y, 1e-30f);
    const auto radius2 = [&](float t) {
        return square(origin.x + t * direction.x) + square(origin.y + t * direction.y);
    };
    const float margin = 0x1p-19f * max_abs(origin);
    return max(radius2(entry), radius2(exit)) < square(max(box.hollow - margin, 0.0f)) ||
           radius2(clamp(closest, entry, exit)) > square(box.half.x + margin);
}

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
        if (is_node(root)) ray_ = BoxRay(origin, direction);
    }

    /// Yields these leaves, from the last to the first, in place of walking the tree.
    LUCERNA_HD void follow(Span<Pending> leaves) {
        stack_ = leaves.data;
        size_ = int(leaves.size);
        link_ = kNone;
    }

    /// The next item whose box starts within `reach`, or kNone.
    LUCERNA_HD std::uint32_t next(float reach) { return next<false>(reach, {}, {}); }

    /// The same for a tree that may hold rings, given the ray again.
    template <bool Rings>
    LUCERNA_HD std::uint32_t next(float reach, Vec3 origin, Vec3 direction) {
        std::uint32_t link = link_ == kNone ? pop(reach) : link_;
        link_ = kNone;
        while (is_node(link)) {
            const BvhNode& node = fetched(nodes_[link]);
            auto [left, right] = ray_.entries(node, reach);
            if (Rings && node.left.hollow + node.right.hollow > 0) {
                if (misses_ring(node.left, origin, direction, left, reach)) left = kInfinity;
                if (misses_ring(node.right, origin, direction, right, reach)) right = kInfinity;
            }
            const bool left_first = left <= right;
            const float far = max(left, right);
            if (far < kInfinity) stack_[size_++] = {left_first ? node.right.link : node.left.link, far};
            link = left_first ? node.left.link : node.right.link;
            if (min(left, right) == kInfinity) link = pop(reach);
        }
        return link == kNone ? kNone : link & ~kLeaf;
    }

private:
    LUCERNA_HD std::uint32_t pop(float reach) {
        while (size_ > 0) {
            const Pending top = stack_[--size_];
            if (top.entry <= reach) return top.link;
        }
        return kNone;
    }

    const BvhNode* nodes_;
    Pending* stack_;
    BoxRay ray_;
    std::uint32_t link_;
    int size_ = 0;
};

/// Yields the items whose boxes hold a point.
class PointWalk {
public:
    LUCERNA_HD PointWalk(Span<const BvhNode> nodes, std::uint32_t root, Vec3 point, std::uint32_t* stack)
        : nodes_(nodes.data), stack_(stack), point_(point), link_(root) {}

    /// The next item whose box, widened by `margin`, holds it; or kNone.
    LUCERNA_HD std::uint32_t next(float margin = 0) {
        std::uint32_t link = link_ == kNone ? pop() : link_;
        link_ = kNone;
        while (is_node(link)) {
            const BvhNode& node = fetched(nodes_[link]);
            const bool left = holds(node.left, margin), right = holds(node.right, margin);
            if (left && right) stack_[size_++] = node.right.link;
            link = left ? node.left.link : right ? node.right.link : pop();
        }
        return link == kNone ? kNone : link & ~kLeaf;
    }

private:
    LUCERNA_HD bool holds(const BvhChild& box, float margin) const {
        const Vec3 p = point_ - box.centre;
        return max(std::fabs(p.x) - box.half.x, max(std::fabs(p.y) - box.half.y, std::fabs(p.z) - box.half.z)) <=
               margin;
    }
    LUCERNA_HD std::uint32_t pop() { return size_ > 0 ? stack_[--size_] : kNone; }

    const BvhNode* nodes_;
    std::uint32_t* stack_;
    Vec3 point_;
    std::uint32_t link_;
    int size_ = 0;
};

}  // namespace lucerna
