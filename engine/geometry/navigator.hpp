// Carries a point through the volume tree. It always knows its volume, and is pushed only at an ambiguous crossing.
#pragma once

#include "geometry/crossing.hpp"

namespace lucerna {

enum class Arrival {
    inside,     ///< the whole distance was flown
    boundary,   ///< stopped on a boundary, still on this side of it
    lost,       ///< the volume has no way out, or the point is stuck: call recover()
    relocated,  ///< it was lost, and has been located afresh
};

/// The navigator may lose a point, as in an overlap, and then locates it afresh. If it is lost again before it has
/// made a step, it is given up.
struct LossGuard {
    bool just_relocated = false;

    /// Asked once for each loss.
    LUCERNA_HD bool allows_relocation() {
        const bool allowed = !just_relocated;
        just_relocated = true;
        return allowed;
    }
    LUCERNA_HD void note_step() { just_relocated = false; }
};

struct Step {
    Arrival arrival;
    float distance;
    Vec3 normal;  ///< at a boundary: unit, and facing the arriving ray
    Beyond beyond;
};

/// A straight flight under way.
struct alignas(16) StepSegment {
    float limit;      ///< what is left of its length
    float flown = 0;  ///< so far
    Nearest nearest;
};

/// What a StepSegment comes to next.
enum class Ahead { nothing, face, ambiguous, lost };

/// A step shorter than this is a stall, if it crosses nothing.
inline constexpr float kShortHop = 1e-3f;  // mm

/// `ComplexSolids` adds tori, twisted solids, hyperboloids, meshes and walls; without it they cost nothing.
template <bool ComplexSolids>
class Navigator : public NavigationState {
public:
    LUCERNA_HD Navigator(const GeometryView& geometry, PathRef path, const NavigationState& state = {})
        : NavigationState(state), geometry_(geometry), path_(path) {}

