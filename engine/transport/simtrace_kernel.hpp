// One geometry intersection for each ray.
#pragma once

#include "transport/recorder.hpp"

namespace lucerna {

/// A row of simtrace.
struct alignas(16) RayHit {
    Vec3 normal;  ///< outward from the volume entered, or else from the one left
    float distance;
    Vec3 point;
    float least_distance;
    Vec3 origin;
    std::uint32_t primitive_boundary;  ///< kNone for a miss
    Vec3 direction;
    std::uint32_t instance_identity;  ///< likewise
};
static_assert(sizeof(RayHit) == 64);

/// The body of a frame genstep: rays from one point, in a plane or in every direction.
struct RayFan {
    enum Plane : std::uint32_t { xyz, yz, xz, xy };

    struct Line {
        Vec3 vector;
        float unused;
    };
    Line origin, axes[3], shift;
};

/// What the kernel reads of a genstep.
struct RaySource {
    std::uint64_t first;  ///< the index of its first ray
    std::uint32_t plane;  ///< kNone if the rays are input rows
    WideVec origin;
    Vec3 axes[3];
};

struct CastRays {
    SceneView scene;
    Span<const RaySource> sources;
    Span<const InputPhoton> input;  ///< by slot
    std::uint64_t seed, first;
    std::uint32_t event;
    Span<RayHit> out;

    LUCERNA_HD void operator()(std::size_t slot) const {
        const RaySource& source = source_of(first + slot);
        const bool given = source.plane == kNone;
        const WideVec origin = given ? input[slot].position : source.origin;
        const Vec3 direction = normalize(given ? input[slot].direction : draw_direction(source, first + slot));
        out[slot] = cast(origin, direction);
    }

private:
    LUCERNA_HD const RaySource& source_of(std::uint64_t index) const {
        std::size_t low = 0, high = sources.size;
        while (high - low > 1) {
            const std::size_t middle = (low + high) / 2;
            (sources[middle].first <= index ? low : high) = middle;
        }
        return sources[low];
    }

    LUCERNA_HD Vec3 draw_direction(const RaySource& source, std::uint64_t index) const {
        Random random(seed, event, index, Random::Stage::birth);
        const float turns = random.uniform(), cos_theta = 2 * random.uniform() - 1;
        const Vec2 angle = unit_circle(turns);
        const Vec3 local = source.plane == RayFan::yz   ? Vec3{0, angle.x, angle.y}
                           : source.plane == RayFan::xz ? Vec3{angle.x, 0, angle.y}
                           : source.plane == RayFan::xy ? Vec3{angle.x, angle.y, 0}
                                                        : polar_direction(cos_theta, turns);
        return local.x * source.axes[0] + local.y * source.axes[1] + local.z * source.axes[2];
    }

    LUCERNA_HD RayHit cast(const WideVec& origin, Vec3 direction) const {
        Path path;
        Navigator<true> navigator(scene.geometry, path);
        Vec3 unused{};
        navigator.locate(origin, direction, unused);
        float distance = 0;
        for (LossGuard guard; navigator.volume != kNone;) {
            const Step step = navigator.fly_to_boundary(guard, unused);
            distance += step.distance;
            if (step.arrival == Arrival::lost) break;
            if (step.arrival == Arrival::relocated) continue;
            const bool inward = step.beyond.entered > 0;
            const Vec3 normal = navigator.outer_vector(inward ? step.normal : -step.normal);
            const Vec3 point = navigator.outer_position().hi;
            if (inward) navigator.cross(step.beyond, unused);
            const SensorPlace sensor = scene.sensor_at(path, navigator.depth);
            return {normal,    distance,
                    point,     0,
                    origin.hi, navigator.volume << 16 | scene.placement(navigator.placement()).boundary,
                    direction, instance_index(sensor) << 16 | scene.identity(sensor)};
        }
        return {{}, 1, origin.hi + direction, 0, origin.hi, kNone, direction, kNone};
    }
};

}  // namespace lucerna
