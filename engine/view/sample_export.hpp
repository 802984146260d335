#pragma once

#include "lucerna/simulation.hpp"
#include "run/export.hpp"

namespace lucerna::view {

/// Writes one array of the first `events` that a Sampler accumulates. A sample keeps no arrays, but the same setup
/// gives the same photons again. Of an event that was stopped it writes the `parts` that were done, if any are given.
/// Throws as Simulation::run does.
Exported export_events(Simulation& simulation, std::uint32_t events, const std::vector<Shard>& parts, Array array,
                       const std::filesystem::path& out, Progress& progress);

}  // namespace lucerna::view
