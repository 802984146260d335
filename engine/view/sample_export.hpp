#pragma once

#include "lucerna/simulation.hpp"
#include "run/export.hpp"

namespace lucerna::view {

/// Writes one array of the first `events` that a Sampler accumulates. A sample keeps no arrays, but the same setup
/// gives the same photons again. Throws as Simulation::run does.
Exported export_events(Simulation& simulation, std::uint32_t events, Array array, const std::filesystem::path& out,
                       Progress& progress);

}  // namespace lucerna::view
