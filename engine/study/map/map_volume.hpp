// The volume that a map covers.
#pragma once

#include "scene/scene.hpp"

namespace lucerna {

struct MapVolume {
    struct Copy {
        std::uint32_t volume, tag;
        Affine from_world;
        Bounds box;  ///< in world coordinates
    };

    /// `name` may be a glob. Throws InputError, with suggestions, unless it matches volumes of one material.
    MapVolume(const Scene& scene, const std::string& name);

    std::vector<std::uint8_t> chosen;  ///< by volume
    std::uint32_t material = kNone;
    std::vector<Copy> copies;  ///< the outermost placements
    Bounds box;
};

/// The names of the volumes that are most worth a map, the likeliest first: the large ones that light can cross,
/// scintillators before the rest, and sensors last. Each comes once, and with a material, only those made of it.
std::vector<std::string> volumes_to_map(const Scene& scene, std::size_t most, std::uint32_t material = kNone);

/// The end of a message.
std::string suggest_volumes(const Scene& scene);

}  // namespace lucerna
