// A change of coordinates as kernels apply it: translate in float pairs, then rotate.
#pragma once

#include "core/affine.hpp"
#include "core/fetch.hpp"
#include "core/wide.hpp"

namespace lucerna {

/// Four floats that a GPU loads at once.
struct alignas(16) Row {
    Vec3 v;
    float w;
};

/// Takes a parent's coordinates p to a child's, M (p - origin).
struct alignas(16) Frame {
    Row rows[3];  ///< the rows of M, each with a component of the origin
    Vec3 origin_lo;
    std::uint32_t rotated;  ///< zero when M is the identity
    Row rows_lo[3];

    /// The value of `rotated` if M only exchanges and reverses axes, which a float does exactly.
    static constexpr std::uint32_t kRightAngles = 2;

    LUCERNA_HD bool is_rotated() const { return fetched(*this).rotated != 0; }
    LUCERNA_HD bool keeps_axes() const { return fetched(*this).rotated != 1; }

    LUCERNA_HD WideVec origin() const {
        const Frame& frame = fetched(*this);
        return {{frame.rows[0].w, frame.rows[1].w, frame.rows[2].w}, frame.origin_lo};
    }

    LUCERNA_HD Vec3 to_child(Vec3 vector) const {
        return {dot(axis(0), vector), dot(axis(1), vector), dot(axis(2), vector)};
    }

    /// For a gradient; and for any vector unless the frame scales, which a placement's never does.
    LUCERNA_HD Vec3 to_parent(Vec3 vector) const {
        return vector.x * axis(0) + vector.y * axis(1) + vector.z * axis(2);
    }

    /// In float, with an error relative to the result rather than to the parent's coordinates.
    LUCERNA_HD Vec3 rough_point_to_child(const WideVec& point) const { return to_child(difference(point, origin())); }

    LUCERNA_HD WideVec point_to_child(const WideVec& point) const {
        const WideVec p = point - origin();
        return is_rotated() ? rotate_to_child(p, fetched(*this).rotated) : p;
    }

    /// Only for a frame that does not scale.
    LUCERNA_HD WideVec point_to_parent(const WideVec& point) const {
        return (is_rotated() ? rotate_to_parent(point, fetched(*this).rotated) : point) + origin();
    }

private:
    LUCERNA_HD Vec3 axis(int i) const { return fetched(rows[i]).v; }
    LUCERNA_HD WideVec row(int i) const { return {axis(i), fetched(rows_lo[i]).v}; }

    // These are long, and needed in many places.
    LUCERNA_HD_COLD WideVec rotate_to_child(WideVec p, std::uint32_t manner) const {
        if (manner == kRightAngles) return {to_child(p.hi), to_child(p.lo)};
        return join(dot(row(0), p), dot(row(1), p), dot(row(2), p));
    }
    LUCERNA_HD_COLD WideVec rotate_to_parent(WideVec p, std::uint32_t manner) const {
        if (manner == kRightAngles) return {to_parent(p.hi), to_parent(p.lo)};
        const WideVec x = row(0), y = row(1), z = row(2);
        return join(dot(join(x.x(), y.x(), z.x()), p), dot(join(x.y(), y.y(), z.y()), p),
                    dot(join(x.z(), y.z(), z.z()), p));
    }
};

/// The frame of a child with the given pose in its parent.
inline Frame make_frame(const Affine& pose) {
    const Affine inverse = pose.inverse();
    const WideVec origin = to_wide(pose.shift);
    Frame frame{};
    for (int i = 0; i < 3; ++i) {
        const WideVec row = to_wide(inverse.rows[i]);
        frame.rows[i] = {row.hi, origin.hi[i]};
        frame.rows_lo[i] = {row.lo, 0};
    }
    frame.origin_lo = origin.lo;
    frame.rotated = pose.rows != Affine{}.rows;
    return frame;
}

/// The map from the parent's coordinates to the child's.
inline Affine to_affine(const Frame& frame) {
    Affine map;
    for (std::size_t i = 0; i < 3; ++i) map.rows[i] = to_double(WideVec{frame.rows[i].v, frame.rows_lo[i].v});
    map.shift = -map.vector(to_double(frame.origin()));
    return map;
}

/// Makes a rotation exact that is one by right angles to within the rounding of a float pair.
inline void snap_to_right_angles(Frame& frame) {
    if (frame.rotated == 0) return;
    Frame snapped = frame;
    for (int i = 0; i < 3; ++i) {
        const DVec3 row = to_double(WideVec{frame.rows[i].v, frame.rows_lo[i].v});
        const DVec3 whole{std::round(row.x), std::round(row.y), std::round(row.z)};
        if (max_abs(row - whole) > 0x1p-47 || dot(whole, whole) != 1) return;
        snapped.rows[i].v = to_float(whole);
        snapped.rows_lo[i].v = {};
    }
    const bool turns = snapped.rows[0].v.x < 1 || snapped.rows[1].v.y < 1 || snapped.rows[2].v.z < 1;
    snapped.rotated = turns ? Frame::kRightAngles : 0;
    frame = snapped;
}

}  // namespace lucerna
