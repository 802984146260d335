#pragma once

#include "scene/scene.hpp"
#include "source/event_input.hpp"

namespace lucerna {

/// The scales of rec: the world's box, and times that take in the first `max_record` points of all of an event's light.
Domain domain_of(const Scene& scene, const EventInput& input, std::uint32_t max_record);

}  // namespace lucerna
