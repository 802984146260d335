// A test stand: one PMT alone in a clear medium, with real photons sent at it.
#pragma once

#include "lucerna/progress.hpp"
#include "scene/scene.hpp"

namespace lucerna {

struct TestStandSettings {
    PmtCategory tube;               ///< its QE scale and spread are left out
    SensorRow sensor = kNoSensor;   ///< the modelled sensor whose shape it has; else it is a plain bulb
    double medium = 1;              ///< the index round it
    double wavelength = 420;        // nm
    std::uint64_t photons = 20000;  ///< for each point; unpolarised

    bool operator==(const TestStandSettings&) const = default;
};

struct TestStandPoint {
    double at, efficiency, error;
};

struct TestStandResult {
    std::string shape;  ///< for the user
    /// Of a thin beam parallel to the axis, against its offset in mm.
    std::vector<TestStandPoint> by_position;
    /// Of a beam wider than the tube, against its tilt in degrees: hits for each photon that crosses an area the size
    /// of the tube's outline seen from the front.
    std::vector<TestStandPoint> by_tilt;
};

/// A sensor that is modelled as a tube of this category, or failing that of any of its size; else kNoSensor.
SensorRow find_modelled_sensor(const Scene& scene, std::uint32_t category, bool small);

/// The material round a modelled sensor's tube.
std::uint32_t material_round(const Scene& scene, SensorRow sensor);

TestStandResult run_test_stand(const std::shared_ptr<Backend>& backend, const Scene& scene,
                               const TestStandSettings& settings, Progress& progress);

}  // namespace lucerna
