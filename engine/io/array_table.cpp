#include "io/array_table.hpp"

#include <fmt/compile.h>

#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/npy.hpp"
#include "io/output_guard.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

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

    void commit(const TableAttributes& /*attributes*/) override { file_.commit(); }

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
    Hdf5Table(const fs::path& out, Array array) : file_(out), group_(name_of(array)) {}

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

    void commit(const TableAttributes& attributes) override {
        flush();
        file_.set_attribute("/", "creator", "Lucerna " LUCERNA_VERSION);
        for (const auto& [name, value] : attributes) file_.set_attribute("/", name, value);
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
            const std::string time =
                chunk.times.empty() ? fmt::format("{:g}", hit.time) : fmt::to_string(chunk.times[&hit - hits.data()]);
            file_.write(fmt::format("{} {:g}  {}  {}  {}  CreationProcessID={}\n", time, hit.wavelength,
                                    triple(hit.position), triple(hit.direction), triple(hit.polarisation), process));
        }
        return hits.size();
    }

    void commit(const TableAttributes& /*attributes*/) override { file_.commit(); }

private:
    OutputFile file_;
};

/// The rows as they are, one event after another.
class NpyTable final : public TableWriter {
public:
    NpyTable(const fs::path& out, const ArrayFormat& format)
        : draft_(out), file_(draft_.path(), format.dtype, format.row_shape, out), row_bytes_(format.row_bytes) {}

    std::size_t add(const RowChunk& chunk, std::optional<std::uint32_t> /*event*/) override {
        file_.write(chunk.bytes);
        return chunk.bytes.size() / max<std::size_t>(row_bytes_, 1);
    }

    void commit(const TableAttributes& /*attributes*/) override {
        file_.close();
        mark_npy(draft_.path());
        draft_.commit();
    }

private:
    Draft draft_;
    NpyWriter file_;
    std::size_t row_bytes_;
};

}  // namespace

std::vector<Column> columns_of(const RowChunk& chunk, std::optional<std::uint32_t> event) {
    std::vector<Column> columns = unpack_columns(chunk);
    if (event) columns.insert(columns.begin(), {"event", "", std::vector(columns[0].size(), *event)});
    if (chunk.tracks) columns.push_back({"track", "", std::vector(chunk.tracks->begin(), chunk.tracks->end())});
    return columns;
}

std::unique_ptr<TableWriter> open_table(const fs::path& out, Array array, std::size_t points, bool several_events,
                                        std::vector<std::string>& warnings) {
    using enum Array;
    const std::string extension = lower_case(out.extension().native());
    if (extension == ".csv") return std::make_unique<CsvTable>(out);
    if (extension == ".h5" || extension == ".hdf5") return std::make_unique<Hdf5Table>(out, array);
    if (extension == ".npy") {
        if (several_events)
            warnings.emplace_back("an .npy file has no event column; write .csv or .h5 to tell the events apart");
        return std::make_unique<NpyTable>(out, format_of(array, points));
    }
    if (extension == ".root")
        throw InputError("{}: ROOT files are written by Lucerna's Python package; use python -m lucerna tree",
                         out.native());
    if (extension != ".txt") {
        throw InputError("{}: the extension chooses the format; use .csv, .h5, .npy, or .txt for eic-opticks' hit text",
                         out.native());
    }
    if (!ArraySet{hit, hitlocal, hitmerged, photon, photonlocal, inphoton}.has(array)) {
        throw InputError("{}: eic-opticks' hit text holds whole photons, which {} does not; write it to .csv or .h5",
                         out.native(), name_of(array));
    }
    if (several_events)
        warnings.emplace_back("hit text has no event column; write .csv or .h5 to tell the events apart");
    if (array == hitmerged) warnings.emplace_back("hit text has no hit counts; write .csv or .h5 to keep them");
    return std::make_unique<HitText>(out);
}

}  // namespace lucerna
