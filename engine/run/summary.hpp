// What every client says of a run's totals.
#pragma once

#include "lucerna/results.hpp"
#include "run/event_runner.hpp"

namespace lucerna {

Summary summary_of(const RunSettings& settings, const EventResult& result, std::uint64_t events);

/// Of one event of a batch.
Summary summary_of(const RunSettings& settings, const EventTotals& event, double start, StepLimit limit);

/// Of photons that were cut off, or lost. `chosen` is the limit in effect if the setup gives none, as far as it is
/// known.
std::vector<std::string> fate_warnings(const FateCounts& fates, std::optional<std::uint32_t> max_bounce,
                                       StepLimit chosen = {});

/// Throws InputError if every photon of the event started outside the world.
void refuse_source_outside(const Scene& scene, const EventInput& input, std::uint64_t born_outside);

}  // namespace lucerna
