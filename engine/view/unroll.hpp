// Lays the surface that the sensors cover out flat.
#pragma once

#include <span>

#include "setup/view_style.hpp"

namespace lucerna::view {

struct Unroll {
    enum class Shape { none, sphere, cylinder, plane };

    Shape shape = Shape::none;
    Axis axis = Axis::z;  ///< the pole, or the plane's normal
    Vec3 centre{};
    float radius = 1, half_length = 1;
    float side_shift = 0;  ///< of a plane: what lies either side of the centre is moved apart by twice this

    /// To the plane z = 0, in mm. A sphere keeps its areas (Hammer); a cylinder's caps lie above and below its barrel.
    LUCERNA_HD Vec3 operator()(Vec3 point) const {
        if (shape == Shape::none) return point;
        const Vec3 p = point - centre;
        const float w = p[int(axis)], u = axis == Axis::x ? p.z : p.x, v = axis == Axis::y ? p.z : p.y;
        if (shape == Shape::plane) return {u + (w < 0 ? -side_shift : side_shift), v, 0};

        const float rho = std::sqrt(u * u + v * v), phi = std::atan2(v, u);
        if (shape == Shape::cylinder) {
            if (std::fabs(w) - half_length <= rho - radius) return {radius * phi, w, 0};
            return {v, (w > 0 ? 1.0f : -1.0f) * (half_length + 1.08f * radius - u), 0};
        }
        const float r = max(length(p), 1e-20f);
        const float scale = radius * std::sqrt(2 / (1 + rho / r * std::cos(phi / 2)));
        return {2 * scale * rho / r * std::sin(phi / 2), scale * w / r, 0};
    }

    bool operator==(const Unroll&) const = default;
};

/// The surface of this shape and axis that lies best among the points.
Unroll fit_unroll(std::span<const Vec3> points, Unroll::Shape shape, Axis axis);
/// The same, choosing the shape and the axis too.
Unroll fit_unroll(std::span<const Vec3> points);

}  // namespace lucerna::view
