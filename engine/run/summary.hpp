// What every client says of a run's totals.
#pragma once

#include "lucerna/results.hpp"
#include "run/event_runner.hpp"

namespace lucerna {

Summary summary_of(const RunSettings& settings, const EventResult& result, std::uint64_t events);

/// Of photons that were cut off, or lost.
std::vector<std::string> fate_warnings(const FateCounts& fates, std::uint32_t max_bounce);

/// Throws InputError if every photon of the event started outside the world.
void refuse_source_outside(const Scene& scene, const EventInput& input, const Tallies& tallies);

}  // namespace lucerna
