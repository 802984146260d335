// Finds what adjoins each face of a volume, so that a crossing seldom has to look for it.
#pragma once

#include <span>

#include "geometry/shell_builder.hpp"

namespace lucerna {

/// What is known of a volume's solid besides its Shell.
struct SolidSummary {
    std::uint32_t first_piece = 0, piece_count = 0;
    Bounds bounds;
    double copies = 0;  ///< of the volume, in the expanded tree
};

/// Returns the FaceRecords, and points the pieces and placements to them. Clear volumes with much surface come first,
/// and those for which the time does not suffice get none. `solids` are by volume.
std::vector<FaceRecord> find_adjacency(const Detector& detector, std::span<const SolidSummary> solids,
                                       std::span<const VolumeRecord> volumes, std::span<PlacementRecord> placements,
                                       ShellBuilder& shells);

}  // namespace lucerna
