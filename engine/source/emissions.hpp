// Turns the emissions of another program into events of gensteps.
#pragma once

#include "lucerna/given_light.hpp"
#include "scene/scene.hpp"
#include "source/event_source.hpp"

namespace lucerna {

/// Those of one event keep their order. Throws InputError for one that its material cannot make.
EventSource events_of_emissions(std::span<const Emission> emissions, const Scene& scene);

}  // namespace lucerna
