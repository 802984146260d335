// The search for the nearest face that leads out of a volume: its own crossed outward, its daughters' inward.
#pragma once

#include "geometry/complex_solid_roots.hpp"
#include "geometry/contains.hpp"
#include "geometry/convex_clip.hpp"

namespace lucerna {

/// The nearest of the candidates offered, and whether it is certain to be the nearest.
struct Nearest {
    float t = kInfinity;
    float low = kInfinity;           ///< nothing is crossed before this
    std::uint32_t daughter = kNone;  ///< kNone for the volume's own solid
    std::uint32_t piece = kNone;
    std::uint32_t face = 0;
    bool real = false;            ///< the face is surely crossed, and surely bounds its solid there
    bool in_order = true;         ///< no other candidate, nor the ray's start or end, is within its error
    bool behind = false;          ///< the origin has already passed some candidate
    bool may_be_on_edge = false;  ///< though it is real, which only the precise search allows

    LUCERNA_HD bool exists() const { return piece != kNone; }
    LUCERNA_HD bool is_ambiguous() const { return exists() && !(real && in_order); }
    /// The same face, as one that may lie just behind.
    LUCERNA_HD Nearest passed() const { return {0, 0, daughter, piece, face, false, false, true}; }
    /// About as far as the crossing may be.
    LUCERNA_HD float high() const { return 2 * t - low; }

    /// Nothing beyond `reach` matters, and the offer brings it in.
    LUCERNA_HD void offer(const Candidate& candidate, std::uint32_t its_daughter, std::uint32_t its_piece,
                          float& reach) {
        in_order = candidate.high < min(low, reach) && candidate.low > 0;
        if (candidate.t < t || !exists()) {
            t = candidate.t;
            daughter = its_daughter;
            piece = its_piece;
            face = candidate.face;
            real = candidate.sure;
        }
        behind = behind || candidate.high <= 0;
        low = min(low, candidate.low);
        reach = min(reach, max(candidate.high, 0.0f));
    }
};

template <bool ComplexSolids, bool Precise>
class Search {
public:
    /// `settled` says that the volume was just confirmed for this very point and direction, so that nothing is
    /// crossed at zero distance.
    LUCERNA_HD Search(const GeometryView& geometry, float limit, bool settled)
        : geometry_(geometry), reach_(limit), settled_(settled) {}

    /// A `shortlist` that points anywhere has all the daughters whose boxes the ray meets, with the nearest last.
    LUCERNA_HD Nearest run(std::uint32_t volume, const WideVec& origin, Vec3 direction, Span<Pending> shortlist = {}) {
        const VolumeRecord mother = geometry_.volumes[volume];
        // The volume's own shell goes first and shortens the ray. Unless it is simple, the daughters' loop serves it.
        const bool simple = !Precise && mother.shell.is_simple();
        if (simple) {
            const std::uint32_t piece = mother.shell.root & ~kLeaf;
            try_simple_exit(geometry_.piece(piece), piece, origin.hi, direction);
            if (mother.daughters == kNone) return nearest_;
        }

        Pending daughter_stack[kMaxTreeDepth], piece_stack[kMaxTreeDepth];
        RayWalk placements(geometry_.nodes, mother.daughters, geometry_.in_tree(mother, origin.hi),
                           geometry_.in_tree(mother, direction), daughter_stack);
        if (shortlist.data != nullptr) placements.follow(shortlist);
        touch_ = touch_tolerance(max_abs(origin.hi));
        shell_ = mother.shell;
        origin_ = origin;
        direction_ = direction;
        for (bool in_hand = !simple;; in_hand = true) {
            if (in_hand) {
                RayWalk pieces(geometry_.nodes, shell_.root, origin_.hi, direction_, piece_stack);
                for (std::uint32_t piece = 0;
                     (piece = pieces.next<ComplexSolids>(reach_, origin_.hi, direction_)) != kNone;) {
                    try_piece(geometry_.piece(piece), piece);
                }
            }
            daughter_ = placements.next(reach_);
            if (daughter_ == kNone) return nearest_;
            const PlacementRecord& daughter = geometry_.placements[daughter_];
            shell_ = daughter.shell;
            take_into(daughter.frame, origin, direction);
        }
    }

