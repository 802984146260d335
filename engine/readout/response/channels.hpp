// Which sensors belong to which group of a response, and what is particular to each.
#pragma once

#include "readout/response/model.hpp"
#include "scene/scene.hpp"

namespace lucerna {

/// A group as its keys name it: "response", or "response.2" among several.
std::string response_label(const ResponseSettings& response, std::size_t group);

/// By ascending id. Throws InputError for a group with no sensors, or a sensor in two groups.
std::vector<ResponseChannel> response_channels(const Scene& scene, const ResponseSettings& response);

}  // namespace lucerna
