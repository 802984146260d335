#include "run/event_batches.hpp"

#include "run/event_runner.hpp"

namespace lucerna {
namespace {

/// These bound the host's memory, whatever the events are like.
constexpr std::size_t kMaxEventsInBatch = 1 << 15, kMaxGenstepsInBatch = 1 << 19, kMaxEventsAtOnce = 1024;

}  // namespace

EventBatches::EventBatches(const EventSeries& series, const Settings& setup, std::uint64_t photons, std::size_t first)
    : series_(series),
      settings_(setup.run),
      photons_(photons),
      made_(first),
      threads_(make_cpu_backend(setup.threads)) {}

void EventBatches::make_more(std::size_t count) {
    const std::size_t before = waiting_.size();
    waiting_.resize(before + count);
    const auto make = [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) waiting_[before + i] = series_.make(series_.numbers[made_ + i]);
    };
    count < 64 ? make(0, count) : threads_->for_ranges(count, make);
    made_ += count;
}

std::vector<EventInput> EventBatches::gather() {
    std::vector<EventInput> batch;
    std::uint64_t photons = 0, gensteps = 0;
    while (batch.empty() ||
           (photons < photons_ && batch.size() < kMaxEventsInBatch && gensteps < kMaxGenstepsInBatch)) {
        // At most as many again, since nothing tells how large they are.
        if (waiting_.empty())
            make_more(min(clamp<std::size_t>(batch.size(), 1, kMaxEventsAtOnce), series_.numbers.size() - made_));
        if (waiting_.empty()) break;
        const std::uint64_t more = settings_.shard.size(waiting_.front().count());
        if (!batch.empty() && (more > photons_ || !can_share_launches(batch.front(), waiting_.front(), settings_)))
            break;
        photons += more;
        gensteps += waiting_.front().gensteps.size();
        batch.push_back(std::move(waiting_.front()));
        waiting_.pop_front();
    }
    return batch;
}

std::vector<EventInput> EventBatches::next() {
    std::vector<EventInput> batch = ahead_.valid() ? ahead_.get() : gather();
    if (made_ < series_.numbers.size()) ahead_ = std::async(std::launch::async, [this] { return gather(); });
    return batch;
}

}  // namespace lucerna
