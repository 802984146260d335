// The picture of the geometry, coarse at first and then sharper, made within a time allowance.
#pragma once

#include "scene/scene.hpp"
#include "view/ray_cast.hpp"

namespace lucerna::view {

struct alignas(16) GeometryPixel {
    float depth;
    std::uint32_t colour;  ///< premultiplied, and without the sensor's
    SensorRow sensor;
    float sensor_fraction;
};

/// For each pixel: averages the texels that it covers, and draws the outlines.
struct ResolveTexels {
    Span<const Texel> texels;
    int texel_width, texel_height;
    float factor;  ///< texels to a pixel, each way
    float outline;
    int reach;  ///< the width of a line, in texels
    Vec3 outline_colour;
    Span<GeometryPixel> pixels;
    int width, height;

    LUCERNA_HD const Texel& at(int x, int y) const {
        return texels[std::size_t(clamp(y, 0, texel_height - 1)) * texel_width + clamp(x, 0, texel_width - 1)];
    }

    LUCERNA_HD static bool differ(const Texel& a, const Texel& b) {
        const Vec3 bend = colour_of(a.normal) - colour_of(b.normal);
        return a.key != b.key || a.sensor != b.sensor || dot(bend, bend) > 0.012f;
    }

    LUCERNA_HD void operator()(std::size_t i) const {
        const int span = factor > 1 ? 2 : 1;
        const auto first = [&](std::size_t pixel, int pixel_count, int texel_count) {
            return int((float(pixel) + 0.5f / float(span) - 0.5f * float(pixel_count)) * factor +
                       0.5f * float(texel_count));
        };
        const int left = first(i % width, width, texel_width), top = first(i / width, height, texel_height);
        const float weight = 1 / float(span * span);
        GeometryPixel pixel{-kInfinity, 0, kNoSensor, 0};
        Vec3 colour{};
        float alpha = 0;
        for (int k = 0; k < span * span; ++k) {
            const int x = left + k % span, y = top + k / span;
            const Texel& texel = at(x, y);
            bool on_edge = false;
            for (int step = 0; step < reach && !on_edge; ++step) {
                on_edge = at(x + step, y).edge != 0 || at(x, y + step).edge != 0 ||
                          differ(at(x + step, y), at(x + step + 1, y)) || differ(at(x, y + step), at(x, y + step + 1));
            }
            const float line = on_edge ? outline : 0;
            // Lines are dark on a solid, and stand out from the background elsewhere.
            const bool on_solid = texel.depth < kInfinity;
            colour = colour + weight * mix(colour_of(texel.colour), on_solid ? Vec3{} : outline_colour, line);
            alpha += weight * (alpha_of(texel.colour) * (1 - line) + line);
            pixel.depth = max(pixel.depth, texel.depth);
            if (texel.sensor != kNoSensor) pixel.sensor = texel.sensor;
            pixel.sensor_fraction += weight * (1 - line) * alpha_of(texel.normal);
        }
        pixel.colour = pack_colour(colour, alpha);
        pixels[i] = pixel;
    }
};

/// All that the pass depends on.
struct Shot {
    enum class Kind { solid, slice, blank };

    Kind kind = Kind::blank;
    Projection projection{};
    Clip clip{};
    std::shared_ptr<const std::vector<Look>> looks;  ///< by volume
    bool outlines = true;
    bool white = false;
    float scale = 1;  ///< pixels to a point of the screen

    bool operator==(const Shot&) const = default;
};

class GeometryPass {
public:
    GeometryPass(Backend& backend, const std::shared_ptr<const Scene>& scene);

    /// Works on `shot` for about `seconds`, and always has some picture of it afterwards. With infinite time it goes
    /// straight to the sharpest. Returns whether the pixels changed.
    bool advance(const Shot& shot, double seconds);

    bool is_final() const { return factor_ >= finest(); }
    /// Rays to a pixel, each way, in the picture at hand.
    float sharpness() const { return factor_; }
    Span<const GeometryPixel> pixels() const { return pixels_.span(); }
    std::size_t held_bytes() const { return scene_.held_bytes() + texels_.held_bytes() + pixels_.held_bytes(); }

private:
    float finest() const;
    void begin_pass(float factor);
    void cast_rows(int rows);
    void resolve();

    Backend& backend_;
    DeviceScene scene_;
    Buffer<SensorTie> ties_;
    Buffer<Look> looks_;
    Buffer<Texel> texels_;
    Buffer<GeometryPixel> pixels_;

    Shot shot_;
    float factor_ = 0;
    // The pass in progress.
    float pass_factor_ = 0;
    Projection pass_projection_{};
    int rows_done_ = 0;
    double pass_seconds_ = 0;
    double texels_per_second_[2];  ///< as last measured, by the kind of shot
};

}  // namespace lucerna::view
