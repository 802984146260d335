#include "run/stored_event.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/text_file.hpp"
#include "core/words.hpp"
#include "io/csv.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;
using enum Array;

bool is_file(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
}

/// The number in a name such as A012. B is for the Geant4 twins of Opticks' events.
std::optional<std::uint32_t> number_in(const fs::path& folder, char letter) {
    const std::string name = folder.filename();
    return name.size() > 3 && name[0] == letter ? parse_exactly<std::uint32_t>(std::string_view(name).substr(1))
                                                : std::nullopt;
}

std::vector<fs::path> events_within(const fs::path& folder) {
    for (const char letter : {'A', 'B'}) {
        std::vector<fs::path> found;
        std::error_code ignored;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
            if (number_in(entry.path(), letter) && entry.is_directory(ignored)) found.push_back(entry.path());
        }
        std::ranges::sort(found, {}, [letter](const fs::path& path) { return *number_in(path, letter); });
        if (!found.empty()) return found;
    }
    return {};
}

std::string file_name(Array array) { return fmt::format("{}.npy", name_of(array)); }

/// As in Opticks, the index decides if there is one.
ArraySet arrays_within(const fs::path& folder) {
    const bool indexed = is_file(folder / "NPFold_index.txt");
    const std::vector<std::string> index = read_lines(folder / "NPFold_index.txt");
    ArraySet found;
    for (std::size_t i = 0; i < kArrayCount; ++i) {
        const std::string name = file_name(Array(i));
        if (indexed ? std::ranges::count(index, name) > 0 : is_file(folder / name)) found.add(Array(i));
    }
    return found;
}

std::uint32_t opticks_number(const fs::path& folder) {
    for (const std::string_view line : read_lines(folder / "NPFold_meta.txt")) {
        if (line.starts_with("index:")) return parse_exactly<std::uint32_t>(trim(line.substr(6))).value_or(0);
    }
    return number_in(folder, 'A').value_or(number_in(folder, 'B').value_or(0));
}

StoredSummary summary_from(const nlohmann::json& json, const fs::path& file) {
    StoredSummary summary;
    const int format = json.at("format");
    if (format > kEventFormat) {
        throw InputError(
            "{}: it is in format {}, from Lucerna {}; this is {}, which reads up to format {}, so update it",
            file.native(), format, json.value("version", "of a later version"), LUCERNA_VERSION, kEventFormat);
    }
    const auto take = [&json](const char* key, auto& value) { json.at(key).get_to(value); };
    take("version", summary.version);
    take("backend", summary.backend);
    take("device", summary.device);
    take("geometry_hash", summary.geometry_hash);
    take("seed", summary.seed);
    take("launches", summary.launches);
    take("photons", summary.tallies.photons);
    take("steps", summary.tallies.steps);
    take("hits", summary.tallies.hits);
    summary.event = json.value("event", summary.event);
    summary.events = json.value("events", summary.events);
    summary.tallies.recoveries = json.value("recoveries", std::uint64_t{0});
    summary.tallies.rays = json.value("rays", std::uint64_t{0});
    summary.tallies.rays_missed = json.value("rays_missed", std::uint64_t{0});
    for (int fate = 0; fate < kFateCount; ++fate)
        summary.tallies.fates[fate] = json.at("fates").at(name_of(Fate(fate)));
    summary.load_seconds = json.at("seconds").at("load");
    summary.transport_seconds = json.at("seconds").at("transport");
    summary.event_seconds = json.at("seconds").at("event");
    return summary;
}

std::optional<StoredSummary> read_summary(const fs::path& file) {
    if (!is_file(file)) return std::nullopt;
    try {
        return summary_from(nlohmann::json::parse(read_text_file(file)), file);
    } catch (const nlohmann::json::exception& error) {
        const std::string_view what = error.what();
        throw InputError("{}: {}; this is not as Lucerna wrote it, so restore it or remove it", file.native(),
                         trim(what.substr(what.find(']') + 1)));
    }
}

/// A float64 photon's integer cells are either widened as integers, or went through the conversion as floats.
std::uint32_t narrowed(std::uint64_t bits, std::size_t cell) {
    const bool integer = cell == 7 || cell >= 12;
    return integer && bits >> 32 == 0 ? std::uint32_t(bits) : float_bits(float(std::bit_cast<double>(bits)));
}

}  // namespace

StoredArray::StoredArray(const fs::path& file, Array array) : npy_(file) {
    const std::vector<std::uint64_t>& shape = npy_.shape();
    if (ArraySet{record, rec, prd}.has(array) && shape.size() > 1) points_ = shape[1];
    const ArrayFormat format = format_of(array, points_);
    row_bytes_ = format.row_bytes;

    const bool photons = ArraySet{inphoton, photon, photonlocal, hit, hitlocal, hitmerged, record}.has(array);
    const bool typed = npy_.type() == format.dtype.substr(1) || (photons && npy_.type() == "f8");
    if (!typed || shape.empty() || !std::ranges::equal(std::span(shape).subspan(1), format.row_shape)) {
        throw InputError("{}: it holds {}, but {} is {} with rows of shape ({}); is it another array under this name?",
                         file.native(), npy_.description(), name_of(array), format.dtype,
                         fmt::join(format.row_shape, ", "));
    }
}

