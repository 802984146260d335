#include "run/export.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "io/hdf5.hpp"
#include "io/opticks/columns.hpp"
#include "run/result_folder.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

/// Takes an array's chunks in order, the first of them empty.
class TableWriter {
public:
    TableWriter() = default;
    TableWriter(const TableWriter&) = delete;
    TableWriter& operator=(const TableWriter&) = delete;
    virtual ~TableWriter() = default;

    /// `event` is absent unless the table spans a run. Returns how many rows that made.
    virtual std::size_t add(const RowChunk& chunk, std::optional<std::uint32_t> event) = 0;
    virtual void commit() = 0;
};

std::vector<Column> columns_of(const RowChunk& chunk, std::optional<std::uint32_t> event) {
    std::vector<Column> columns = unpack_columns(chunk);
    if (event) columns.insert(columns.begin(), {"event", "", std::vector(columns[0].size(), *event)});
    return columns;
}

class CsvTable final : public TableWriter {
public:
    explicit CsvTable(const fs::path& out) : file_(out) {}

    std::size_t add(const RowChunk& chunk, std::optional<std::uint32_t> event) override {
        const std::vector<Column> columns = columns_of(chunk, event);
        fmt::memory_buffer text;
        const auto add_line = [&](const auto& add_cell) {
            for (const Column& column : columns) {
                add_cell(column);
                text.push_back(&column == &columns.back() ? '\n' : ',');
            }
        };
        if (!std::exchange(has_header_, true)) add_line([&](const Column& column) { text.append(column.name); });
        for (std::size_t row = 0, rows = columns[0].size(); row < rows; ++row) {
            add_line([&](const Column& column) {
                std::visit([&](const auto& values) { append(text, values, row); }, column.values);
            });
        }
        file_.write(std::string_view(text.data(), text.size()));
        return columns[0].size();
    }

    void commit() override { file_.commit(); }

private:
    /// A float gets the fewest digits that read back as the same float.
    template <class Number>
    static void append(fmt::memory_buffer& text, const std::vector<Number>& values, std::size_t row) {
        if (!std::isnan(values[row])) fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), values[row]);
    }
    /// The texts are Lucerna's own labels, and need no quotes.
    static void append(fmt::memory_buffer& text, const TextValues& values, std::size_t row) {
        text.append(values.texts[row]);
    }

    OutputFile file_;
    bool has_header_ = false;
};

/// A group named after the array, with a dataset for each column.
class Hdf5Table final : public TableWriter {
public:
    Hdf5Table(const fs::path& out, const StoredEvent& stored, Array array) : file_(out), group_(name_of(array)) {
        file_.set_attribute("/", "creator", "Lucerna " LUCERNA_VERSION);
        if (const std::optional<StoredSummary>& summary = stored.summary()) {
            file_.set_attribute("/", "seed", summary->seed);
            file_.set_attribute("/", "geometry_hash", summary->geometry_hash);
            file_.set_attribute("/", "photons", summary->tallies.photons);
        }
        file_.set_attribute("/", "events", std::uint64_t(stored.events().size()));
    }

    std::size_t add(const RowChunk& chunk, std::optional<std::uint32_t> event) override {
        const std::vector<Column> columns = columns_of(chunk, event);
        pending_.resize(columns.size());
        for (std::size_t i = 0; i < columns.size(); ++i) {
            pending_[i].name = columns[i].name;
            pending_[i].unit = columns[i].unit;
            std::visit([&](const auto& values) { pending_[i].add(values); }, columns[i].values);
        }
        // Small events are gathered, since each write to the library has its cost.
        if (pending_[0].bytes.size() >= kRowsPerWrite * pending_[0].value_bytes) flush();
        return columns[0].size();
    }

    void commit() override {
        flush();
        file_.commit();
    }

private:
    static constexpr std::size_t kRowsPerWrite = 1 << 16;

    struct Pending {
        std::string name, unit;
        char kind = 0;
        std::size_t value_bytes = 1;
        std::vector<std::byte> bytes;

        void add(const Hdf5Values& values) {
            kind = values.kind;
            value_bytes = values.value_bytes;
            bytes.insert(bytes.end(), values.bytes.begin(), values.bytes.end());
        }
        void add(const TextValues& values) {
            std::string padded(values.size() * values.width, '\0');
            for (std::size_t i = 0; i < values.size(); ++i)
                values.texts[i].copy(&padded[i * values.width], values.width);
            add({'S', values.width, std::as_bytes(std::span(padded))});
        }
    };

    void flush() {
        for (Pending& column : pending_) {
            file_.append(group_ + '/' + column.name, {column.kind, column.value_bytes, column.bytes}, column.unit);
            column.bytes.clear();
        }
    }

    Hdf5Writer file_;
    std::string group_;
    std::vector<Pending> pending_;
};

class HitText final : public TableWriter {
public:
    explicit HitText(const fs::path& out) : file_(out) {}

    std::size_t add(const RowChunk& chunk, std::optional<std::uint32_t> /*event*/) override {
        const std::span hits(reinterpret_cast<const Photon*>(chunk.bytes.data()), chunk.bytes.size() / sizeof(Photon));
        const auto triple = [](Vec3 v) { return fmt::format("({:g}, {:g}, {:g})", v.x, v.y, v.z); };
        for (const Photon& hit : hits) {
            const auto has = [&](Flag flag) { return (hit.flag_mask & bit(flag)) != 0; };
            const int process = has(Flag::cerenkov) ? 0 : has(Flag::scintillation) ? 1 : -1;
            file_.write(fmt::format("{:g} {:g}  {}  {}  {}  CreationProcessID={}\n", hit.time, hit.wavelength,
                                    triple(hit.position), triple(hit.direction), triple(hit.polarisation), process));
        }
        return hits.size();
    }

    void commit() override { file_.commit(); }

private:
    OutputFile file_;
};

std::unique_ptr<TableWriter> open_table(const StoredEvent& stored, Array array, const fs::path& out,
                                        std::vector<std::string>& warnings) {
    using enum Array;
    refuse_part_of_result(out);
    const std::string extension = lower_case(out.extension().native());
    if (extension == ".csv") return std::make_unique<CsvTable>(out);
    if (extension == ".h5" || extension == ".hdf5") return std::make_unique<Hdf5Table>(out, stored, array);
    if (extension != ".txt") {
        throw InputError("{}: the extension chooses the format; use .csv, .h5, or .txt for eic-opticks' hit text",
                         out.native());
    }
    if (!ArraySet{hit, hitlocal, hitmerged, photon, photonlocal, inphoton}.has(array)) {
        throw InputError("{}: eic-opticks' hit text holds whole photons, which {} does not; write it to .csv or .h5",
                         out.native(), name_of(array));
    }
    if (stored.is_run())
        warnings.emplace_back("hit text has no event column; write .csv or .h5 to tell the events apart");
    if (array == hitmerged) warnings.emplace_back("hit text has no hit counts; write .csv or .h5 to keep them");
    return std::make_unique<HitText>(out);
}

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
    for (const fs::path& folder : stored.events()) {
        const StoredEvent event(folder);
        if (has_no_hits(event, array)) {
            ++without_file;
        } else {
            total += event.open(array).rows();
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

    const std::unique_ptr<TableWriter> table = open_table(stored, array, out, done.warnings);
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
    table->commit();
    return done;
}

}  // namespace lucerna
