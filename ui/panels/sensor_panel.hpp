#pragma once

#include "ui/model/workbench.hpp"
#include "ui/panels/histogram.hpp"
#include "view/sensor_light.hpp"

namespace lucerna::ui {

/// The inspector's part for a sensor.
class SensorPanel {
public:
    void draw(Workbench& workbench, SensorRow row);
    /// A box that picks a sensor by its id or its name.
    void draw_search(Workbench& workbench);

private:
    void draw_light(Workbench& workbench, SensorRow row);

    Histogram times_{{"sensor_times", "Hit times of one sensor", "Time", "ns"}};
    Derived<std::tuple<const Scene*, std::uint64_t, SensorRow>, view::LightAtSensors> light_{"Following the light"};
    std::string search_;
};

/// One at which there is light, unlike the mean of direct and shifted light; or blue.
double typical_wavelength(const Workbench& workbench);

}  // namespace lucerna::ui
