#pragma once

#include "core/wide.hpp"
#include "optics/light.hpp"

namespace lucerna {

/// A photon as its source makes it, in world coordinates.
struct Primary {
    WideVec position;
    float time;  ///< less any late start
    Light light;
    Flag flag;
};

}  // namespace lucerna
