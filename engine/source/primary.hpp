#pragma once

#include "core/wide.hpp"
#include "optics/light.hpp"

namespace lucerna {

/// A photon as its source makes it, in world coordinates.
struct Primary {
    WideVec position;
    float time;
    Light light;
    Flag flag;
};

}  // namespace lucerna
