#pragma once

#include "lucerna/results.hpp"
#include "scene/scene.hpp"
#include "transport/settings.hpp"

namespace lucerna {

/// Adds the mean charge of events with no light, as an experiment measures it with random triggers.
Summary with_pedestal(Summary summary, Backend& backend, const Scene& scene, RunSettings settings,
                      const Progress& progress);

}  // namespace lucerna
