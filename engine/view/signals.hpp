// What the sensors' response makes of the event that a view shows.
#pragma once

#include "run/stored_event.hpp"
#include "view/sample.hpp"

namespace lucerna::view {

struct Signals {
    /// Of the digits, by sensor row.
    std::vector<double> charges, first_times;

    /// Of one sensor.
    struct Trace {
        std::vector<double> hit_times;

        std::vector<double> times, voltages;  ///< in ns, and in mV above the baseline
    } trace;
};

/// Runs the sample's first event again with the simulation's response, and with no trigger. `row` may be kNoSensor.
Signals signals_of(Simulation& simulation, const EventSample& sample, SensorRow row, Progress& progress);

/// From the digits that were saved, with no trace.
Signals signals_of(const StoredEvent& stored, const Scene& scene);

}  // namespace lucerna::view
