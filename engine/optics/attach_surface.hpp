// Puts an optical surface where the detector's file has none, or another.
#pragma once

#include "gdml/detector.hpp"

namespace lucerna {

// Both throw InputError with the cause alone.

/// On every volume that one of the globs names. They have commas between.
void attach_skin(Detector& detector, std::uint32_t surface, std::string_view volumes);
/// For light that leaves the first of two placements, named with a comma between, and enters the second.
void attach_border(Detector& detector, std::uint32_t surface, std::string_view placements);

}  // namespace lucerna
