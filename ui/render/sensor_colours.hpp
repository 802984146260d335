// What the colour of each sensor tells.
#pragma once

#include "ui/model/workbench.hpp"

namespace lucerna::ui {

struct SensorColours {
    std::vector<SensorState> states;  ///< by row
    SensorScale scale;
};

SensorColours sensor_colours(const Workbench& workbench);

/// The radius of a disc as large as a sensor's broadest side.
float radius_of(const Scene& scene, const Sensor& sensor);

}  // namespace lucerna::ui