    /// Starts from a point and direction in world coordinates. `carried` is any other vector that travels along. A
    /// ball that holds the point spares part of the search, and changes nothing else.
    LUCERNA_HD void locate(const WideVec& world_position, Vec3 world_direction, Vec3& carried,
                           const LocatedBall* near = nullptr) {
        direction = world_direction;
        depth = 0;
        stalls = misses = 0;
        Probe probe = make_probe(world_position, world_direction);
        Relocation<ComplexSolids> relocation(geometry_, path_, geometry_.world, 0);
        if (near != nullptr && near->holds(world_position)) {
            relocation.follow(*near, probe);
        } else {
            relocation.climb(probe, FaceRecord::kUnknown);
        }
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

    /// Locates afresh after Arrival::lost.
    LUCERNA_HD void recover(Vec3& carried) {
        const NavigationState ray = outer_ray(0, carried);
        locate(ray.position, ray.direction, carried);
    }

    /// Flies along `direction` to the next boundary, or for `limit` mm if that comes first.
    LUCERNA_HD Step fly(float limit) {
        StepSegment segment{limit};
        Step step{};
        for (Ahead ahead = search(segment);; ahead = Ahead::ambiguous) {
            if (ahead == Ahead::ambiguous) ahead = resolve_ambiguity(segment);
            if (ahead == Ahead::lost) return {Arrival::lost, segment.flown};
            if (ahead == Ahead::nothing) return {Arrival::inside, advance_to_limit(segment)};
            if (reach_face(segment, step)) return step;
        }
    }

    /// Flies to the next boundary. If the point is lost on the way, it is located afresh and the step ends there, as
    /// Arrival::relocated; Arrival::lost then means that it is given up.
    LUCERNA_HD Step fly_to_boundary(LossGuard& guard, Vec3& carried) {
        Step step = fly(kInfinity);
        if (step.arrival == Arrival::boundary) {
            guard.note_step();
        } else if (guard.allows_relocation()) {
            recover(carried);
            step.arrival = Arrival::relocated;
        } else {
            step.arrival = Arrival::lost;
        }
        return step;
    }

    // The stages of fly(), between which a GPU regroups its photons.

    /// The quick search, in float. It never decides that the point is lost: it reports that as ambiguous.
    LUCERNA_HD Ahead search(StepSegment& segment, Span<Pending> shortlist = {}) const {
        segment.nearest =
            Search<ComplexSolids, false>(geometry_, segment.limit, false).run(volume, position, direction, shortlist);
        return judge_quick_search(segment);
    }

    /// The same in a volume that `is_sparse`. Returns false unless it is plain that no daughter is in the way.
    LUCERNA_HD bool search_briefly(StepSegment& segment, Ahead& ahead) const {
        Search<ComplexSolids, false> search(geometry_, segment.limit, false);
        if (!search.run_briefly(volume, position.hi, direction)) return false;
        segment.nearest = search.nearest();
        ahead = judge_quick_search(segment);
        return true;
    }

    /// The precise search, in float pairs, for a result that the quick one found ambiguous.
    LUCERNA_HD Ahead resolve_ambiguity(StepSegment& segment) {
        const CloserLook look =
            look_closer<ComplexSolids>(geometry_, volume, position, direction, segment.limit, segment.nearest);
        segment.nearest = look.nearest;
        segment.nearest.may_be_on_edge = true;
        move(segment, look.moved);
        return judge(segment);
    }

    /// After Ahead::nothing. Returns the whole distance flown.
    LUCERNA_HD float advance_to_limit(StepSegment& segment) {
        move(segment, segment.limit);
        stalls = misses = 0;
        return segment.flown;
    }

    /// After Ahead::face. Returns false, at a seam within a solid or a near miss; the rest of the segment is then
    /// ambiguous.
    LUCERNA_HD bool reach_face(StepSegment& segment, Step& step) {
        const std::int16_t stalled = ++stalls;
        move(segment, segment.nearest.t);
        Passage passage{};
        const bool sure = segment.nearest.real && !segment.nearest.behind && stalls == 0 &&
                          pass_surely<ComplexSolids>(geometry_, path_, *this, segment.nearest, passage);
        if (LUCERNA_SELDOM(!sure)) {
            const UnsureArrival arrival = reach_unsure_face(geometry_, path_, *this, segment, stalled);
            static_cast<NavigationState&>(*this) = arrival.where;
            segment = arrival.segment;
            step = arrival.step;
            return misses == 0;
        }
        step = arrive(segment, passage);
        misses = 0;
        return true;
    }

    /// Passes through the boundary that fly() stopped on. A reflected ray just takes its new direction and flies on.
    LUCERNA_HD void cross(const Beyond& beyond, Vec3& carried) {
        LUCERNA_ROLLED
        while (depth > beyond.kept) {
            const Frame& frame = frame_at(--depth);
            if (!frame.is_rotated()) continue;
            direction = frame.to_parent(direction);
            carried = frame.to_parent(carried);
        }
        LUCERNA_ROLLED
        for (std::uint32_t i = 0; i < beyond.entered; ++i) {
            path_.placements[depth] = path_.entered[i];
            const Frame& frame = frame_at(depth++);
            if (!frame.is_rotated()) continue;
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
            if (frame_at(level).is_rotated()) vector = frame_at(level).to_parent(vector);
        }
        return vector;
    }

    LUCERNA_HD WideVec outer_position(std::uint32_t levels = 0) const {
        Vec3 unused{};
        return outer_ray(levels, unused).position;
    }

    /// The position and the direction together, with any other vector.
    LUCERNA_HD NavigationState outer_ray(std::uint32_t levels, Vec3& carried) const {
        NavigationState ray{position, direction};
        LUCERNA_ROLLED
        for (std::uint32_t level = depth; level-- > levels;) {
            const Frame& frame = frame_at(level);
            ray.position = frame.point_to_parent(ray.position);
            if (!frame.is_rotated()) continue;
            ray.direction = frame.to_parent(ray.direction);
            carried = frame.to_parent(carried);
        }
        return ray;
    }

private:
    static constexpr int kMaxStalls = 16, kMaxMisses = 1024;
    static constexpr float kStallDistance = 1e-7f;  // mm

    struct UnsureArrival {
        NavigationState where;
        StepSegment segment;
        Step step;
    };

    /// It returns all that its caller needs, of which a GPU would otherwise keep much in memory on the sure way too.
    LUCERNA_HD_COLD static UnsureArrival reach_unsure_face(const GeometryView& geometry, PathRef path,
                                                           NavigationState where, StepSegment segment,
                                                           std::int16_t stalled) {
        Navigator navigator(geometry, path, where);
        const Step step =
            navigator.arrive(segment, pass_ambiguous<ComplexSolids>(geometry, path, where, segment.nearest));
        where = navigator;
        if (step.beyond.kept != where.depth || step.beyond.entered > 0 || step.beyond.volume == kNone) {
            where.misses = 0;
        } else {
            ++where.misses;
            where.position = step.beyond.position;
            if (segment.nearest.t < kShortHop) where.stalls = stalled;
            segment.nearest.piece = kNone;
        }
        return {where, segment, step};
    }

    LUCERNA_HD Step arrive(StepSegment& segment, const Passage& passage) {
        segment.flown += passage.extra;
        position = passage.position;
        return {Arrival::boundary, segment.flown, passage.normal, passage.beyond};
    }

    LUCERNA_HD const Frame& frame_at(std::uint32_t level) const {
        return geometry_.placements[path_.placements[level]].frame;
    }
    LUCERNA_HD std::uint32_t placement_at(std::uint32_t levels) const {
        return levels > 0 ? path_.placements[levels - 1] : kNone;
    }

    LUCERNA_HD Ahead judge(const StepSegment& segment) const {
        const bool stuck = stalls >= kMaxStalls || misses >= kMaxMisses;
        if (stuck || min(segment.nearest.t, segment.limit) > geometry_.volumes[volume].diameter) return Ahead::lost;
        return segment.nearest.exists() && segment.nearest.t <= segment.limit ? Ahead::face : Ahead::nothing;
    }

    LUCERNA_HD Ahead judge_quick_search(const StepSegment& segment) const {
        const Ahead ahead = judge(segment);
        return segment.nearest.is_ambiguous() || ahead == Ahead::lost ? Ahead::ambiguous : ahead;
    }

    LUCERNA_HD void move(StepSegment& segment, float distance) {
        position = advance(position, distance, direction);
        segment.limit -= distance;
        segment.flown += distance;
        if (distance > kStallDistance * impatience()) stalls = 0;
    }

    const GeometryView& geometry_;
    PathRef path_;
};

}  // namespace lucerna
