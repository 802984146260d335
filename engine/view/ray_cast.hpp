// Kernels that picture the geometry itself: in depth, and as an exact slice.
#pragma once

#include "scene/sensor_numbers.hpp"
#include "view/colour.hpp"
#include "view/sight_walk.hpp"
#include "view/visibility.hpp"

namespace lucerna::view {

/// How a logical volume is drawn.
struct Look {
    Vec3 colour;
    float opacity;   ///< 0 is hidden, and 1 stops the ray
    bool is_sensor;  ///< it takes the colour of the one sensor that it is or holds

    /// Between two faint volumes of one colour, such as argon within argon, there is nothing to see.
    LUCERNA_HD bool looks_like(const Look& other) const {
        return max_abs(colour - other.colour) == 0 && max(opacity, other.opacity) <= 0.1f &&
               min(opacity, other.opacity) > 0;
    }
    bool operator==(const Look&) const = default;
};

/// What one ray saw, as shaders/shade.frag reads it. Nothing here depends on the light, the time or the background.
struct alignas(16) Texel {
    enum Kind : std::uint32_t { nothing, solid, sensor, cut_face };

    float depth = kInfinity;  ///< of the opaque surface, along the camera's axis
    /// 24 bits of its colour, or of its sensor's row; 2 of its Kind; and 6 that tell it from its neighbours.
    std::uint32_t surface = 0;
    /// The see-through layers before it: premultiplied RGBA, each as its square root so that faint ones stay smooth.
    std::uint32_t layers = 0;
    /// 20 bits of its normal in the camera's frame, folded onto an octahedron; then 6 that tell the layers from those
    /// of the neighbours, and 6 that follow their slope. In a slice: 1 if a boundary passes through the texel.
    std::uint32_t shape = 0;

    LUCERNA_HD Kind kind() const { return Kind(surface >> 24 & 3); }
    LUCERNA_HD std::uint32_t payload() const { return surface & 0xffffff; }
};

LUCERNA_HD std::uint32_t pack_layers(Vec3 colour, float alpha) {
    return pack_colour({std::sqrt(colour.x), std::sqrt(colour.y), std::sqrt(colour.z)}, std::sqrt(alpha));
}

LUCERNA_HD std::uint32_t pack_normal(Vec3 normal) {
    const Vec3 n = normal / max(std::fabs(normal.x) + std::fabs(normal.y) + std::fabs(normal.z), 1e-20f);
    const float x = n.z >= 0 ? n.x : std::copysign(1 - std::fabs(n.y), n.x);
    const float y = n.z >= 0 ? n.y : std::copysign(1 - std::fabs(n.x), n.y);
    return std::uint32_t(511 * x + 511.5f) | std::uint32_t(511 * y + 511.5f) << 10;
}

LUCERNA_HD std::uint32_t six_bit_hash(std::uint32_t key) { return key * 0x9E3779B1U >> 26; }

/// What a placement has to do with sensors, which are numbered in tree order.
struct SensorTie {
    std::uint32_t before;  ///< how many come before it within its mother
    bool is_sensor, holds_one;
};

/// The sensor that a path ends in or beside, or kNoSensor.
LUCERNA_HD SensorRow sensor_by(Span<const SensorTie> ties, const std::uint32_t* path, std::size_t depth) {
    std::uint32_t row = 0, found = kNone;
    for (std::size_t level = 0; level < depth; ++level) {
        const SensorTie tie = ties[path[level]];
        row += tie.before;
        if (tie.is_sensor || tie.holds_one) found = row;
        if (tie.is_sensor) ++row;
    }
    return SensorRow(found);
}

struct Stage {
    GeometryView geometry;
    Span<const Look> looks;      ///< by volume
    Span<const SensorTie> ties;  ///< by placement
    Clip clip;
    Visibility visibility;
};

LUCERNA_HD Stretch whole_ray(const Projection& projection) {
    return {projection.orthographic ? -kInfinity : 0, kInfinity};
}

/// For each texel of a band of rows.
template <bool ComplexSolids>
struct CastRays {
    static constexpr int kMaxCrossings = 256;
    /// Neighbouring threads take a tile, whose rays stay together longer than those of a row.
    static constexpr int kTileRows = 4;

