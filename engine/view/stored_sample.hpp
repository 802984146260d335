// Turns the arrays of a stored event into what a view draws.
#pragma once

#include "run/stored_event.hpp"
#include "view/sample.hpp"

namespace lucerna::view {

/// Its arrays as a view's sample. Throws InputError.
EventSample read_sample(const StoredEvent& stored, const Simulation& simulation, std::string& note);
/// The same, with the flight replayed from the seed if no records were saved. The simulation has the event's setup.
EventSample read_or_replay(const StoredEvent& stored, const Simulation& simulation, std::string& note,
                           Progress& progress);
/// A box round what it holds.
Bounds extent_of_event(const StoredEvent& stored);

}  // namespace lucerna::view
