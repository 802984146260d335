// Carries a point through the volume tree. It always knows its volume, and is pushed only at a doubtful crossing.
#pragma once

#include "geometry/path.hpp"
#include "geometry/search.hpp"

namespace lucerna {

enum class Arrival {
    inside,    ///< the whole distance was flown
    boundary,  ///< stopped on a boundary, still on this side of it
    astray,    ///< the volume has no way out, or the point is stuck: call recover()
};

/// The far side of a boundary: the first `kept` placements of the path, then `entered` new ones.
struct Beyond {
    WideVec position;
    std::uint32_t volume;  ///< kNone outside the world
    std::uint32_t kept, entered;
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

/// With its Path, all that a Navigator knows.
struct alignas(16) Whereabouts {
    // In the current volume's coordinates.
    WideVec position{};
    Vec3 direction{};
    std::uint32_t volume = kNone;  ///< kNone outside the world
    std::uint32_t depth = 0;
    int stalls = 0;  ///< steps in a row that went nowhere
};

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
        stalls = 0;
        volume = geometry_.world;
        cross(relocate(make_probe(world_position, world_direction), 0, volume, kNone, true), carried);
    }

    /// Takes up a location found earlier, whose placements are already in the path.
    LUCERNA_HD void resume(const WideVec& local_position, Vec3 local_direction, std::uint32_t its_depth) {
        position = local_position;
        direction = local_direction;
        depth = its_depth;
        volume = volume_at(depth);
        stalls = 0;
    }

