// Turns a setup's sources, or its source file, into the events of a run.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/progress.hpp"
#include "setup/settings.hpp"
#include "source/event_input.hpp"

namespace lucerna {

struct EventSeries {
    std::vector<std::uint32_t> numbers;
    /// The input of the event with one of those numbers. It depends only on that number and the setup.
    std::function<EventInput(std::uint32_t)> make;
    /// For the user: what was chosen for them, and the thresholds and yields in use.
    std::vector<std::string> notes;
};

/// The scene must outlive the result. Throws InputError or Interrupted.
EventSeries plan_events(const Settings& setup, const Scene& scene, const Progress& progress = {});

/// The setup that repeats one event of a run.
Settings only_event(Settings setup, std::uint32_t number);

/// The source of a file in eic-opticks' JSON format. Throws InputError.
LightSource read_torch(const std::filesystem::path& file);

}  // namespace lucerna
