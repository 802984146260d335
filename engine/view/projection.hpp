// From pixels to rays and back, and the part of space that a picture shows.
#pragma once

#include "geometry/frame.hpp"

namespace lucerna::view {

struct Sightline {
    WideVec origin;
    Vec3 direction;
};

/// Pixel coordinates run right and down from the picture's corner; a pixel's centre is at a half.
struct Projection {
    WideVec eye;  ///< an orthographic projection also sees what is behind it
    Vec3 right, up, forward;
    float pitch;  ///< of the pixels: mm if orthographic, else mm at a depth of 1 mm
    bool orthographic;
    int width, height;

    LUCERNA_HD Sightline ray(float x, float y) const {
        const float u = (x - 0.5f * float(width)) * pitch, v = (0.5f * float(height) - y) * pitch;
        if (orthographic) return {advance(advance(eye, u, right), v, up), forward};
        return {eye, normalize(forward + u * right + v * up)};
    }

    /// Right, up and depth, in mm.
    LUCERNA_HD Vec3 to_view(Vec3 point) const {
        const Vec3 offset = difference({point, {}}, eye);
        return {dot(offset, right), dot(offset, up), dot(offset, forward)};
    }

    LUCERNA_HD float pixel_size(float depth) const { return orthographic ? pitch : pitch * depth; }
    LUCERNA_HD bool sees(Vec3 view) const { return orthographic || view.z > 0; }

    LUCERNA_HD Vec2 to_pixel(Vec3 view) const {
        const float scale = 1 / pixel_size(view.z);
        return {0.5f * float(width) + view.x * scale, 0.5f * float(height) - view.y * scale};
    }

    LUCERNA_HD std::size_t pixels() const { return std::size_t(width) * std::size_t(height); }

    /// The same view with `factor` times as many pixels each way, rounded up.
    Projection resampled(float factor) const {
        Projection other = *this;
        other.width = int(std::ceil(float(width) * factor));
        other.height = int(std::ceil(float(height) * factor));
        other.pitch = pitch / factor;
        return other;
    }

    bool operator==(const Projection& other) const {
        return eye.hi == other.eye.hi && eye.lo == other.eye.lo && right == other.right && up == other.up &&
               pitch == other.pitch && orthographic == other.orthographic && width == other.width &&
               height == other.height;
    }
};

/// A stretch of a ray, and the cut plane that it starts on, if any.
struct Stretch {
    float begin, end;
    int plane = -1;
};

/// A box, less what lies in front of some planes.
struct Clip {
    static constexpr int kMaxPlanes = 6;

    Vec3 low, high;
    int planes = 0;
    Vec3 normals[kMaxPlanes]{};
    float offsets[kMaxPlanes]{};
    bool crops_light = false;  ///< light beyond the box is hidden too, as it is in front of the planes

    void add_plane(DVec3 normal, double offset) {
        normals[planes] = to_float(normal);
        offsets[planes++] = float(offset);
    }

    LUCERNA_HD bool cuts(Vec3 point) const {
        for (int i = 0; i < planes; ++i) {
            if (dot(normals[i], point) > offsets[i]) return true;
        }
        return false;
    }

    LUCERNA_HD Stretch shorten(const Sightline& ray, Stretch stretch) const {
        const auto keep_below = [&](float height, float slope, int plane) {
            if (slope == 0) {
                if (height > 0) stretch.end = -kInfinity;
            } else if (slope > 0) {
                stretch.end = min(stretch.end, -height / slope);
            } else if (-height / slope > stretch.begin) {
                stretch.begin = -height / slope;
                stretch.plane = plane;
            }
        };
        for (int axis = 0; axis < 3; ++axis) {
            keep_below(ray.origin.hi[axis] - high[axis], ray.direction[axis], -1);
            keep_below(low[axis] - ray.origin.hi[axis], -ray.direction[axis], -1);
        }
        for (int i = 0; i < planes; ++i) {
            keep_below(dot(normals[i], ray.origin.hi) - offsets[i], dot(normals[i], ray.direction), i);
        }
        return stretch;
    }

    bool operator==(const Clip&) const = default;
};

}  // namespace lucerna::view
