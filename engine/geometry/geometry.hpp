#pragma once

#include <vector>

#include "core/arena.hpp"
#include "gdml/detector.hpp"
#include "geometry/model.hpp"

namespace lucerna {

/// The squares of coordinates must stay well within a float's range. In mm.
inline constexpr double kLargestCoordinate = 1e12;

/// A detector's geometry, compiled for navigation. Volumes and placements keep their indices, and each is stored once
/// however often the tree repeats it.
class Geometry {
public:
    /// Throws InputError for a detector beyond the navigator's limits.
    explicit Geometry(const Detector& detector);

    const Arena& arena() const { return arena_; }
    /// Over a copy of the arena at `base`.
    GeometryView view(const std::byte* base) const;
    GeometryView host_view() const { return view(arena_.data()); }

    /// Whether navigating it takes Navigator<true>.
    bool has_complex_solids() const { return has_complex_solids_; }

    /// The most placements between the world and any volume.
    std::uint32_t depth() const { return depth_; }
    /// How often a volume appears once the tree is expanded; 0 if it is not in the world.
    double copies(std::uint32_t volume) const { return copies_[volume]; }
    /// In the volume's own coordinates; empty if it is not in the world.
    const Bounds& bounds(std::uint32_t volume) const { return bounds_[volume]; }
    /// Changes with any solid or placement.
    std::uint64_t hash() const { return hash_; }

private:
    void count_copies(const Detector& detector);

    Arena arena_;
    Table<VolumeRecord> volumes_;
    Table<PlacementRecord> placements_;
    Table<BvhNode> nodes_;
    Table<Piece> pieces_;
    Table<Frame> frames_;
    Table<Plane> planes_;
    Table<Wide> coefficients_;
    Table<Test> tests_;
    Table<FaceRecord> faces_;
    std::uint32_t world_;

    std::vector<double> copies_;
    std::vector<Bounds> bounds_;
    std::uint32_t depth_ = 0;
    bool has_complex_solids_ = false;
    std::uint64_t hash_ = 0;
};

}  // namespace lucerna
