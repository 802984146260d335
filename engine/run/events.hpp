// Turns a setup's sources, or its source file, into the events of a run.
#pragma once

#include <functional>

#include "lucerna/progress.hpp"
#include "setup/settings.hpp"
#include "source/event_source.hpp"

namespace lucerna {

struct EventSeries {
    std::vector<std::uint32_t> numbers;
    /// The input of the event with one of those numbers. It depends only on that number and the setup.
    std::function<EventInput(std::uint32_t)> make;
    /// For the user: what was chosen for them, and the thresholds and yields in use.
    std::vector<std::string> notes;
};

/// Events that differ only in their random numbers.
EventSource repeat(EventInput input, std::string note);
/// Its events then have one limit on steps, from trials of some of them.
EventSource with_step_limit(EventSource source, bool varies);

/// Reads or places the setup's sources. The scene must outlive the result. Throws InputError or Interrupted.
std::shared_ptr<const EventSource> plan_source(const Settings& setup, const Scene& scene, const Progress& progress);

/// The events of a source that the setup asks for, with its seed. Throws InputError.
EventSeries series_of(const Settings& setup, const EventSource& source);

/// Both of those.
EventSeries plan_events(const Settings& setup, const Scene& scene, const Progress& progress = {});

}  // namespace lucerna
