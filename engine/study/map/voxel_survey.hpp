// Finds the voxels that hold a volume's material, and boxes that fit it closely enough for births to be quick.
#pragma once

#include "lucerna/progress.hpp"
#include "study/map/light_map.hpp"
#include "study/map/map_volume.hpp"
#include "study/map/voxel_births.hpp"

namespace lucerna {

struct VoxelSurvey {
    std::vector<std::uint32_t> voxels;       ///< ascending
    std::vector<std::uint32_t> first_boxes;  ///< for each of them, and one more
    std::vector<BirthBox> boxes;
};

/// Works on the host, so that every backend has the same voxels. It leaves out a voxel only if the material fills
/// less than about a thousandth of the closest boxes that it can afford. Throws Interrupted.
VoxelSurvey survey_voxels(const Scene& scene, const MapVolume& volume, const MapGrid& grid, int threads,
                          const Progress& progress);

}  // namespace lucerna
