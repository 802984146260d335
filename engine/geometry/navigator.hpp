// Carries a point through the volume tree. It always knows its volume, and is pushed only at a doubtful crossing.
#pragma once

#include "geometry/crossing.hpp"

namespace lucerna {

enum class Arrival {
    inside,    ///< the whole distance was flown
    boundary,  ///< stopped on a boundary, still on this side of it
    astray,    ///< the volume has no way out, or the point is stuck: call recover()
};

struct Step {
    Arrival arrival;
    float distance;
    Vec3 normal;  ///< at a boundary: unit, and facing the arriving ray
    Beyond beyond;
};

/// A straight flight under way.
struct alignas(16) Leg {
    float limit;      ///< what is left of its length
    float flown = 0;  ///< so far
    Nearest nearest;
};

/// What a Leg comes to next.
enum class Ahead { nothing, face, doubt, astray };

/// A step shorter than this is a stall, if it crosses nothing.
inline constexpr float kShortHop = 1e-3f;  // mm

/// `Rare` adds tori, twisted solids, hyperboloids and meshes; without it they cost nothing.
template <bool Rare>
class Navigator : public Whereabouts {
public:
    LUCERNA_HD Navigator(const GeometryView& geometry, PathRef path, const Whereabouts& whereabouts = {})
        : Whereabouts(whereabouts), geometry_(geometry), path_(path) {}

    /// Starts from a point and direction in world coordinates. `carried` is any other vector that travels along.
    LUCERNA_HD void locate(const WideVec& world_position, Vec3 world_direction, Vec3& carried) {
        direction = world_direction;
        depth = 0;
        stalls = misses = 0;
        Probe probe = make_probe(world_position, world_direction);
        Relocation<Rare> relocation(geometry_, path_, geometry_.world, 0);
        relocation.climb(probe, false);
        cross(relocation.descend(probe), carried);
    }

    /// Takes up a location found earlier, whose placements are already in the path.
    LUCERNA_HD void resume(const WideVec& local_position, Vec3 local_direction, std::uint32_t its_depth) {
        position = local_position;
        direction = local_direction;
        depth = its_depth;
        volume = volume_at(geometry_, path_, depth);
        stalls = misses = 0;
    }

    /// Locates afresh after Arrival::astray.
    LUCERNA_HD void recover(Vec3& carried) {
        const Whereabouts ray = outer_ray(0, carried);
        locate(ray.position, ray.direction, carried);
    }

    /// Flies along `direction` to the next boundary, or for `limit` mm if that comes first.
    LUCERNA_HD Step fly(float limit) {
        Leg leg{limit};
        Step step{};
        for (Ahead ahead = search(leg);; ahead = Ahead::doubt) {
            if (ahead == Ahead::doubt) ahead = settle_doubt(leg);
            if (ahead == Ahead::astray) return {Arrival::astray, leg.flown};
            if (ahead == Ahead::nothing) return {Arrival::inside, fly_out(leg)};
            if (reach_face(leg, step)) return step;
        }
    }

    // The stages of fly(), between which a GPU regroups its photons.

    /// The quick search, which is never sure of being astray.
    LUCERNA_HD Ahead search(Leg& leg, Span<Pending> shortlist = {}) const {
        leg.nearest = Search<Rare, false>(geometry_, leg.limit, false).run(volume, position, direction, shortlist);
        const Ahead ahead = judge(leg);
        return leg.nearest.doubtful() || ahead == Ahead::astray ? Ahead::doubt : ahead;
    }

    /// The precise search, which leaves no doubt.
    LUCERNA_HD Ahead settle_doubt(Leg& leg) {
        const CloserLook look = look_closer<Rare>(geometry_, volume, position, direction, leg.limit, leg.nearest);
        leg.nearest = look.nearest;
        move(leg, look.moved);
        return judge(leg);
    }

    /// After Ahead::nothing. Returns the whole distance flown.
    LUCERNA_HD float fly_out(Leg& leg) {
        move(leg, leg.limit);
        stalls = misses = 0;
        return leg.flown;
    }

