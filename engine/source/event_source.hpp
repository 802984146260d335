#pragma once

#include <functional>
#include <optional>

#include "source/event_input.hpp"

namespace lucerna {

/// Whatever gives a run its light, once it has been read or placed.
struct EventSource {
    /// An event's light depends only on the seed and its number.
    std::function<EventInput(std::uint64_t seed, std::uint32_t number)> make;
    /// For the user: what was chosen for them, and the thresholds and yields in use.
    std::vector<std::string> notes;
    /// The numbers of its events, ascending, if it has only some.
    std::optional<std::vector<std::uint32_t>> numbers;
};

}  // namespace lucerna
