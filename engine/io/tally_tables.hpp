// An event's tallies as the text of CSV files.
#pragma once

#include <string>

#include "readout/tallies.hpp"
#include "scene/scene.hpp"

namespace lucerna {

/// A scene with the cells that describe its sensors, which take longer to spell out than a GPU takes over an event.
class SensorTable {
public:
    /// The scene must outlive it.
    explicit SensorTable(const Scene& scene);

    const Scene& scene() const { return scene_; }
    /// id,path,x,y,z,hits,first_time
    std::string csv(const Tallies& tallies) const;

private:
    const Scene& scene_;
    std::vector<std::string> row_starts_;
};

/// place,name,fate,photons: every photon once by volume, and again if it ended on an optical surface.
std::string losses_csv(const Detector& detector, const Details& details);
/// history,photons, the commonest first.
std::string histories_csv(const Details& details);
/// low,high,hits, for the bins that have any.
std::string hit_times_csv(const Details& details);
std::string hit_wavelengths_csv(const Details& details);

}  // namespace lucerna
