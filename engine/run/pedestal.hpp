#pragma once

#include "core/backend.hpp"
#include "lucerna/progress.hpp"
#include "scene/scene.hpp"
#include "transport/settings.hpp"

namespace lucerna {

/// The mean charge of events with no light, as an experiment measures it with random triggers.
double measure_pedestal(Backend& backend, const Scene& scene, RunSettings settings, std::uint64_t events_in_run,
                        const Progress& progress);

}  // namespace lucerna