    /// After Ahead::face. Returns false, with the rest of the leg in doubt, at a seam within a solid or a near miss.
    LUCERNA_HD bool reach_face(Leg& leg, Step& step) {
        const std::int16_t stalled = ++stalls;
        move(leg, leg.nearest.t);
        Passage passage{};
        const bool sure = leg.nearest.real && !leg.nearest.behind && stalls == 0 &&
                          pass_surely<Rare>(geometry_, path_, *this, leg.nearest, passage);
        if (!sure) passage = pass_in_doubt<Rare>(geometry_, path_, *this, leg.nearest);
        leg.flown += passage.extra;
        position = passage.position;
        step = {Arrival::boundary, leg.flown, passage.normal, passage.beyond};
        if (sure || step.beyond.kept != depth || step.beyond.entered > 0 || step.beyond.volume == kNone) {
            misses = 0;
            return true;
        }

        ++misses;
        position = step.beyond.position;
        if (leg.nearest.t < kShortHop) stalls = stalled;
        leg.nearest.piece = kNone;
        return false;
    }

    /// Passes through the boundary that fly() stopped on. A reflected ray just takes its new direction and flies on.
    LUCERNA_HD void cross(const Beyond& beyond, Vec3& carried) {
        LUCERNA_ROLLED
        while (depth > beyond.kept) {
            const Frame& frame = frame_at(--depth);
            if (!frame.is_turned()) continue;
            direction = frame.to_parent(direction);
            carried = frame.to_parent(carried);
        }
        LUCERNA_ROLLED
        for (std::uint32_t i = 0; i < beyond.entered; ++i) {
            path_.placements[depth] = path_.entered[i];
            const Frame& frame = frame_at(depth++);
            if (!frame.is_turned()) continue;
            direction = frame.to_child(direction);
            carried = frame.to_child(carried);
        }
        position = beyond.position;
        volume = beyond.volume;
    }

    /// The placement of the current volume; kNone for the world.
    LUCERNA_HD std::uint32_t placement() const { return placement_at(depth); }

    LUCERNA_HD std::uint32_t placement(const Beyond& beyond) const {
        return beyond.entered > 0 ? path_.entered[beyond.entered - 1] : placement_at(beyond.kept);
    }

    /// In the coordinates of the volume that is `levels` down the path; by default, the world's.
    LUCERNA_HD Vec3 outer_vector(Vec3 vector, std::uint32_t levels = 0) const {
        LUCERNA_ROLLED
        for (std::uint32_t level = depth; level-- > levels;) {
            if (frame_at(level).is_turned()) vector = frame_at(level).to_parent(vector);
        }
        return vector;
    }

    LUCERNA_HD WideVec outer_position(std::uint32_t levels = 0) const {
        Vec3 unused{};
        return outer_ray(levels, unused).position;
    }

    /// The position and the direction together, with any other vector.
    LUCERNA_HD Whereabouts outer_ray(std::uint32_t levels, Vec3& carried) const {
        Whereabouts ray{position, direction};
        LUCERNA_ROLLED
        for (std::uint32_t level = depth; level-- > levels;) {
            const Frame& frame = frame_at(level);
            ray.position = frame.point_to_parent(ray.position);
            if (!frame.is_turned()) continue;
            ray.direction = frame.to_parent(ray.direction);
            carried = frame.to_parent(carried);
        }
        return ray;
    }

private:
    static constexpr int kMostStalls = 16, kMostMisses = 1024;
    static constexpr float kStallDistance = 1e-7f;  // mm

    LUCERNA_HD const Frame& frame_at(std::uint32_t level) const {
        return geometry_.instances[path_.placements[level]].frame;
    }
    LUCERNA_HD std::uint32_t placement_at(std::uint32_t levels) const {
        return levels > 0 ? path_.placements[levels - 1] : kNone;
    }

    LUCERNA_HD Ahead judge(const Leg& leg) const {
        const bool stuck = stalls >= kMostStalls || misses >= kMostMisses;
        if (stuck || min(leg.nearest.t, leg.limit) > geometry_.cells[volume].diameter) return Ahead::astray;
        return leg.nearest.exists() && leg.nearest.t <= leg.limit ? Ahead::face : Ahead::nothing;
    }

    LUCERNA_HD void move(Leg& leg, float distance) {
        position = advance(position, distance, direction);
        leg.limit -= distance;
        leg.flown += distance;
        if (distance > kStallDistance * impatience()) stalls = 0;
    }

    const GeometryView& geometry_;
    PathRef path_;
};

}  // namespace lucerna
