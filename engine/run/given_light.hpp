#pragma once

#include "lucerna/given_light.hpp"
#include "run/events.hpp"

namespace lucerna {

/// As plan_source(), for light in memory.
std::shared_ptr<const EventSource> plan_given(const GivenLight& light, const Settings& setup, const Scene& scene,
                                              const Progress& progress);

}  // namespace lucerna