    /// As run(), for a simple solid. Returns false if the ray meets a box at the root of the daughters' tree.
    LUCERNA_HD bool run_briefly(std::uint32_t volume, Vec3 origin, Vec3 direction) {
        const VolumeRecord mother = geometry_.volumes[volume];
        const std::uint32_t piece = mother.shell.root & ~kLeaf;
        try_simple_exit(geometry_.piece(piece), piece, origin, direction);
        if (mother.daughters == kNone) return true;
        const Vec2 entries = BoxRay(origin, direction).entries(fetched(geometry_.nodes[mother.daughters]), reach_);
        return min(entries.x, entries.y) == kInfinity;
    }

    // The parts of run() for simple solids, to be called one by one.

    LUCERNA_HD void try_simple_exit(const Piece& piece, std::uint32_t index, Vec3 origin, Vec3 direction) {
        const Candidate exit = leave_simple(geometry_, piece, origin, direction);
        if (exit.low <= reach_ && exit.exists()) nearest_.offer(exit, kNone, index, reach_);
    }

    LUCERNA_HD void try_simple_daughter(std::uint32_t daughter, const Frame& frame, const Piece& piece,
                                        std::uint32_t index, const WideVec& origin, Vec3 direction) {
        touch_ = touch_tolerance(max_abs(origin.hi));
        daughter_ = daughter;
        take_into(frame, origin, direction);
        try_piece(piece, index);
    }

    LUCERNA_HD const Nearest& nearest() const { return nearest_; }
    LUCERNA_HD float reach() const { return reach_; }

private:
    LUCERNA_HD void take_into(const Frame& frame, const WideVec& origin, Vec3 direction) {
        origin_ = Precise ? frame.point_to_child(origin) : WideVec{frame.rough_point_to_child(origin), {}};
        direction_ = frame.to_child(direction);
        is_aligned_ = frame.keeps_axes();
    }

    LUCERNA_HD PieceRay<Precise> ray_in(const Piece& piece) const {
        PieceRay<Precise> ray{origin_, direction_, max_abs(origin_.hi), max(touch_, touch_tolerance(piece.size)),
                              is_aligned_ && piece.frame == kNone};
        if (piece.frame != kNone) {
            const Frame& frame = geometry_.frames[piece.frame];
            ray.origin = Precise ? frame.point_to_child(origin_) : WideVec{frame.rough_point_to_child(origin_), {}};
            ray.direction = frame.to_child(direction_);
            ray.rough = max(ray.rough * piece.stretch, max_abs(ray.origin.hi));
        }
        ray.rough = kFloatError * (ray.rough + piece.size) + ray.touch;
        return ray;
    }

    LUCERNA_HD void try_piece(const Piece& piece, std::uint32_t index) {
        const PieceRay<Precise> ray = ray_in(piece);
        const bool into_solid = daughter_ != kNone, entering = into_solid != piece.has(Piece::negative);
        const bool decides = piece.has(into_solid ? Piece::decides_entry : Piece::decides_exit);
        const bool is_wall = ComplexSolids && piece.has(Piece::wall);
        const bool is_facet = is_wall && piece.wall_face == kFirstPlaneFace, is_ring = is_wall && !is_facet;
        if (is_ring && piece.wall_face != kCurvedFace && !crosses_ring(piece, ray, {}, entering)) return;
        // A root just behind the origin is a crossing if rounding has already carried the photon over the surface.
        float after = !Precise ? -kInfinity : settled_ ? -1e-30f : -4 * ray.rough;

        for (;;) {
            Candidate found;
            const bool convex = !ComplexSolids || piece.is_convex(),
                       within = convex && decides && !entering && !into_solid && !is_wall;
            if (convex) {
                found = is_facet ? cross_facet(geometry_, piece, 0, piece.plane_count, ray, entering)
                                 : cross_convex(geometry_, piece, ray, entering, within);
                if (!within && !lies_ahead<Precise>(found, after)) return;
            } else if constexpr (ComplexSolids) {
                found = cross_complex(geometry_, geometry_.pieces[index], ray, entering, after, reach_);
            }
            if (!found.exists() || found.low > reach_) return;
            if (is_ring && !lies_on_ring(piece, ray, entering, found)) return;
            after = found.t;
            if (found.t <= 0 && !within) found.sure = false;
            found.t = max(found.t, 0.0f);
            const std::uint32_t joint = found.sure && !entering ? piece.joint_beyond(found.face) : 0;
            if (decides || bounds_solid(index, joint, found, into_solid))
                return nearest_.offer(found, daughter_, index, reach_);
            if (convex) return;
        }
    }

