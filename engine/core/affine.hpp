// Affine maps and axis-aligned boxes in double, for work on the host.
#pragma once

#include <array>

#include "core/math.hpp"

namespace lucerna {

/// The map p -> rows * p + shift. A pose takes a part's coordinates to those of what holds it.
struct Affine {
    std::array<DVec3, 3> rows{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    DVec3 shift{};

    static Affine translation(DVec3 shift);
    static Affine scaling(DVec3 factors);
    /// Turns vectors anticlockwise by `angle` radians about axis 0, 1 or 2.
    static Affine rotation(int axis, double angle);

    DVec3 vector(DVec3 v) const { return {dot(rows[0], v), dot(rows[1], v), dot(rows[2], v)}; }
    DVec3 point(DVec3 p) const { return vector(p) + shift; }
    /// The transposed matrix times `v`: carries a gradient back against the map.
    DVec3 transposed(DVec3 v) const { return v.x * rows[0] + v.y * rows[1] + v.z * rows[2]; }
    double determinant() const { return dot(rows[0], cross(rows[1], rows[2])); }
    Affine inverse() const;

    bool operator==(const Affine&) const = default;
};

/// The map that applies `inner`, then `outer`.
Affine operator*(const Affine& outer, const Affine& inner);

/// An axis-aligned box; empty until something is added.
struct Bounds {
    DVec3 low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
    DVec3 high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

    bool empty() const { return low.x > high.x || low.y > high.y || low.z > high.z; }
    DVec3 centre() const { return 0.5 * (low + high); }
    DVec3 size() const { return high - low; }
    double area() const;
    /// The largest coordinate, of either sign.
    double reach() const { return empty() ? 0 : max(max_abs(low), max_abs(high)); }
    bool contains(DVec3 p) const;

    void add(const Bounds& other) {
        low = {min(low.x, other.low.x), min(low.y, other.low.y), min(low.z, other.low.z)};
        high = {max(high.x, other.high.x), max(high.y, other.high.y), max(high.z, other.high.z)};
    }
    void add(DVec3 p) { add(Bounds{p, p}); }
    Bounds padded(double margin) const;
    Bounds transformed(const Affine& pose) const;
};

Bounds intersection(const Bounds& a, const Bounds& b);

}  // namespace lucerna
