// Turns the arrays of an event folder into what a view draws.
#pragma once

#include "run/stored_event.hpp"
#include "view/sample.hpp"

namespace lucerna::view {

/// The event that a view shows of a folder: itself, or the first of a run.
StoredEvent shown_event(const std::filesystem::path& folder);

/// The arrays of an event folder, or of a run's first event, as a view's sample. Throws InputError.
EventSample read_sample(const std::filesystem::path& folder, const Simulation& simulation, std::string& note);
/// A box round what an event folder holds.
Bounds extent_of_event(const std::filesystem::path& folder);

}  // namespace lucerna::view