    /// Whether the ray has the right sense at a point of a ring.
    LUCERNA_HD bool crosses_ring(const Piece& piece, const PieceRay<Precise>& ray, Vec3 p, bool entering) const {
        const float slope = dot(ring_surface(piece, p).gradient, ray.direction);
        return entering ? slope < 0 : slope > 0;
    }

    /// Whether a crossing of a round wall's piece may be one of the wall itself. Clears `sure` if it only may be.
    LUCERNA_HD bool lies_on_ring(const Piece& piece, const PieceRay<Precise>& ray, bool entering,
                                 Candidate& found) const {
        const std::uint32_t face = piece.wall_face;
        // A ray that lies in a cone may seem to pass the end of its piece, where it truly passes the wall.
        if (found.sure && found.face != face && face != kCurvedFace) return false;
        const Vec3 p = ray.origin.hi + found.t * ray.direction;
        const float margin = 2 * ray.rough + kFloatError * std::fabs(found.t) + (found.high - found.low);
        if (found.face != face) {
            if (std::fabs(ring_surface(piece, p).value) > margin) return false;
            if (!found.sure && crosses_ring(piece, ray, p, entering)) found.face = face;
            found.sure = false;
        }
        if (piece.hole == 0) return true;
        const float beyond_hole = std::sqrt(p.x * p.x + p.y * p.y) - piece.hole;
        found.sure = found.sure && beyond_hole > margin;
        return beyond_hole >= -margin;
    }

    /// Whether the solid may be entered (or left) where this piece is crossed. Clears `sure` if it only may be.
    LUCERNA_HD bool bounds_solid(std::uint32_t piece, std::uint32_t joint, Candidate& found, bool into_solid) const {
        const float margin = kFloatError * (max_abs(origin_.hi) + found.t) + (found.high - found.low);
        const Verdict beyond = classify_in_solid<ComplexSolids>(geometry_, shell_, origin_.hi + found.t * direction_,
                                                                margin, into_solid, piece, joint);
        found.sure = found.sure && beyond.sure;
        return beyond.inside == into_solid;
    }

    const GeometryView& geometry_;
    Nearest nearest_;
    float reach_;
    bool settled_;
    float touch_ = 0;
    // The solid in hand, and the ray in its coordinates.
    std::uint32_t daughter_ = kNone;
    Shell shell_{};
    WideVec origin_{};
    Vec3 direction_{};
    bool is_aligned_ = true;
};

/// A precise search, and how far its origin was moved along the ray for it.
struct CloserLook {
    Nearest nearest;
    float moved;
};

/// Moves up to just short of an ambiguous crossing, and searches again from there, until the distance left is so short
/// that its relative error is below the touch tolerance. With no such crossing, the search is a settled one.
template <bool ComplexSolids>
LUCERNA_HD_COLD CloserLook look_closer(const GeometryView& geometry, std::uint32_t volume, WideVec origin,
                                       Vec3 direction, float limit, Nearest ambiguous) {
    constexpr float kCloseEnough = 1e-3f;  // mm
    CloserLook look{ambiguous, ambiguous.exists() ? max(ambiguous.low, 0.0f) : 0};
    float furthest = ambiguous.high();
    LUCERNA_ROLLED
    for (int round = 0;; ++round) {
        const Nearest found = Search<ComplexSolids, true>(geometry, limit - look.moved, !look.nearest.exists())
                                  .run(volume, advance(origin, look.moved, direction), direction);
        // If the crossing has vanished, a grazing ray may have drifted through another face on the way here.
        if (look.nearest.exists() && found.low > furthest - look.moved) return {look.nearest.passed(), look.moved};
        furthest = look.moved + found.high();
        look.nearest = found;
        // Rounding the sum down keeps the new origin short of the crossing.
        const float further = (look.moved + look.nearest.low) * (1 - 0x1p-22f);
        if (round == 2 || !look.nearest.is_ambiguous() || further < look.moved + kCloseEnough) return look;
        look.moved = further;
    }
}

}  // namespace lucerna