    Stage stage;
    Projection projection;
    Span<Texel> texels;
    int first_row;

    /// Gathers the see-through surfaces along a ray, front to back.
    struct Layers {
        /// Only the nearest get outlines, or a stack of them would be all lines.
        static constexpr int kOutlined = 4;

        Vec3 colour{};
        float clear = 1, slope = 0;
        std::uint32_t key = 0;
        int count = 0;

        /// The vectors are in the camera's frame. Like glass, a layer shows most edge on, and has a highlight.
        LUCERNA_HD void add(const Look& look, Vec3 normal, Vec3 direction, std::uint32_t volume) {
            const float rim = square(square(1 - std::fabs(dot(normal, direction))));
            const Vec3 lamp = normalize(Vec3{-0.45f, 0.7f, 0.55f});
            float highlight = max(dot(normal, normalize(lamp - direction)), 0.0f);
            for (int i = 0; i < 7; ++i) highlight *= highlight;
            highlight *= min(4 * look.opacity, 0.25f) * float(count < kOutlined);
            // However many faint layers there are, such as the fibres of a shroud, what lies behind them still shows.
            const float room = look.opacity <= 0.1f ? max(2.5f * clear - 1.5f, 0.0f) : 1;
            highlight *= room;
            const float body = min(room * look.opacity * (0.8f + 3 * rim), 0.98f), alpha = min(body + highlight, 0.98f);
            const Vec3 paint = (0.75f + 0.25f * dot(normal, lamp)) * look.colour;
            colour = colour + clear * (body * paint + (alpha - body) * Vec3{1, 1, 1});
            clear *= 1 - alpha;
            if (++count > kOutlined) return;
            key = key * 31 + volume + 1;
            slope += dot(normal, Vec3{0.55f, 0.8f, 0.25f});
        }

        LUCERNA_HD std::uint32_t shape() const {
            return six_bit_hash(key) | (std::uint32_t(int(20 * slope + 256)) & 63) << 6;
        }
    };

    LUCERNA_HD Vec3 in_camera_frame(Vec3 v) const {
        return {dot(v, projection.right), dot(v, projection.up), -dot(v, projection.forward)};
    }

    /// The outermost opaque volume beyond a boundary, else the outermost that shows at all, else the one left.
    LUCERNA_HD std::uint32_t shown_volume(const SightWalk<ComplexSolids>& walk, const Path& path) const {
        const Beyond& beyond = walk.step.beyond;
        const DrawnDepths far = stage.visibility.along(path.placements, beyond.kept, path.entered, beyond.entered);
        std::uint32_t shown = walk.navigator.volume;
        bool found = false;
        for (std::uint32_t i = 0; i < beyond.entered; ++i) {
            if (!far.holds(beyond.kept + i + 1)) continue;
            const std::uint32_t volume = stage.geometry.placements[path.entered[i]].volume;
            if (stage.looks[volume].opacity >= 1) return volume;
            if (!found && stage.looks[volume].opacity > 0) {
                shown = volume;
                found = true;
            }
        }
        if (beyond.volume != kNone && stage.looks[beyond.volume].opacity >= 1 &&
            far.holds(beyond.kept + beyond.entered))
            return beyond.volume;
        // An opaque volume that the ray began in has no inner face to show, and a mother none at its daughters.
        const bool left = beyond.kept < walk.navigator.depth && stage.looks[shown].opacity < 1;
        return found || (left && is_drawn(walk, path)) ? shown : kNone;
    }

    LUCERNA_HD bool is_drawn(const SightWalk<ComplexSolids>& walk, const Path& path) const {
        return stage.visibility.along(path.placements, walk.navigator.depth).holds(walk.navigator.depth);
    }

