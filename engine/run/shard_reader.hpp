#pragma once

#include <functional>

#include "run/stored_event.hpp"

namespace lucerna {

/// Goes through the events of one shard in order, whether it is a folder or a run's file. Throws InputError.
class ShardReader {
public:
    /// A whole result has no detailed tallies to give.
    enum class Extent { shard, whole };

    explicit ShardReader(const std::filesystem::path& path, Extent extent = Extent::shard);

    const StoredSummary& summary() const { return summary_; }
    const PartLabel& label() const { return label_; }

    /// Returns the event's totals, with as much of the tallies as this event brings: a file gives them all with its
    /// first.
    EventResult begin_event(std::uint32_t number);
    const EventTotals& totals() const { return totals_; }
    /// Hands over the event's rows of an array, some at a time. Each array is read once for each event.
    void read(Array array, const std::function<void(std::span<const std::byte>)>& take);

private:
    /// Rows that have been read ahead.
    struct Cursor {
        StoredArray array;
        std::uint64_t next = 0;
        std::vector<std::byte> rows;
        std::size_t used = 0;
    };

    EventResult result_of(const StoredEvent& stored) const;

    Extent extent_;
    StoredEvent whole_;
    StoredSummary summary_;
    PartLabel label_;
    std::optional<StoredEvent> event_;  ///< of a folder
    EventTotals totals_;
    std::vector<EventRecord> records_;  ///< of a file: some, from `first_record_` on
    std::size_t first_record_ = 0, events_begun_ = 0;
    std::map<Array, Cursor> cursors_;
};

}  // namespace lucerna
