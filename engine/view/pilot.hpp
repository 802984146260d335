// Small runs on the CPU that tell, before the real one, where the light goes and how to make some that is seen.
#pragma once

#include "scene/scene.hpp"
#include "setup/settings.hpp"

namespace lucerna::view {

struct PilotLight {
    struct Arrival {
        DVec3 position, direction;
    };

    std::vector<DVec3> ends;        ///< of the photons that stayed in the world
    std::vector<DVec3> on_the_way;  ///< points along the first steps of each
    std::vector<Arrival> hits;
};

/// Of a few thousand of the first event's photons. It is empty if the setup makes none, or reads them from a file.
PilotLight run_pilot(const Settings& setup, const std::shared_ptr<const Scene>& scene);

/// For a detector whose sensors look at a Cerenkov radiator of gas or aerogel: a fast track through it that they see,
/// which makes about `photons`. `medium` is a point in the medium that they face.
std::optional<LightSource> cerenkov_track(const Settings& setup, const std::shared_ptr<const Scene>& scene,
                                          DVec3 medium, std::uint64_t photons);

/// For a point in a gas from which next to nothing is seen: a point in a clear solid or liquid that does far better.
std::optional<LightSource> point_in_radiator(const Settings& setup, const std::shared_ptr<const Scene>& scene,
                                             const LightSource& point);

}  // namespace lucerna::view
