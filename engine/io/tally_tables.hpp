// An event's tallies as the text of CSV files.
#pragma once

#include <string>

#include "event/scene.hpp"
#include "event/tallies.hpp"

namespace lucerna {

/// id,path,x,y,z,hits,first_time
std::string sensors_csv(const Scene& scene, const Tallies& tallies);
/// place,name,fate,photons: every photon once by volume, and again if it ended on an optical surface.
std::string losses_csv(const Detector& detector, const Details& details);
/// history,photons, the commonest first.
std::string histories_csv(const Details& details);
/// low,high,hits, for the bins that have any.
std::string hit_times_csv(const Details& details);
std::string hit_wavelengths_csv(const Details& details);

}  // namespace lucerna
