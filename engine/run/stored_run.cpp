#include "run/stored_run.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace lucerna {
namespace {

std::uint64_t hits_stored(const StoredEvent& event) {
    if (event.summary()) return event.summary()->tallies.hits;
    for (const Array array : {Array::hit, Array::hitlite}) {
        if (event.has(array)) return event.open(array).rows();
    }
    return 0;
}

/// Holds one file open at a time, since a run may have more folders than a process may have files.
StoredArray joined_rows(const std::vector<std::filesystem::path>& folders, Array array) {
    std::vector<std::uint64_t> ends;
    const StoredArray first = StoredEvent(folders.front()).open(array);
    for (const std::filesystem::path& folder : folders) {
        const StoredArray part = StoredEvent(folder).open(array);
        part.require_points(first.points());
        ends.push_back((ends.empty() ? 0 : ends.back()) + part.rows());
    }
    auto read = [folders, array, ends, part = first, index = std::size_t{0}](std::uint64_t row,
                                                                             std::span<std::byte> out) mutable {
        while (!out.empty()) {
            const std::size_t holder = std::ranges::upper_bound(ends, row) - ends.begin();
            if (std::exchange(index, holder) != holder) part = StoredEvent(folders.at(holder)).open(array);
            const std::uint64_t count = min<std::uint64_t>(out.size() / part.row_bytes(), ends[holder] - row);
            part.read(row - (ends[holder] - part.rows()), out.first(count * part.row_bytes()));
            out = out.subspan(count * part.row_bytes());
            row += count;
        }
    };
    return {first.file(), array, ends.back(), first.points(), std::move(read)};
}

}  // namespace

StoredRun::StoredRun(const std::filesystem::path& path) : sum_(path) {
    if (const RunFile* const file = sum_.run_file()) {
        file->for_each_event(
            [&](const EventRecord& event) { entries_.push_back({event.totals.number, event.totals.hits}); });
        return;
    }
    folders_ = sum_.events();
    ArraySet common = StoredEvent(folders_.front()).arrays();
    for (const std::filesystem::path& folder : folders_) {
        const StoredEvent event(folder);
        entries_.push_back({event.number(), hits_stored(event)});
        for (const Array array : common.list()) {
            if (!event.has(array)) common.remove(array);
        }
    }
    if (!sum_.is_run()) return;
    sum_.arrays_ = common;
    sum_.open_part_ = [folders = folders_](Array array) { return joined_rows(folders, array); };
}

StoredEvent StoredRun::event(std::size_t index) const {
    if (!folders_.empty()) return StoredEvent(folders_.at(index));
    constexpr std::size_t kEventsAtOnce = 1 << 16;
    const RunFile& file = *sum_.run_file();
    std::array<std::uint64_t, kArrayCount> first_rows{};
    for (std::size_t first = 0; first < index; first += kEventsAtOnce) {
        for (const EventRecord& before : file.read_events(first, min(kEventsAtOnce, index - first))) {
            for (std::size_t i = 0; i < kArrayCount; ++i) first_rows[i] += rows_in(Array(i), before.totals);
        }
    }
    const EventTotals totals = file.read_events(index, 1).at(0).totals;

    StoredEvent event = sum_;
    event.number_ = totals.number;
    event.is_one_of_file_ = true;
    if (event.summary_) {
        event.summary_->event = totals.number;
        event.summary_->events = 1;
        event.summary_->tallies = {.photons = totals.photons,
                                   .steps = totals.steps,
                                   .hits = totals.hits,
                                   .fates = totals.fates,
                                   .secondaries = max(totals.ended(), totals.photons) - totals.photons};
    }
    event.open_part_ = [sum = sum_, first_rows, totals](Array array) {
        StoredArray whole = sum.open(array);
        const std::uint64_t first = first_rows[std::size_t(array)], rows = rows_in(array, totals);
        if (first > whole.rows() || rows > whole.rows() - first)
            throw InputError("{}: {} lacks rows of event {}; restore the file", whole.file().native(), name_of(array),
                             totals.number);
        const auto read = [whole, first](std::uint64_t row, std::span<std::byte> out) mutable {
            whole.read(first + row, out);
        };
        return StoredArray(whole.file(), array, rows, whole.points(), read);
    };
    return event;
}

}  // namespace lucerna
