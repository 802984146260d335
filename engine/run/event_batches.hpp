// Makes the inputs of a run's events, in batches that can share launches.
#pragma once

#include <deque>
#include <future>

#include "run/events.hpp"

namespace lucerna {

/// Each batch is made on the host's threads while the one before it runs.
class EventBatches {
public:
    /// A batch has about `photons`, or one event if that is 0. It begins with the series' event at `first`.
    EventBatches(const EventSeries& series, const Settings& setup, std::uint64_t photons, std::size_t first);

    /// Empty at the end. Throws what making an event threw.
    std::vector<EventInput> next();

private:
    std::vector<EventInput> gather();
    void make_more(std::size_t count);

    const EventSeries& series_;
    const RunSettings& settings_;
    std::uint64_t photons_;
    std::size_t made_;
    std::unique_ptr<Backend> threads_;
    std::deque<EventInput> waiting_;
    std::future<std::vector<EventInput>> ahead_;
};

}  // namespace lucerna
