#include "core/affine.hpp"

namespace lucerna {

Affine Affine::translation(DVec3 shift) { return {.shift = shift}; }

Affine Affine::scaling(DVec3 factors) { return {.rows = {{{factors.x, 0, 0}, {0, factors.y, 0}, {0, 0, factors.z}}}}; }

Affine Affine::rotation(int axis, double angle) {
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    Affine turn;
    turn.rows[u][u] = turn.rows[v][v] = std::cos(angle);
    turn.rows[v][u] = std::sin(angle);
    turn.rows[u][v] = -turn.rows[v][u];
    return turn;
}

Affine Affine::inverse() const {
    const double det = determinant();
    const DVec3 a = cross(rows[1], rows[2]) / det, b = cross(rows[2], rows[0]) / det, c = cross(rows[0], rows[1]) / det;
    Affine result{.rows = {{{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}}}};
    result.shift = -result.vector(shift);
    return result;
}

Affine operator*(const Affine& outer, const Affine& inner) {
    return {{inner.transposed(outer.rows[0]), inner.transposed(outer.rows[1]), inner.transposed(outer.rows[2])},
            outer.point(inner.shift)};
}

double Bounds::area() const {
    if (empty()) return 0;
    const DVec3 s = size();
    return 2 * (s.x * s.y + s.y * s.z + s.z * s.x);
}

bool Bounds::contains(DVec3 p) const { return !intersection(*this, {p, p}).empty(); }

Bounds Bounds::padded(double margin) const {
    const DVec3 pad{margin, margin, margin};
    return {low - pad, high + pad};
}

Bounds Bounds::transformed(const Affine& pose) const {
    if (empty()) return {};
    const DVec3 middle = pose.point(centre()), half = 0.5 * size();
    DVec3 extent{};
    for (int axis = 0; axis < 3; ++axis) {
        const DVec3 row = pose.rows[axis];
        extent[axis] = std::fabs(row.x) * half.x + std::fabs(row.y) * half.y + std::fabs(row.z) * half.z;
    }
    return {middle - extent, middle + extent};
}

Bounds intersection(const Bounds& a, const Bounds& b) {
    const Bounds common{{max(a.low.x, b.low.x), max(a.low.y, b.low.y), max(a.low.z, b.low.z)},
                        {min(a.high.x, b.high.x), min(a.high.y, b.high.y), min(a.high.z, b.high.z)}};
    return common.empty() ? Bounds{} : common;
}

}  // namespace lucerna
