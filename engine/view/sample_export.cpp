#include "view/sample_export.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "io/array_table.hpp"
#include "readout/rec_domain.hpp"
#include "view/sample.hpp"

namespace lucerna::view {
namespace {

/// Passes one event's rows to a table.
class TableSink final : public ArraySink {
public:
    TableSink(TableWriter& table, const RowChunk& like, std::optional<std::uint32_t> event)
        : table_(table), chunk_(like), event_(event), has_times_(like.whole_times && times_of(like.array)) {}

    void write(Array array, std::span<const std::byte> rows) override {
        if (array == chunk_.array && !has_times_) return add(rows);
        if (array == chunk_.array) waiting_.insert(waiting_.end(), rows.begin(), rows.end());
        if (array != times_of(chunk_.array)) return;
        // Times in double follow the rows that they belong to.
        chunk_.times = {reinterpret_cast<const double*>(rows.data()), rows.size() / sizeof(double)};
        const std::size_t bytes =
            chunk_.times.size() / chunk_.points * format_of(chunk_.array, chunk_.points).row_bytes;
        add(std::span(waiting_).first(bytes));
        waiting_.erase(waiting_.begin(), waiting_.begin() + std::ptrdiff_t(bytes));
    }

    std::uint64_t rows_written = 0;

private:
    void add(std::span<const std::byte> rows) {
        chunk_.bytes = rows;
        rows_written += table_.add(chunk_, event_);
        chunk_.first += rows.size() / format_of(chunk_.array, chunk_.points).row_bytes;
    }

    TableWriter& table_;
    RowChunk chunk_;
    std::optional<std::uint32_t> event_;
    bool has_times_;
    std::vector<std::byte> waiting_;
};

}  // namespace

Exported export_events(Simulation& simulation, std::uint32_t events, const std::vector<Shard>& parts, Array array,
                       const std::filesystem::path& out, Progress& progress) {
    RunSettings settings = simulation.settings().run;
    settings.save = {array};
    settings.details = false;
    const bool by_point = settings.save.has_any({Array::record, Array::rec, Array::prd});
    RowChunk empty{.array = array, .points = by_point ? settings.max_record : 1};
    for (std::uint32_t i = 0; i < events && !empty.whole_times; ++i)
        empty.whole_times = accumulated_event(simulation, i, progress).may_be_late();
    if (empty.whole_times) settings.save = with_times(settings.save);
    const auto label = [&](std::uint32_t number) { return events > 1 ? std::optional(number) : std::nullopt; };

    const ArraySet of_whole_event{Array::genstep,       Array::domain, Array::seqnib_table, Array::hitmerged,
                                  Array::hitlitemerged, Array::pulse,  Array::digit,        Array::waveform};
    if (!parts.empty() && of_whole_event.has(array))
        throw InputError("{} is made from a whole event, and this one was stopped; run it to its end", name_of(array));

    Exported done;

    const std::unique_ptr<TableWriter> table = open_table(out, array, empty.points, events > 1, done.warnings);
    table->add(empty, label(0));
    std::uint64_t photons = 0;
    for (std::uint32_t i = 0; i < events; ++i) {
        const EventInput input = accumulated_event(simulation, i, progress);
        progress.enter_part(i, events);
        progress.start(input.count());
        if (array == Array::rec) empty.domain = domain_of(*simulation.scene(), input, settings.max_record);
        TableSink sink(*table, empty, label(input.number));
        for (const Shard part : parts.empty() ? std::vector<Shard>(1) : parts) {
            settings.shard = part;
            photons += simulation.runner().run(input, settings, sink, progress).tallies.photons;
        }
        done.rows += sink.rows_written;
    }
    table->commit({{"seed", settings.seed},
                   {"geometry_hash", fmt::format("{:016x}", simulation.scene()->geometry().hash())},
                   {"photons", photons},
                   {"events", std::uint64_t(events)}});
    return done;
}

}  // namespace lucerna::view
