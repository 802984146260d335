#include "run/export.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/array_table.hpp"
#include "source/precise_start.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

/// Opticks writes no file for an event with no hits.
bool has_no_hits(const StoredEvent& event, Array array) {
    return !event.summary() && !event.has(array) && !event.has(Array::simtrace) &&
           (array == Array::hit ? !event.has(Array::hitlite) : array == Array::hitlite && !event.has(Array::hit));
}

Domain domain_within(const StoredEvent& event, std::uint64_t index) {
    const std::uint64_t row = index * rows_in(Array::domain, {});
    StoredArray file = event.open(Array::domain);
    if (file.rows() <= row)
        throw InputError("{}: it is empty, and rec cannot be decoded without it", file.file().native());
    return file.read<Domain>(row, 1)[0];
}

bool has_whole_times(const StoredEvent& event, Array array) {
    if (array == Array::rec) return std::fabs(domain_within(event, 0).centre[3]) > kLateTime;
    const std::optional<Array> times = times_of(array);
    return times && event.has(*times);
}

/// The rows of one event within its array.
struct EventRows {
    std::uint32_t number;
    std::uint64_t first, end;
};

std::vector<EventRows> events_within(const StoredEvent& event, Array array, std::uint64_t rows) {
    if (event.run_file() == nullptr) return {{event.number(), 0, rows}};
    std::vector<EventRows> events;
    std::uint64_t first = 0;
    event.run_file()->for_each_event([&](const EventRecord& record) {
        events.push_back({record.totals.number, first, first + rows_in(array, record.totals)});
        first = events.back().end;
    });
    if (first != rows)
        throw InputError("{}: {} does not have the rows that events/ counts", event.folder().native(), name_of(array));
    return events;
}

/// Opticks leaves stale points in its arrays of them, which only seq tells from the rest.
std::optional<StoredArray> point_counts(const StoredEvent& event, Array array, std::uint64_t rows) {
    const bool points = ArraySet{Array::record, Array::rec, Array::prd}.has(array);
    if (!points || event.summary() || !event.has(Array::seq)) return std::nullopt;
    StoredArray seq = event.open(Array::seq);
    if (seq.rows() == rows) return seq;
    throw InputError("{}: it has {} rows and {} has {}; are they of one event?", seq.file().native(), seq.rows(),
                     name_of(array), rows);
}

/// Calls `take(chunk, event number)`, with each chunk of one event.
template <class Take>
void read_chunks(const StoredEvent& event, Array array, bool whole_times, const Take& take) {
    if (has_no_hits(event, array)) return;
    StoredArray stored = event.open(array);
    std::optional<StoredArray> seq = point_counts(event, array, stored.rows()), times;
    if (const std::optional<Array> name = times_of(array); name && event.has(*name)) times = event.open(*name);
    if (times && (times->rows() != stored.rows() || times->points() != stored.points()))
        throw InputError("{}: its times do not match {}; are they of one event?", times->file().native(),
                         name_of(array));
    const std::vector<EventRows> events = events_within(event, array, stored.rows());
    const bool has_tracks = event.run_file() != nullptr && array == Array::hit;
    const std::size_t row_bytes = max<std::size_t>(stored.row_bytes(), 1), points = stored.points();
    auto current = events.begin();
    stored.for_each_chunk<std::byte>([&](std::uint64_t first, std::span<const std::byte> bytes) {
        const std::size_t rows = bytes.size() / row_bytes;
        const std::vector<Sequence> histories = seq ? seq->read<Sequence>(first, rows) : std::vector<Sequence>{};
        const std::vector<double> whole = times ? times->read<double>(first, rows) : std::vector<double>{};
        std::vector<std::uint32_t> tracks(has_tracks ? rows : 0);
        if (has_tracks) event.run_file()->reader().read_layers("hit/track", first, std::span(tracks));
        for (std::size_t at = 0, count = 0; at < rows; at += count) {
            while (current->end <= first + at) ++current;
            count = min<std::uint64_t>(current->end - first, rows) - at;
            RowChunk chunk{array,
                           bytes.subspan(at * row_bytes, count * row_bytes),
                           first + at - current->first,
                           points,
                           histories,
                           array == Array::rec ? domain_within(event, current - events.begin()) : Domain{},
                           whole_times};
            if (!whole.empty()) chunk.times = std::span(whole).subspan(at * points, count * points);
            if (has_tracks) chunk.tracks = std::span(tracks).subspan(at, count);
            take(chunk, current->number);
        }
    });
}

}  // namespace

Exported export_array(const StoredEvent& stored, Array array, const fs::path& out, Progress& progress) {
    Exported done;
    std::uint64_t total = 0, without_file = 0;
    std::size_t points = 1;
    bool whole_times = false;
    const auto event_in = [&](const fs::path& folder) { return stored.is_run() ? StoredEvent(folder) : stored; };
    for (const fs::path& folder : stored.events()) {
        const StoredEvent event = event_in(folder);
        if (has_no_hits(event, array)) {
            ++without_file;
        } else {
            const StoredArray rows = event.open(array);
            if (total > 0) rows.require_points(points);
            total += rows.rows();
            points = rows.points();
            whole_times = whole_times || has_whole_times(event, array);
        }
        if (done.warnings.empty()) {
            if (const std::optional<std::string> warning = event.layout_warning()) done.warnings.push_back(*warning);
        }
        progress.check();
    }
    if (without_file == stored.events().size()) {
        done.warnings.push_back(fmt::format("{}: there is no {}.npy, which is how Opticks says that there were no hits",
                                            stored.folder().native(), name_of(array)));
    }
    progress.start(total);

    done.events = stored.run_file() != nullptr ? stored.run_file()->events() : stored.events().size();
    const bool labelled = stored.is_run() || stored.run_file() != nullptr;
    const std::unique_ptr<TableWriter> table =
        open_table(out, array, points, stored.is_run() || done.events > 1, done.warnings);
    const auto label = [&](std::uint32_t number) { return labelled ? std::optional(number) : std::nullopt; };
    RowChunk headings{.array = array, .whole_times = whole_times};
    if (stored.run_file() != nullptr && array == Array::hit) headings.tracks.emplace();
    table->add(headings, label(0));
    for (const fs::path& folder : stored.events()) {
        read_chunks(event_in(folder), array, whole_times, [&](const RowChunk& chunk, std::uint32_t event) {
            done.rows += table->add(chunk, label(event));
            progress.add(chunk.bytes.size() / max<std::size_t>(format_of(array, points).row_bytes, 1));
            progress.check();
        });
    }
    TableAttributes attributes;
    if (const std::optional<StoredSummary>& summary = stored.summary())
        attributes = {
            {"seed", summary->seed}, {"geometry_hash", summary->geometry_hash}, {"photons", summary->tallies.photons}};
    attributes.emplace_back("events", done.events);
    table->commit(attributes);
    return done;
}

}  // namespace lucerna
