// An event's tallies as the text of CSV files.
#pragma once

#include <span>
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

std::string histories_csv(std::span<const HistoryCount> histories);

/// The names and texts of losses.csv, histories.csv, hit_times.csv and hit_wavelengths.csv.
std::vector<std::pair<std::string, std::string>> detail_tables(const Detector& detector, const Details& details);

}  // namespace lucerna
