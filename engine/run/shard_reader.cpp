#include "run/shard_reader.hpp"

#include "core/error.hpp"
#include "run/result_folder.hpp"

namespace lucerna {
namespace {

constexpr std::size_t kEventsAhead = 4096, kBytesAhead = 1 << 19;

std::string note_of(const StoredEvent& shard) {
    std::string note = shard.text("shard.json");
    if (note.empty())
        throw InputError("{}: this is not a shard; give what 'lucerna run --shard I/N' wrote", shard.folder().native());
    if (!shard.summary())
        throw InputError("{}: summary.json is missing; run that shard again", shard.folder().native());
    return note;
}

}  // namespace

EventResult ShardReader::result_of(const StoredEvent& stored) const {
    const StoredSummary summary = stored.summary().value_or(StoredSummary{});
    if (extent_ == Extent::shard) return parse_part_result(note_of(stored), summary, stored.folder() / "shard.json");
    EventResult result = result_in(summary);
    for (const StoredSensor& sensor : stored.sensors()) {
        result.tallies.sensor_hits.push_back(sensor.hits);
        result.tallies.first_times.push_back(sensor.first_time);
    }
    return result;
}

ShardReader::ShardReader(const std::filesystem::path& path, Extent extent)
    : extent_(extent),
      whole_(path),
      summary_(whole_.summary().value_or(StoredSummary{})),
      label_(extent == Extent::shard ? parse_part_label(note_of(whole_), path / "shard.json") : PartLabel{}) {}

EventResult ShardReader::begin_event(std::uint32_t number) {
    EventResult result;
    if (const RunFile* file = whole_.run_file()) {
        if (events_begun_ == 0) result = result_of(whole_);
        if (events_begun_ == first_record_ + records_.size()) {
            first_record_ = events_begun_;
            records_ = file->read_events(first_record_, kEventsAhead);
        }
        if (records_.empty() || records_[events_begun_ - first_record_].totals.number != number)
            throw InputError("{}: it lacks event {}; run that shard again", file->path().native(), number);
        totals_ = records_[events_begun_++ - first_record_].totals;
        return result;
    }
    event_.emplace(whole_.is_run() ? whole_.folder() / event_folder_name(number) : whole_.folder());
    result = result_of(*event_);
    totals_ = totals_of(result.tallies);
    return result;
}

void ShardReader::read(Array array, const std::function<void(std::span<const std::byte>)>& take) {
    if (event_)
        return event_->open(array).for_each_chunk<std::byte>(
            [&](std::uint64_t, std::span<const std::byte> rows) { take(rows); });
    auto found = cursors_.find(array);
    if (found == cursors_.end()) found = cursors_.emplace(array, Cursor{whole_.open(array)}).first;
    Cursor& cursor = found->second;
    const std::size_t row_bytes = cursor.array.row_bytes();
    for (std::uint64_t left = rows_in(array, totals_) * row_bytes; left > 0;) {
        if (cursor.used == cursor.rows.size()) {
            cursor.rows = cursor.array.read<std::byte>(cursor.next, kBytesAhead / row_bytes + 1);
            cursor.next += cursor.rows.size() / row_bytes;
            cursor.used = 0;
        }
        const std::size_t size = min<std::uint64_t>(left, cursor.rows.size() - cursor.used);
        if (size == 0)
            throw InputError("{}: {} lacks rows; run that shard again", whole_.folder().native(), name_of(array));
        take(std::span(cursor.rows).subspan(cursor.used, size));
        cursor.used += size;
        left -= size;
    }
}

}  // namespace lucerna
