// The common materials and reflectors that are built in, from assets/optics.
#pragma once

#include "optics/overrides.hpp"

namespace lucerna {

struct OpticalPreset {
    std::string name;
    Override::Target target;
    std::string note;                 ///< what it is, and where its values come from
    std::vector<Override> overrides;  ///< that give it to the material or surface whose name is put in
};

const std::vector<OpticalPreset>& optical_presets();

}  // namespace lucerna
