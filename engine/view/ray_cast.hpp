// Kernels that picture the geometry itself: in depth, and as an exact slice.
#pragma once

#include "scene/sensor_numbers.hpp"
#include "view/colour.hpp"
#include "view/sight_walk.hpp"

namespace lucerna::view {

/// How a logical volume is drawn.
struct Look {
    Vec3 colour;
    float opacity;   ///< 0 is hidden, and 1 stops the ray
    bool is_sensor;  ///< it takes the colour of the one sensor that it is or holds

    bool operator==(const Look&) const = default;
};

/// What one ray saw. A sensor's colour is left out, so that it can change without another cast.
struct Texel {
    float depth;           ///< of the opaque surface, along the camera's axis
    std::uint32_t colour;  ///< premultiplied
    SensorRow sensor;
    std::uint32_t key;     ///< differs between rays that met different things
    std::uint32_t normal;  ///< a blend of those met, packed as a colour; its alpha is the sensor's share of the texel
    std::uint32_t edge;    ///< in a slice: a boundary passes through it
};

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

    /// Gathers the surfaces along a ray, front to back.
    struct Gather {
        Vec3 colour{}, normal{};
        float clear = 1;
        std::uint32_t key = 0;

        LUCERNA_HD void add(Vec3 paint, float alpha, Vec3 its_normal, std::uint32_t placement) {
            colour = colour + (clear * alpha) * paint;
            clear *= 1 - alpha;
            normal = 0.5f * (normal + its_normal);
            key = key * 0x9E3779B1U + placement + 2;
        }
    };

    LUCERNA_HD float lighting(Vec3 normal, Vec3 direction) const {
        const Vec3 key_light = normalize(0.75f * projection.up - 0.45f * projection.right - 0.6f * projection.forward);
        return 0.3f + 0.3f * std::fabs(dot(normal, direction)) + 0.45f * max(dot(normal, key_light), 0.0f);
    }

    /// The outermost opaque volume beyond a boundary, else the outermost that shows at all, else the one left.
    LUCERNA_HD std::uint32_t shown_volume(const SightWalk<ComplexSolids>& walk, const Path& path) const {
        const Beyond& beyond = walk.step.beyond;
        std::uint32_t shown = walk.navigator.volume;
        bool found = false;
        for (std::uint32_t i = 0; i < beyond.entered; ++i) {
            const std::uint32_t volume = stage.geometry.placements[path.entered[i]].volume;
            if (stage.looks[volume].opacity >= 1) return volume;
            if (!found && stage.looks[volume].opacity > 0) {
                shown = volume;
                found = true;
            }
        }
        if (beyond.volume != kNone && stage.looks[beyond.volume].opacity >= 1) return beyond.volume;
        // An opaque volume that the ray began in has no inner face to show, and a mother none at its daughters.
        const bool left = beyond.kept < walk.navigator.depth && stage.looks[shown].opacity < 1;
        return found || left ? shown : kNone;
    }

    LUCERNA_HD Texel cast(const Sightline& ray) const {
        Path path;
        SightWalk<ComplexSolids> walk(stage.geometry, path);
        const Stretch stretch = stage.clip.shorten(ray, whole_ray(projection));
        Gather gather;
        std::uint32_t solid = kNone;
        Vec3 normal{};
        bool going = walk.start(ray, stretch);
        if (going && stretch.plane >= 0 && stage.looks[walk.navigator.volume].opacity >= 1) {
            solid = walk.navigator.volume;
            normal = stage.clip.normals[stretch.plane];
        }
        for (int i = 0; going && solid == kNone && i < kMaxCrossings && walk.fly(); ++i) {
            const std::uint32_t shown = shown_volume(walk, path);
            normal = walk.navigator.outer_vector(walk.step.normal);
            going = walk.cross();
            if (shown == kNone) continue;
            const Look& look = stage.looks[shown];
            if (look.opacity >= 1) {
                solid = shown;
            } else if (look.opacity > 0) {
                // Like glass, it shows most where it is seen edge on.
                const float rim = square(square(1 - std::fabs(dot(normal, ray.direction))));
                gather.add((0.45f + 0.6f * lighting(normal, ray.direction)) * look.colour,
                           min(look.opacity * (1 + 2.5f * rim), 0.98f), normal, shown);
            }
        }

        Texel texel{kInfinity, 0, kNoSensor};
        float fraction = 0;
        if (solid != kNone) {
            const Look& look = stage.looks[solid];
            const float light = lighting(normal, ray.direction);
            texel.depth = walk.distance * dot(ray.direction, projection.forward);
            if (look.is_sensor) texel.sensor = sensor_by(stage.ties, path.placements, walk.navigator.depth);
            if (texel.sensor != kNoSensor) fraction = gather.clear * light;
            gather.add(texel.sensor != kNoSensor ? Vec3{} : light * look.colour, 1, normal, walk.navigator.placement());
        }
        texel.colour = pack_colour(gather.colour, 1 - gather.clear);
        texel.key = gather.key;
        texel.normal = pack_colour(0.5f * gather.normal + Vec3{0.5f, 0.5f, 0.5f}, fraction);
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
        for (int k = 0; !columns && k < count; ++k) first[k] = {kInfinity, 0, kNoSensor};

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
                first[next].colour = pack_colour(look.opacity * look.colour, look.opacity);
            }
            if (!crossed) break;
            first[clamp(int(place), 0, count - 1) * stride].edge = 1;
            if (!walk.cross()) break;
        }
    }
};

}  // namespace lucerna::view