    /// Locates afresh after Arrival::astray.
    LUCERNA_HD void recover(Vec3& carried) {
        carried = outer_vector(carried);
        locate(outer_position(), outer_vector(direction), carried);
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
    LUCERNA_HD Ahead search(Leg& leg) const {
        leg.nearest = Search<Rare, false>(geometry_, leg.limit, false).run(volume, position, direction);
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
        stalls = 0;
        return leg.flown;
    }

    /// After Ahead::face. Returns false, with the rest of the leg in doubt, at a seam within a solid or a near miss.
    LUCERNA_HD bool reach_face(Leg& leg, Step& step) {
        const int stalled = ++stalls;
        move(leg, leg.nearest.t);
        step.arrival = Arrival::boundary;
        step.distance = leg.flown;
        const bool crossed = arrive(leg.nearest, step);
        if (!crossed && leg.nearest.t < kShortHop) stalls = stalled;
        leg.flown = step.distance;
        leg.nearest.piece = kNone;
        return crossed;
    }

    /// Passes through the boundary that fly() stopped on. A reflected ray just takes its new direction and flies on.
    LUCERNA_HD void cross(const Beyond& beyond, Vec3& carried) {
        LUCERNA_ROLLED
        while (depth > beyond.kept) {
            const Frame& frame = frame_at(--depth);
            if (frame.turned == 0) continue;
            direction = frame.to_parent(direction);
            carried = frame.to_parent(carried);
        }
        LUCERNA_ROLLED
        for (std::uint32_t i = 0; i < beyond.entered; ++i) {
            path_.placements[depth] = path_.entered[i];
            const Frame& frame = frame_at(depth++);
            if (frame.turned == 0) continue;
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
            if (frame_at(level).turned != 0) vector = frame_at(level).to_parent(vector);
        }
        return vector;
    }

    LUCERNA_HD WideVec outer_position(std::uint32_t levels = 0) const {
        WideVec point = position;
        LUCERNA_ROLLED
        for (std::uint32_t level = depth; level-- > levels;) point = frame_at(level).point_to_parent(point);
        return point;
    }

private:
    static constexpr int kMostStalls = 16;
    static constexpr float kStallDistance = 1e-7f;  // mm
    static constexpr float kShortHop = 1e-3f;       // mm; it too is a stall, if it crosses nothing

    /// Grows with each stall, to get clear of a place where surfaces stay close together.
    LUCERNA_HD float impatience() const { return float(1 << stalls); }

    LUCERNA_HD const Frame& frame_at(std::uint32_t level) const {
        return geometry_.instances[path_.placements[level]].frame;
    }
    LUCERNA_HD std::uint32_t placement_at(std::uint32_t levels) const {
        return levels > 0 ? path_.placements[levels - 1] : kNone;
    }
    LUCERNA_HD std::uint32_t volume_at(std::uint32_t levels) const {
        return levels > 0 ? geometry_.instances[path_.placements[levels - 1]].volume : geometry_.world;
    }

    LUCERNA_HD Ahead judge(const Leg& leg) const {
        if (stalls >= kMostStalls || min(leg.nearest.t, leg.limit) > geometry_.cells[volume].diameter)
            return Ahead::astray;
        return leg.nearest.exists() && leg.nearest.t <= leg.limit ? Ahead::face : Ahead::nothing;
    }

    LUCERNA_HD void move(Leg& leg, float distance) {
        position = advance(position, distance, direction);
        leg.limit -= distance;
        leg.flown += distance;
        if (distance > kStallDistance * impatience()) stalls = 0;
    }

    /// Puts `probe`, in the solid's coordinates, on the face by Newton's method, and returns the normal facing the
    /// ray. It moves along the ray unless that grazes, and `moved` sums the corrections.
    /// `blur` becomes the distance over which the surface's function changes by 1.
    LUCERNA_HD Vec3 land(const Nearest& nearest, Probe& probe, Vec3 along, Vec3& moved, float& blur) const {
        const Piece& piece = geometry_.pieces[nearest.piece];
        const float most = 4 * kFloatError * (nearest.t + max_abs(probe.point.hi) + piece.size);
        LUCERNA_ROLLED
        for (int round = 0;; ++round) {
            WideVec local = probe.point;
            if (piece.frame != kNone) local = geometry_.frames[piece.frame].point_to_child(local);
            SurfaceValue surface = face_surface<Rare>(geometry_, piece, nearest.face, local);
            if (piece.frame != kNone) surface.gradient = geometry_.frames[piece.frame].to_parent(surface.gradient);

            const float steepness2 = dot(surface.gradient, surface.gradient);
            blur = inverse_sqrt(max(steepness2, 1e-30f));
            if (steepness2 < 1e-30f) return -along;  // the apex of a cone
            const float height = surface.value * blur;
            const Vec3 normal = blur * surface.gradient;
            const float slope = dot(normal, along);
            const bool grazing = std::fabs(slope) < 0x1p-6f;
            const float length = grazing ? -height : -height / slope;
            const bool moves =
                nearest.t > 0 && std::fabs(surface.value) < most * piece.stretch && std::fabs(height) < 64 * most;
            if (moves) {
                const Vec3 correction = length * (grazing ? normal : along);
                probe.point = probe.point + WideVec{correction, {}};
                moved = moved + correction;
            }
            if (!moves || std::fabs(length) < piece.settle || round == 3) {
                return (nearest.instance != kNone) != piece.has(Piece::negative) ? normal : -normal;
            }
        }
    }

    /// The step from a doubtful crossing to a point that is on no surface. It goes along the ray, and sideways only
    /// through a face that the ray is sinking into: a step against the ray's drift would be undone for ever.
    LUCERNA_HD Vec3 clearance(const Nearest& nearest, const Probe& probe, Vec3 normal, float blur) const {
        // Near the apex of a cone the function goes as the square of the distance.
        const float apex = std::sqrt(probe.tolerance * geometry_.pieces[nearest.piece].size) / 2;
        const float unit = max(probe.tolerance, min(probe.tolerance * blur, apex)), slope = dot(normal, probe.lean);
        const float through = !nearest.behind && slope < kFloatError && slope > -0x1p-4f ? 1.0f : 0.0f;
        const Vec3 sideways = float(4 << stalls / 2) * ((stalls > 2 ? 0x1p18f : 0) * tie_break() - through * normal);
        return impatience() * max(64 * probe.tolerance, 4 * unit) * probe.lean + unit * sideways;
    }

    /// Lands on the face and finds what lies beyond it. Returns false if that is the same volume.
    LUCERNA_HD bool arrive(const Nearest& nearest, Step& step) {
        const bool inward = nearest.instance != kNone;
        const Instance* daughter = inward ? &geometry_.instances[nearest.instance] : nullptr;
        Probe probe{position, direction, touch_tolerance(max_abs(position.hi))};
        if (inward) probe = probe.in_child(daughter->frame);

        Vec3 moved{};
        float blur = 1;
        step.normal = land(nearest, probe, probe.lean, moved, blur);
        if (!inward) position = probe.point;
        const bool real = nearest.real && stalls == 0 && dot(step.normal, probe.lean) < -0x1p-16f;
        // At an edge, a seam or a tangent the probe goes just clear of every surface, where roots and point tests
        // agree.
        Vec3 clear{};
        if (!real) {
            clear = clearance(nearest, probe, step.normal, blur);
            probe.point = probe.point + WideVec{clear, {}};
            step.distance += dot(clear, probe.lean);
        }
        // However the ray grazes, the probe leans through this face and through all that touch it. A face that is
        // behind counts only if the probe is plainly beyond it.
        probe.lean = probe.lean + (nearest.behind ? 0x1p-16f : -0x1p-16f) * step.normal + tie_break();
        if (inward) {
            moved = daughter->frame.to_parent(moved);
            step.normal = daughter->frame.to_parent(step.normal);
            position = position + WideVec{moved, {}};
        }
        step.distance += dot(moved, direction);

        const bool enters = inward && (real || solid_contains<Rare>(geometry_, daughter->shell, probe));
        if (inward && !enters) {
            probe = {position + WideVec{daughter->frame.to_parent(clear), {}}, daughter->frame.to_parent(probe.lean),
                     probe.tolerance};
        }
        step.beyond = relocate(probe, depth, enters ? daughter->volume : volume, enters ? nearest.instance : kNone,
                               !enters, !inward && real);
        if (step.beyond.kept != depth || step.beyond.entered > 0 || step.beyond.volume == kNone) return true;
        position = step.beyond.position;
        return false;
    }

    /// `rough` is the probe's point in the solid's coordinates, which `frame` leads to if there is one.
    LUCERNA_HD bool holds(Shell shell, const Frame* frame, const Probe& probe) const {
        const Vec3 rough = frame != nullptr ? frame->rough_point_to_child(probe.point) : probe.point.hi;
        const float margin = kFloatError * max_abs(rough) + probe.tolerance;
        const Verdict verdict = classify_in_solid<Rare>(geometry_, shell, rough, margin, true);
        if (verdict.sure) return verdict.inside;
        return solid_contains<Rare>(geometry_, shell, frame != nullptr ? probe.in_child(*frame) : probe);
    }

    /// As Geant4 does: up until a volume holds the probe, then down through daughters that hold it. So volumes that
    /// touch meet in one boundary. The probe is in `start`, which is `levels` down the path or, if `first` is a
    /// placement, one further. `climb` says it may be outside that volume, and `left` that it is.
    LUCERNA_HD Beyond relocate(Probe probe, std::uint32_t levels, std::uint32_t start, std::uint32_t first, bool climb,
                               bool left = false) {
        Beyond beyond{{}, start, levels, 0};
        if (first != kNone) path_.entered[beyond.entered++] = first;
        std::uint32_t blocked = kNone;
        while (climb && (left || !holds(geometry_.cells[beyond.volume].shell, nullptr, probe))) {
            if (beyond.kept == 0) return {probe.point, kNone, 0, 0};
            blocked = path_.placements[--beyond.kept];
            const Frame& frame = geometry_.instances[blocked].frame;
            probe.point = frame.point_to_parent(probe.point);
            probe.lean = frame.to_parent(probe.lean);
            probe.tolerance = max(probe.tolerance, touch_tolerance(max_abs(probe.point.hi)));
            beyond.volume = volume_at(beyond.kept);
            left = false;
        }
        for (;; blocked = kNone) {
            const std::uint32_t daughter = daughter_holding(beyond.volume, probe, blocked);
            if (daughter == kNone) break;
            path_.entered[beyond.entered++] = daughter;
            probe = probe.in_child(geometry_.instances[daughter].frame);
            beyond.volume = geometry_.instances[daughter].volume;
        }
        beyond.position = probe.point;
        return beyond;
    }

    /// Where daughters overlap, the last one placed wins, as in Geant4.
    LUCERNA_HD std::uint32_t daughter_holding(std::uint32_t mother, const Probe& probe, std::uint32_t blocked) const {
        std::uint32_t stack[kMaxTreeDepth];
        PointWalk walk(geometry_.nodes, geometry_.cells[mother].daughters, probe.point.hi, stack);
        std::uint32_t found = kNone;
        for (std::uint32_t index = 0; (index = walk.next()) != kNone;) {
            if (index == blocked || (found != kNone && index < found)) continue;
            const Instance& instance = geometry_.instances[index];
            if (holds(instance.shell, &instance.frame, probe)) found = index;
        }
        return found;
    }

    const GeometryView& geometry_;
    PathRef path_;
};

}  // namespace lucerna
