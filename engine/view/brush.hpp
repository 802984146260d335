// Dots and lines, hidden by the geometry where it is nearer. Ink is summed in integers, so a picture does not depend
// on the order of the strokes.
#pragma once

#include "core/atomic.hpp"
#include "view/geometry_pass.hpp"

namespace lucerna::view {

/// Sums of colour times weight, and of weight, 32 bits each.
struct alignas(16) Ink {
    static constexpr float kOpaque = 1024;
    std::uint64_t red_green, blue_weight;

    LUCERNA_HD float weight() const { return float(blue_weight >> 32); }
    LUCERNA_HD Vec3 colour() const {
        return Vec3{float(red_green & 0xffffffff), float(red_green >> 32), float(blue_weight & 0xffffffff)} / weight();
    }
};

struct Brush {
    Projection projection;
    Span<const GeometryPixel> geometry_pass;
    Span<Ink> ink;
    float near, far;  ///< only what lies between these depths is drawn
    float scale;      ///< pixels to a point of the screen

    /// What lies on a surface must not be hidden by it.
    LUCERNA_HD bool shows(int x, int y, float depth) const {
        return x >= 0 && y >= 0 && x < projection.width && y < projection.height &&
               depth - 4 * scale * projection.pixel_size(depth) <=
                   geometry_pass[std::size_t(y) * projection.width + x].depth;
    }

    LUCERNA_HD void stain(int x, int y, float depth, Vec3 colour, float weight) const {
        const float amount = std::floor(weight * Ink::kOpaque + 0.5f);
        if (amount < 1 || !shows(x, y, depth)) return;
        const auto part = [&](float value) { return std::uint64_t(std::uint32_t(value * amount + 0.5f)); };
        Ink& target = ink[std::size_t(y) * projection.width + x];
        atomic_add(target.red_green, part(colour.x) | part(colour.y) << 32);
        atomic_add(target.blue_weight, part(colour.z) | part(1) << 32);
    }

    /// `radius` is in pixels.
    LUCERNA_HD void dot(Vec3 point, float radius, Vec3 colour, float weight) const {
        const Vec3 view = projection.to_view(point);
        if (!(view.z >= near && view.z <= far)) return;
        const Vec2 at = projection.to_pixel(view);
        const auto first = [&](float centre) { return int(clamp(centre - radius, 0.0f, 1e6f)); };
        const auto last = [&](float centre, int size) {
            return int(std::floor(clamp(centre + radius, -1.0f, float(size - 1))));
        };
        for (int y = first(at.y); y <= last(at.y, projection.height); ++y) {
            for (int x = first(at.x); x <= last(at.x, projection.width); ++x) {
                const float distance = std::sqrt(square(float(x) + 0.5f - at.x) + square(float(y) + 0.5f - at.y));
                stain(x, y, view.z, colour, weight * clamp(radius + 0.5f - distance, 0.0f, 1.0f));
            }
        }
    }

    /// Shortens a segment, in view coordinates, to the part that is in the picture. The shares say which part it was.
    LUCERNA_HD Vec2 clip(Vec3 a, Vec3 b) const {
        Vec2 fractions{0, 1};
        const auto keep_positive = [&](float at_a, float at_b) {
            if (at_a < 0 && at_b < 0) fractions.y = -1;
            if (at_a < 0 && at_b >= 0) fractions.x = max(fractions.x, at_a / (at_a - at_b));
            if (at_a >= 0 && at_b < 0) fractions.y = min(fractions.y, at_a / (at_a - at_b));
        };
        if (near > -kInfinity) keep_positive(a.z - near, b.z - near);
        if (far < kInfinity) keep_positive(far - a.z, far - b.z);
        for (int axis = 0; axis < 2; ++axis) {
            const float half = 0.5f * float(axis == 0 ? projection.width : projection.height) + 2;
            const float at_a = half * projection.pixel_size(a.z), at_b = half * projection.pixel_size(b.z);
            keep_positive(at_a - a[axis], at_b - b[axis]);
            keep_positive(at_a + a[axis], at_b + b[axis]);
        }
        return fractions;
    }

    /// The colour and the weight change evenly from one end to the other.
    LUCERNA_HD void line(Vec3 from, Vec3 to, Vec3 from_colour, Vec3 to_colour, Vec2 weights, float width = 1) const {
        const Vec3 whole_a = projection.to_view(from), whole_b = projection.to_view(to);
        const Vec2 fractions = clip(whole_a, whole_b);
        if (!(fractions.x < fractions.y)) return;
        const Vec3 a = mix(whole_a, whole_b, fractions.x), b = mix(whole_a, whole_b, fractions.y);
        const Vec2 p = projection.to_pixel(a), q = projection.to_pixel(b);
        const bool steep = std::fabs(q.y - p.y) > std::fabs(q.x - p.x);
        const Vec2 along = steep ? Vec2{p.y, q.y} : Vec2{p.x, q.x}, aside = steep ? Vec2{p.x, q.x} : Vec2{p.y, q.y};
        const float reach = 0.5f * width * scale, size = float(steep ? projection.height : projection.width);
        const int last = int(clamp(max(along.x, along.y) + 0.5f, 0.0f, size));
        for (int i = int(clamp(min(along.x, along.y) + 0.5f, 0.0f, size)); i < last; ++i) {
            const float s = clamp((float(i) + 0.5f - along.x) / (along.y - along.x), 0.0f, 1.0f);
            const float depth = projection.orthographic ? a.z + s * (b.z - a.z) : a.z * b.z / (b.z + s * (a.z - b.z));
            const float fraction = fractions.x + s * (fractions.y - fractions.x);
            const float centre = clamp(aside.x + s * (aside.y - aside.x), -1e5f, 1e5f);
            const Vec3 colour = mix(from_colour, to_colour, fraction);
            for (int j = int(std::floor(centre - reach)); float(j) < centre + reach; ++j) {
                const float cover = min(float(j + 1), centre + reach) - max(float(j), centre - reach);
                stain(steep ? j : i, steep ? i : j, depth, colour,
                      cover * (weights.x + fraction * (weights.y - weights.x)));
            }
        }
    }
};

}  // namespace lucerna::view
