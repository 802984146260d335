// The ways in which a file or a user marks placements as sensors. Each gives one flag for each placement.
#pragma once

#include <string>
#include <vector>

#include "gdml/detector.hpp"
#include "geometry/geometry.hpp"

namespace lucerna {

/// Whether each placement is somewhere in the world.
std::vector<bool> placements_in_world(const Detector& detector, const Geometry& geometry);

/// Those with a skin that has an EFFICIENCY, or entered through such a border. Where both directions have one, only one
/// side is the sensor. Surfaces flagged in `skipped` do not count.
std::vector<bool> with_efficiency(const Detector& detector, const Geometry& geometry,
                                  const std::vector<bool>& skipped = {});

/// Those that are flagged, and all that they hold.
std::vector<bool> with_all_within(const Detector& detector, std::vector<bool> flags);

/// Those that the file marks as photon detectors, in any framework's convention.
std::vector<bool> tagged_as_sensors(const Detector& detector);

/// Those whose volume's name or own name matches one of the globs, which have commas between. Throws InputError for
/// a glob that matches nothing in the world.
std::vector<bool> named(const Detector& detector, const Geometry& geometry, std::string_view globs);

struct LikelySensors {
    std::string rule;  ///< a glob
    std::uint64_t count;
};
/// Up to three kinds of volume that are named like photon detectors, the likeliest first.
std::vector<LikelySensors> likely_sensors(const Detector& detector, const Geometry& geometry);

/// The settings that would choose volumes named like photon detectors, such as "sensors.rule='PMT' (495 volumes)".
std::vector<std::string> suggest_sensors(const Detector& detector, const Geometry& geometry);

}  // namespace lucerna
