// Proves where one face of a solid lies against another solid, even if the two touch.
#pragma once

#include "geometry/enclosure.hpp"

namespace lucerna {

/// The part of a convex piece's face that bounds its solid.
class FacePatch {
public:
    /// Which of the two layers that adjoin the face is meant.
    enum class Layer { within, beyond };

    /// Surfaces further apart than `gap` never count as touching. Each look at a piece is taken from `effort`.
    FacePatch(const GeometryView& geometry, Shell solid, std::uint32_t piece, std::uint32_t face, double gap,
              std::int64_t& effort);

    /// Along the axes that `from_solid` leads to.
    Bounds bounds(const Affine& from_solid) const;

    /// `from_solid` leads from the coordinates of the face's solid to those of the other.
    Side side_of(Layer layer, Shell other, const Affine& from_solid) const;

    /// The face of this piece that holds the whole patch; or kNone.
    std::uint32_t face_holding(std::uint32_t other_piece, const Affine& from_solid) const;

private:
    class Proof;

    const GeometryView& geometry_;
    Shell solid_;
    std::uint32_t piece_, face_;
    double gap_;
    std::int64_t& effort_;
    Affine to_solid_;  ///< from the piece's coordinates
    Bounds box_;       ///< in those
};

/// Whether a convex piece has a face of this number.
bool has_face(const Piece& piece, std::uint32_t face);

/// One more than the highest number that a face of this convex piece can have.
inline std::uint32_t face_numbers(const Piece& piece) { return kFirstPlaneFace + piece.plane_count; }

}  // namespace lucerna
