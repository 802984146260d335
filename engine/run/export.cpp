#include "run/export.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/array_table.hpp"
#include "run/result_folder.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

/// Opticks writes no file for an event with no hits.
bool has_no_hits(const StoredEvent& event, Array array) {
    return !event.summary() && !event.has(array) && !event.has(Array::simtrace) &&
           (array == Array::hit ? !event.has(Array::hitlite) : array == Array::hitlite && !event.has(Array::hit));
}

Domain domain_within(const StoredEvent& event) {
    StoredArray file = event.open(Array::domain);
    if (file.rows() == 0)
        throw InputError("{}: it is empty, and rec cannot be decoded without it", file.file().native());
    return file.read<Domain>(0, 1)[0];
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

template <class Take>
void read_chunks(const StoredEvent& event, Array array, const Take& take) {
    if (has_no_hits(event, array)) return;
    StoredArray stored = event.open(array);
    std::optional<StoredArray> seq = point_counts(event, array, stored.rows());
    const Domain domain = array == Array::rec ? domain_within(event) : Domain{};
    stored.for_each_chunk<std::byte>([&](std::uint64_t first, std::span<const std::byte> bytes) {
        const std::size_t rows = bytes.size() / max<std::size_t>(stored.row_bytes(), 1);
        const std::vector<Sequence> histories = seq ? seq->read<Sequence>(first, rows) : std::vector<Sequence>{};
        take(RowChunk{array, bytes, first, stored.points(), histories, domain}, rows);
    });
}

}  // namespace

Exported export_array(const StoredEvent& stored, Array array, const fs::path& out, Progress& progress) {
    Exported done;
    std::uint64_t total = 0, without_file = 0;
    std::size_t points = 1;
    for (const fs::path& folder : stored.events()) {
        const StoredEvent event(folder);
        if (has_no_hits(event, array)) {
            ++without_file;
        } else {
            const StoredArray rows = event.open(array);
            total += rows.rows();
            points = rows.points();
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

    refuse_part_of_result(out);
    const std::unique_ptr<TableWriter> table = open_table(out, array, points, stored.is_run(), done.warnings);
    const auto label = [&](std::uint32_t number) { return stored.is_run() ? std::optional(number) : std::nullopt; };
    table->add({array}, label(0));
    for (const fs::path& folder : stored.events()) {
        const StoredEvent event(folder);
        read_chunks(event, array, [&](const RowChunk& chunk, std::size_t rows) {
            done.rows += table->add(chunk, label(event.number()));
            progress.add(rows);
            progress.check();
        });
    }
    TableAttributes attributes;
    if (const std::optional<StoredSummary>& summary = stored.summary())
        attributes = {
            {"seed", summary->seed}, {"geometry_hash", summary->geometry_hash}, {"photons", summary->tallies.photons}};
    attributes.emplace_back("events", std::uint64_t(stored.events().size()));
    table->commit(attributes);
    return done;
}

}  // namespace lucerna
