// Opticks' arrays that describe a whole event, and not its photons: genstep, seqnib_table and domain.
#pragma once

#include "readout/tallier.hpp"

namespace lucerna {

/// Throws InputError, before any work, if the event is too large for their fields.
void check_event_arrays(const EventInput& input, const RunSettings& settings);

/// Gives `sink` those that are saved.
void write_event_arrays(const EventInput& input, const RunSettings& settings, const Domain& scales,
                        const Tallier& tallier, const Tallies& tallies, ArraySink& sink);

}  // namespace lucerna
