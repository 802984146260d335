#include "ui/render/camera.hpp"

#include <algorithm>

namespace lucerna::ui {
namespace {

constexpr double kDegree = kPi / 180;

/// The two axes that follow `up` in right-handed order.
std::pair<DVec3, DVec3> level_axes(Axis up) { return {unit(Axis((int(up) + 1) % 3)), unit(Axis((int(up) + 2) % 3))}; }

DVec3 corner(const Bounds& box, int index) {
    return 0.5 * DVec3{(index & 1) != 0 ? box.size().x : -box.size().x, (index & 2) != 0 ? box.size().y : -box.size().y,
                       (index & 4) != 0 ? box.size().z : -box.size().z};
}

}  // namespace

DVec3 unit(Axis axis) {
    DVec3 vector{};
    vector[int(axis)] = 1;
    return vector;
}

Basis basis_of(const Camera& camera) {
    const auto [first, second] = level_axes(camera.up);
    const double azimuth = camera.azimuth_deg * kDegree, elevation = camera.elevation_deg * kDegree;
    const DVec3 level = std::cos(azimuth) * first + std::sin(azimuth) * second;
    const DVec3 back = std::cos(elevation) * level + std::sin(elevation) * unit(camera.up);
    const DVec3 right = cross(unit(camera.up), level);
    return {right, cross(back, right), back};
}

Basis basis_of(const SectionPlane& plane, Axis up) {
    const DVec3 back = normalize(plane.normal);
    const DVec3 upright = std::fabs(back[int(up)]) < 0.99 ? unit(up) : level_axes(up).second;
    const DVec3 right = normalize(cross(upright, back));
    return {right, cross(back, right), back};
}

double height_of(const Camera& camera) { return 2 * camera.distance * std::tan(camera.field_deg * kDegree / 2); }

view::Projection flat_projection(DVec3 centre, const Basis& basis, double height_mm, int width, int height) {
    return {to_wide(centre),
            to_float(basis.right),
            to_float(basis.up),
            to_float(-basis.back),
            float(height_mm / height),
            true,
            width,
            height};
}

view::Projection projection_of(const Camera& camera, int width, int height) {
    const Basis basis = basis_of(camera);
    if (camera.orthographic) return flat_projection(camera.target, basis, height_of(camera), width, height);
    view::Projection projection = flat_projection(camera.target + camera.distance * basis.back, basis,
                                                  height_of(camera) / camera.distance, width, height);
    projection.orthographic = false;
    return projection;
}

double height_to_fit(const Bounds& box, const Basis& basis, double aspect) {
    double half = 1e-3;
    for (int i = 0; i < 8; ++i) {
        half = max(half,
                   max(std::fabs(dot(corner(box, i), basis.up)), std::fabs(dot(corner(box, i), basis.right)) / aspect));
    }
    return 2.16 * half;
}

Camera framing(Camera camera, const Bounds& box, double aspect) {
    std::array<DVec3, 8> corners{};
    for (int i = 0; i < 8; ++i) corners[i] = box.centre() + corner(box, i);
    return framing(camera, corners, aspect);
}

Camera framing(Camera camera, std::span<const DVec3> points, double aspect) {
    constexpr double kMargin = 1.1;
    const Basis basis = basis_of(camera);
    const double slope = std::tan(camera.field_deg * kDegree / 2) / kMargin;
    Bounds box;
    for (const DVec3 point : points) box.add(point);
    camera.target = box.centre();
    // Near points look larger than far ones, so the target then moves until the top and the bottom have equal room.
    for (int pass = 0; pass < 2; ++pass) {
        double above = -HUGE_VAL, below = -HUGE_VAL;
        camera.distance = 1e-3;
        for (const DVec3 point : points) {
            const DVec3 offset = point - camera.target;
            const double nearer = camera.orthographic ? 0 : dot(offset, basis.back);
            above = max(above, nearer + dot(offset, basis.up) / slope);
            below = max(below, nearer - dot(offset, basis.up) / slope);
            camera.distance = std::max(
                {camera.distance, above, below, nearer + std::fabs(dot(offset, basis.right)) / aspect / slope});
        }
        if (pass == 0) camera.target = camera.target + (above - below) / 2 * slope * basis.up;
    }
    return camera;
}

Camera facing(Camera camera, DVec3 towards_eye) {
    if (max_abs(towards_eye) == 0) return camera;
    const auto [first, second] = level_axes(camera.up);
    const double rise = clamp(normalize(towards_eye)[int(camera.up)], -1.0, 1.0);
    camera.elevation_deg = std::asin(rise) / kDegree;
    camera.azimuth_deg =
        std::fabs(rise) == 1 ? -90 : std::atan2(dot(towards_eye, second), dot(towards_eye, first)) / kDegree;
    return camera;
}

Camera between(const Camera& from, const Camera& to, double fraction) {
    if (fraction >= 1 || from.up != to.up) return to;
    Camera camera = to;
    camera.distance = from.distance * std::pow(to.distance / from.distance, fraction);
    // The target keeps pace with the distance, so that what is flown to stays in sight.
    const bool zooms = std::fabs(to.distance - from.distance) > 0.1 * from.distance;
    const double travelled = zooms ? (camera.distance - from.distance) / (to.distance - from.distance) : fraction;
    camera.target = from.target + travelled * (to.target - from.target);
    camera.azimuth_deg = from.azimuth_deg + fraction * std::remainder(to.azimuth_deg - from.azimuth_deg, 360);
    camera.elevation_deg = std::lerp(from.elevation_deg, to.elevation_deg, fraction);
    camera.field_deg = std::lerp(from.field_deg, to.field_deg, fraction);
    return camera;
}

DVec3 moved_centre(DVec3 centre, const Basis& basis, double height_mm, DVec2 drag, DVec2 cursor, double factor) {
    return centre + height_mm * (((1 - factor) * cursor.x - drag.x) * basis.right +
                                 ((1 - factor) * cursor.y - drag.y) * basis.up);
}

}  // namespace lucerna::ui
