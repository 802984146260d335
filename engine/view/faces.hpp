// The boundaries along a ray, as an inspector tells of them. These run on the host.
#pragma once

#include "scene/scene.hpp"
#include "view/projection.hpp"

namespace lucerna::view {

/// What acts on a photon that crosses a boundary one way.
struct Crossing {
    enum class Reason { bare, border, skin_of_entered, skin_of_left, sensor };

    std::uint32_t from, to;  ///< volumes
    std::uint32_t surface;   ///< or kNone
    Reason reason;
};

struct Face {
    DVec3 position;
    float distance;
    Crossing forward, backward;
    std::vector<std::uint32_t> near_path, far_path;  ///< placements, from the world down
};

/// In order, up to `most`. The world's own surface is none.
std::vector<Face> faces_along(const Scene& scene, const Sightline& ray, Stretch stretch, std::size_t most);

/// The placements that hold a point; absent outside the world.
std::optional<std::vector<std::uint32_t>> path_at(const Scene& scene, DVec3 point);

/// The volume at the end of a path, and its pose in the world.
std::uint32_t volume_of(const Detector& detector, std::span<const std::uint32_t> path);
Affine pose_of(const Detector& detector, std::span<const std::uint32_t> path);
Bounds bounds_of(const Scene& scene, std::span<const std::uint32_t> path);
/// The path to one copy of a volume, if it is in the world.
std::optional<std::vector<std::uint32_t>> find_copy(const Detector& detector, std::uint32_t volume);

/// The probabilities of each outcome for unpolarised light, found by playing the boundary process itself.
struct AngleScan {
    std::vector<double> degrees, transmitted, reflected, absorbed, detected;
};
AngleScan scan_angles(const Scene& scene, const Crossing& crossing, float wavelength);

}  // namespace lucerna::view
