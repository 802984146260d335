// The light that reaches a sensor and its neighbours, detected or not.
#pragma once

#include <vector>

#include "lucerna/simulation.hpp"
#include "scene/scene.hpp"

namespace lucerna::view {

/// A photon counts once at a sensor, however often it comes there.
struct SensorLight {
    SensorRow row;
    std::uint64_t detected = 0;
    std::uint64_t absorbed = 0;  ///< on or in the sensor, with no hit
    std::uint64_t left = 0;      ///< reflected or passed through, to end elsewhere

    std::uint64_t reached() const { return detected + absorbed + left; }
};

struct LightAtSensors {
    std::vector<SensorLight> sensors;  ///< the one that was asked for, and then the nearest of its kind
    std::uint64_t photons = 0;         ///< that were followed
};

/// Follows the photons of the setup's events again, evenly spread, until they end or a few seconds are over.
LightAtSensors light_at_sensor(Simulation& simulation, SensorRow row, Progress& progress);

/// At most so many sensors whose volumes have the name of this one's, the nearest first.
std::vector<SensorRow> like_neighbours(const Scene& scene, SensorRow row, std::size_t most);

}  // namespace lucerna::view
