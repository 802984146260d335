#include "view/unroll.hpp"

#include "core/affine.hpp"

namespace lucerna::view {
namespace {

using Shape = Unroll::Shape;

float across(Vec3 offset, Axis axis) { return std::sqrt(max(0.0f, dot(offset, offset) - square(offset[int(axis)]))); }

/// The mean distance of the points from the surface.
double misfit(std::span<const Vec3> points, const Unroll& unroll) {
    double sum = 0;
    for (const Vec3 point : points) {
        const Vec3 offset = point - unroll.centre;
        const float along = std::fabs(offset[int(unroll.axis)]), from_end = unroll.half_length - along;
        if (unroll.shape == Shape::sphere) sum += std::fabs(length(offset) - unroll.radius);
        if (unroll.shape == Shape::cylinder) sum += min(unroll.radius - across(offset, unroll.axis), from_end);
        if (unroll.shape == Shape::plane) sum += unroll.side_shift > 0 ? from_end : along;
    }
    return sum / double(max<std::size_t>(points.size(), 1));
}

}  // namespace

Unroll fit_unroll(std::span<const Vec3> points, Shape shape, Axis axis) {
    if (points.empty()) return {shape, axis};
    Bounds box;
    for (const Vec3 point : points) box.add(to_double(point));
    Unroll unroll{shape, axis, to_float(box.centre()), 1e-3f, float(box.size()[int(axis)] / 2)};
    double mean_radius = 0;
    bool two_walls = unroll.half_length > 0.05 * max_abs(box.size());
    for (const Vec3 point : points) {
        const Vec3 offset = point - unroll.centre;
        mean_radius += length(offset) / double(points.size());
        unroll.radius = max(unroll.radius, across(offset, axis));
        two_walls = two_walls && std::fabs(offset[int(axis)]) > 0.7f * unroll.half_length;
    }
    if (shape == Shape::sphere) unroll.radius = max(float(mean_radius), 1e-3f);
    if (shape == Shape::plane && two_walls) {
        unroll.side_shift = 0.6f * float(max(box.size()[axis == Axis::x ? 2 : 0], 0.2 * max_abs(box.size())));
    }
    return unroll;
}

Unroll fit_unroll(std::span<const Vec3> points) {
    Unroll best = fit_unroll(points, Shape::plane, Axis::z);
    const auto consider = [&](Shape shape, Axis axis, double handicap) {
        const Unroll other = fit_unroll(points, shape, axis);
        if (handicap * misfit(points, other) + 1e-3 * other.radius < misfit(points, best)) best = other;
    };
    for (const Axis axis : {Axis::x, Axis::y}) consider(Shape::plane, axis, 1);
    if (misfit(points, best) < 0.05 * best.radius) return best;
    // A curved map is harder to read, so it must fit much better.
    consider(Shape::sphere, Axis::z, 4);
    for (const Axis axis : {Axis::z, Axis::y, Axis::x}) consider(Shape::cylinder, axis, 10);
    return best;
}

}  // namespace lucerna::view