void StoredArray::read(std::uint64_t first, std::span<std::byte> out) {
    if (npy_.row_bytes() == row_bytes_) return npy_.read(first, out);
    std::vector<std::uint64_t> wide(out.size() / sizeof(float));
    npy_.read(first, std::as_writable_bytes(std::span(wide)));
    for (std::size_t i = 0; i < wide.size(); ++i) {
        const std::uint32_t cell = narrowed(wide[i], i % 16);
        std::memcpy(&out[i * sizeof cell], &cell, sizeof cell);
    }
}

StoredEvent::StoredEvent(fs::path folder) : folder_(std::move(folder)) {
    if (!folder_.has_filename() && folder_.has_relative_path()) folder_ = folder_.parent_path();
    std::error_code failure;
    if (is_file(folder_)) throw InputError("{}: this is a file; give the event folder that holds it", folder_.native());
    if (const fs::directory_iterator listing(folder_, failure); failure)
        throw InputError("{}: cannot open this event folder: {}", folder_.native(), failure.message());

    if (is_draft(folder_))
        throw InputError("{}: this is the unfinished work of a run that is going on, or was killed", folder_.native());
    summary_ = read_summary(folder_ / "summary.json");
    arrays_ = arrays_within(folder_);
    number_ = summary_ ? summary_->event : opticks_number(folder_);
    if (arrays_.list().empty()) events_ = events_within(folder_);
    // Of an earlier and longer run, overwriting leaves folders that hold only the user's own files.
    if (summary_ && (summary_->events == 1 || events_.size() > summary_->events))
        std::erase_if(events_, [](const fs::path& event) { return !is_file(event / "summary.json"); });
    if (!events_.empty()) return;
    if (arrays_.list().empty() && !summary_ && !is_file(folder_ / "NPFold_index.txt")) {
        throw InputError("{}: it holds no event: no summary.json, no array such as hit.npy, and no folder such as A000",
                         folder_.native());
    }
    events_ = {folder_};
}

StoredArray StoredEvent::open(Array array) const {
    if (has(array)) return {folder_ / file_name(array), array};
    if (is_run()) {
        throw InputError("{}: this is a run of {} events; give the folder of one, such as {}", folder_.native(),
                         events_.size(), events_[0].native());
    }
    std::vector<std::string_view> names;
    for (const Array saved : arrays_.list()) names.push_back(name_of(saved));
    throw InputError("{}: {} was not saved; it has {}{}", folder_.native(), name_of(array),
                     names.empty() ? "no arrays" : fmt::to_string(fmt::join(names, ", ")),
                     summary_ ? fmt::format(", so run it again with {} in run.save", name_of(array)) : "");
}

std::vector<std::vector<std::string>> StoredEvent::table(std::string_view name) const {
    const fs::path file = folder_ / name;
    if (!is_file(file)) return {};
    std::vector<std::vector<std::string>> rows = csv_rows(read_text_file(file));
    for (std::size_t row = 1; row < rows.size(); ++row) {
        if (rows[row].size() == rows[0].size()) continue;
        throw InputError("{}:{}: this row has {} cells and the header {}; restore the file as Lucerna wrote it",
                         file.native(), row + 1, rows[row].size(), rows[0].size());
    }
    if (!rows.empty()) rows.erase(rows.begin());
    return rows;
}

std::vector<StoredSensor> StoredEvent::sensors() const {
    std::vector<StoredSensor> sensors;
    for (const std::vector<std::string>& row : table("sensors.csv")) {
        const auto cell = [&]<class Number>(std::size_t column, Number /*kind*/) {
            const std::optional<Number> value = row.size() >= 7 ? parse_exactly<Number>(row[column]) : std::nullopt;
            if (value) return *value;
            throw InputError(
                "{}:{}: this row is not id,path,x,y,z,hits,first_time; restore the file as Lucerna wrote it",
                (folder_ / "sensors.csv").native(), sensors.size() + 2);
        };
        const auto hits = cell(5, std::uint64_t{});
        sensors.push_back({SensorId(cell(0, std::uint32_t{})),
                           row[1],
                           {cell(2, 0.0), cell(3, 0.0), cell(4, 0.0)},
                           hits,
                           hits > 0 ? cell(6, 0.0f) : kInfinity});
    }
    return sensors;
}

std::vector<std::string> StoredEvent::boundary_names() const { return read_lines(folder_ / "bnd_names.txt"); }

std::optional<std::string> StoredEvent::layout_warning() const {
    if (summary_ || !arrays_.has_any({hit, photon})) return std::nullopt;
    const std::vector<Photon> some = open(has(hit) ? hit : photon).read<Photon>(0, 1000);
    const auto is_old = [](const Photon& one) {
        // TO was once the bit that NA is now, and the orientation was once the top bit of the index.
        const bool born = (one.flag_mask & 7) != 0;
        return (!born && (one.flag_mask & bit(Flag::abort)) != 0) || (one.hit_count() == 0 && one.index_low >> 31 != 0);
    };
    if (std::ranges::none_of(some, is_old)) return std::nullopt;
    return fmt::format(
        "{}: this looks like the work of an Opticks older than v0.5.5; positions, times, directions and wavelengths "
        "read correctly, but flags, indices and orientations may not",
        folder_.native());
}

}  // namespace lucerna