    LUCERNA_HD Texel cast(const Sightline& ray) const {
        Path path;
        SightWalk<ComplexSolids> walk(stage.geometry, path);
        const Stretch stretch = stage.clip.shorten(ray, whole_ray(projection));
        Layers layers;
        Texel::Kind kind = Texel::solid;
        std::uint32_t solid = kNone;
        Vec3 normal{};
        bool going = walk.start(ray, stretch);
        if (going && stretch.plane >= 0 && stage.looks[walk.navigator.volume].opacity >= 1 && is_drawn(walk, path)) {
            solid = walk.navigator.volume;
            normal = stage.clip.normals[stretch.plane];
            kind = Texel::cut_face;
        }
        for (int i = 0; going && solid == kNone && i < kMaxCrossings && walk.fly(); ++i) {
            const std::uint32_t shown = shown_volume(walk, path);
            normal = walk.navigator.outer_vector(walk.step.normal);
            const Look& left = stage.looks[walk.navigator.volume];
            going = walk.cross();
            if (shown == kNone) continue;
            const Look& look = stage.looks[shown];
            if (look.opacity >= 1) {
                solid = shown;
            } else if (look.opacity > 0 && !(going && left.looks_like(stage.looks[walk.navigator.volume]))) {
                layers.add(look, in_camera_frame(normal), in_camera_frame(ray.direction), shown);
            }
        }

        Texel texel{.layers = pack_layers(layers.colour, 1 - layers.clear), .shape = layers.shape() << 20};
        if (solid == kNone) return texel;
        const Look& look = stage.looks[solid];
        const SensorRow row = look.is_sensor ? sensor_by(stage.ties, path.placements, walk.navigator.depth) : kNoSensor;
        texel.depth = walk.distance * dot(ray.direction, projection.forward);
        texel.surface = row != kNoSensor
                            ? row | Texel::sensor << 24
                            : (pack_colour(look.colour) & 0xffffff) | kind << 24 | six_bit_hash(solid + 1) << 26;
        texel.shape |= pack_normal(in_camera_frame(normal));
        return texel;
    }

    LUCERNA_HD void operator()(std::size_t i) const {
        const auto band = std::size_t(projection.width) * kTileRows;
        const int x = int(i % band / kTileRows), y = first_row + int(i / band * kTileRows + i % kTileRows);
        if (y >= projection.height) return;
        texels[std::size_t(y) * projection.width + x] = cast(projection.ray(float(x) + 0.5f, float(y) + 0.5f));
    }
};

/// For each run of texels in a band of an orthographic projection's own plane. Rays go along the rows, and then down
/// the columns, so that a layer far thinner than a texel still leaves a line.
struct CutSlice {
    static constexpr int kRun = 64;
    static constexpr int kMaxCrossings = 4096;

    Stage stage;
    Projection projection;
    Span<Texel> texels;
    int first_row;
    bool columns;  ///< only marks edges, so it comes second

    LUCERNA_HD static int runs(int length) { return (length + kRun - 1) / kRun; }

    LUCERNA_HD void operator()(std::size_t i) const {
        const int across = columns ? projection.width : runs(projection.width);
        const int x = int(i % across) * (columns ? 1 : kRun), y = first_row + int(i / across) * (columns ? kRun : 1);
        const int count = min(int(kRun), columns ? projection.height - y : projection.width - x);
        Texel* const first = &texels[std::size_t(y) * projection.width + x];
        const std::size_t stride = columns ? projection.width : 1;
        for (int k = 0; !columns && k < count; ++k) first[k] = {};

        const Sightline ray{projection.ray(float(x) + (columns ? 0.5f : 0), float(y) + (columns ? 0 : 0.5f)).origin,
                            columns ? -projection.up : projection.right};
        Path path;
        SightWalk<true> walk(stage.geometry, path);
        if (!walk.start(ray, stage.clip.shorten(ray, {0, float(count) * projection.pitch}))) return;
        int next = int(walk.distance / projection.pitch + 0.5f);
        for (int crossings = 0; crossings < kMaxCrossings; ++crossings) {
            const bool crossed = walk.fly();
            const float place = walk.distance / projection.pitch;
            const Look& look = stage.looks[walk.navigator.volume];
            for (; !columns && next < count && float(next) + 0.5f <= place; ++next) {
                first[next].layers = pack_layers(look.opacity * look.colour, look.opacity);
            }
            if (!crossed) break;
            first[clamp(int(place), 0, count - 1) * stride].shape = 1;
            if (!walk.cross()) break;
        }
    }
};

}  // namespace lucerna::view
