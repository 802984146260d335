// The responses that are built in, from assets/response.
#pragma once

#include "pmt/response_settings.hpp"

namespace lucerna {

/// Each has its `preset` set to its file's stem.
const std::vector<ResponseGroup>& response_presets();

/// Gives a group all the values of a preset. It keeps its name and its sensors.
void apply_preset(ResponseGroup& group, const ResponseGroup& preset);

}  // namespace lucerna
