// How light is drawn.
#pragma once

#include "core/math.hpp"

namespace lucerna {

enum class Axis { x, y, z };

enum class LightColour { wavelength, time, history, fate, source };

struct LightStyle {
    bool photons = true;  ///< where they are at the moment shown
    bool trails = true;
    bool tracks = false;
    bool polarisation = false;
    bool gensteps = true;
    bool ends = false;
    bool hits = true;
    LightColour colour = LightColour::wavelength;
    double brightness = 1;
    std::uint32_t lines = 600;  ///< the most photons that get a trail, a track or a polarisation vector

    bool operator==(const LightStyle&) const = default;
};

}  // namespace lucerna
