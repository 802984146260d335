// Lands on the face that a search has found, and finds what lies beyond it.
#pragma once

#include "geometry/landing.hpp"
#include "geometry/relocation.hpp"

namespace lucerna {

/// With its Path, all that a Navigator knows.
struct alignas(16) NavigationState {
    // In the current volume's coordinates.
    WideVec position{};
    Vec3 direction{};
    std::uint32_t volume = kNone;  ///< kNone outside the world
    std::uint32_t depth = 0;
    std::int16_t stalls = 0;  ///< steps in a row that went nowhere
    std::int16_t misses = 0;  ///< faces in a row that were reached, and led nowhere

    /// Grows with each stall, to get clear of a place where surfaces stay close together.
    LUCERNA_HD float impatience() const { return float(1 << stalls); }
    LUCERNA_HD Probe probe() const { return {position, direction, touch_tolerance(max_abs(position.hi))}; }
};

/// In the coordinates of the volume on this side.
struct Passage {
    WideVec position;
    Vec3 normal;  ///< unit, and facing the ray
    float extra;  ///< how far landing has moved the point along the ray
    Beyond beyond;
};

/// A ray that meets a face at a smaller cosine than this grazes it. A probe leans as much through the face that it is
/// on, and so through all that touch that face.
inline constexpr float kLean = 0x1p-16f;

/// As a FaceRecord names it. What a record says of a face does not hold on its edges, where a ray arrives that lies in
/// the next face. Rounding soon takes a ray out of any face that is not parallel to an axis.
template <bool ComplexSolids>
LUCERNA_HD std::uint32_t face_in_solid(const Piece& piece, const Nearest& nearest, Vec3 direction) {
    const bool is_numbered = !ComplexSolids || (piece.is_convex() && !piece.has(Piece::wall));
    const bool may_lie_in_face =
        min(std::fabs(direction.x), min(std::fabs(direction.y), std::fabs(direction.z))) < kLean;
    return is_numbered && !nearest.may_be_on_edge && !may_lie_in_face ? piece.first_face + nearest.face
                                                                      : FaceRecord::kSomeFace;
}

/// For a face that is surely crossed, well away from the last one. Returns false if the ray only grazes it.
template <bool ComplexSolids>
LUCERNA_HD bool pass_surely(const GeometryView& geometry, PathRef path, const NavigationState& at,
                            const Nearest& nearest, Passage& passage) {
    const bool inward = nearest.daughter != kNone;
    Probe probe = at.probe();
    if (inward) probe = probe.in_child(geometry.placements[nearest.daughter].frame);
    Landing landing = land_surely<ComplexSolids>(geometry, nearest, probe);
    if (dot(landing.normal, probe.lean) >= -kLean) return false;
    passage.extra = dot(landing.moved, probe.lean);
    const std::uint32_t face = face_in_solid<ComplexSolids>(geometry.piece(nearest.piece), nearest, probe.lean);
    probe.lean = probe.lean - kLean * landing.normal + tie_break();

    Relocation<ComplexSolids> relocation(geometry, path, at.volume, at.depth);
    if (inward) {
        const Frame& frame = geometry.placements[nearest.daughter].frame;
        passage.position = nudged(at.position, frame.to_parent(landing.moved));
        passage.normal = frame.to_parent(landing.normal);
        relocation.enter(nearest.daughter, face);
    } else {
        passage.position = probe.point;
        passage.normal = landing.normal;
        relocation.climb(probe, face);
    }
    passage.beyond = relocation.descend(probe);
    return true;
}

/// The step from an ambiguous crossing to a point that is on no surface. It goes along the ray, and sideways only
/// through a face that the ray is sinking into: a step against the ray's drift would be undone for ever.
LUCERNA_HD Vec3 clearance(const NavigationState& at, const Nearest& nearest, float piece_size, const Probe& probe,
                          const Landing& landing) {
    // Near the apex of a cone the function goes as the square of the distance.
    const float apex = std::sqrt(probe.tolerance * piece_size) / 2;
    const float unit = max(probe.tolerance, min(probe.tolerance * landing.blur, apex));
    const float slope = dot(landing.normal, probe.lean);
    const float through = !nearest.behind && slope < kFloatError && slope > -0x1p-4f ? 1.0f : 0.0f;
    const Vec3 sideways = (at.stalls > 2 ? 0x1p18f : 0) * tie_break() - through * landing.normal;
    // A step along the ray leaves its line as it was, so only that one is as long as an apex needs.
    const auto units = float(4 << at.stalls / 2);
    return max(64 * at.impatience() * probe.tolerance, units * unit) * probe.lean +
           units * min(unit, 1024 * probe.tolerance) * sideways;
}

/// At an edge, a seam or a tangent, the probe goes just clear of every surface, where roots and point tests agree. What
/// lies beyond may be the same volume.
template <bool ComplexSolids>
LUCERNA_HD Passage pass_ambiguous(const GeometryView& geometry, PathRef path, NavigationState at, Nearest nearest) {
    const PlacementRecord* daughter = nearest.daughter != kNone ? &geometry.placements[nearest.daughter] : nullptr;
    Probe probe = at.probe();
    if (daughter != nullptr) probe = probe.in_child(daughter->frame);
    const Landing landing = land<ComplexSolids>(geometry, nearest, probe);
    const Vec3 clear = clearance(at, nearest, geometry.pieces[nearest.piece].size, probe, landing);
    Passage passage{probe.point, landing.normal, dot(landing.moved + clear, probe.lean)};
    probe.point = probe.point + WideVec{clear, {}};
    // A face that is behind counts only if the probe is plainly beyond it.
    probe.lean = probe.lean + (nearest.behind ? kLean : -kLean) * landing.normal + tie_break();

    const bool enters = daughter != nullptr && solid_contains<ComplexSolids>(geometry, daughter->shell, probe);
    if (daughter != nullptr) {
        const Frame& frame = daughter->frame;
        passage.position = at.position + WideVec{frame.to_parent(landing.moved), {}};
        passage.normal = frame.to_parent(landing.normal);
        if (!enters) {
            probe = {passage.position + WideVec{frame.to_parent(clear), {}}, frame.to_parent(probe.lean),
                     probe.tolerance};
        }
    }
    Relocation<ComplexSolids> relocation(geometry, path, at.volume, at.depth);
    if (enters) {
        relocation.enter(nearest.daughter, FaceRecord::kWithin);
    } else {
        relocation.climb(probe, FaceRecord::kUnknown);
    }
    passage.beyond = relocation.descend(probe);
    return passage;
}

}  // namespace lucerna
