#include "run/stored_event.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/text_file.hpp"
#include "core/words.hpp"
#include "io/csv.hpp"
#include "io/npy.hpp"
#include "io/opticks/hit_columns.hpp"
#include "run/result_folder.hpp"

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

/// A float64 photon's integer cells are either widened as integers, or went through the conversion as floats.
std::uint32_t narrowed(std::uint64_t bits, std::size_t cell) {
    const bool integer = cell == 7 || cell >= 12;
    return integer && bits >> 32 == 0 ? std::uint32_t(bits) : float_bits(float(std::bit_cast<double>(bits)));
}

/// How many points a row has, in an array of this shape.
std::size_t points_in(Array array, std::span<const std::size_t> shape) {
    return ArraySet{record, rec, prd, record_time, waveform}.has(array) && shape.size() > 1 ? shape[1] : 1;
}

/// Throws InputError unless the file has that array's type and shape. Photons may also be float64.
StoredArray open_npy(const fs::path& file, Array array) {
    const auto npy = std::make_shared<NpyReader>(file);
    const std::vector<std::uint64_t>& shape = npy->shape();
    const std::size_t points = points_in(array, shape);
    const ArrayFormat format = format_of(array, points);
    const bool photons = ArraySet{inphoton, photon, photonlocal, hit, hitlocal, hitmerged, record}.has(array);
    const bool typed = npy->type() == format.dtype.substr(1) || (photons && npy->type() == "f8");
    if (!typed || shape.empty() || !std::ranges::equal(std::span(shape).subspan(1), format.row_shape)) {
        throw InputError("{}: it holds {}, but {} is {} with rows of shape ({}); is it another array under this name?",
                         file.native(), npy->description(), name_of(array), format.dtype,
                         fmt::join(format.row_shape, ", "));
    }
    const auto read = [npy, is_wide = npy->row_bytes() != format.row_bytes](std::uint64_t first,
                                                                            std::span<std::byte> out) {
        if (!is_wide) return npy->read(first, out);
        std::vector<std::uint64_t> wide(out.size() / sizeof(float));
        npy->read(first, std::as_writable_bytes(std::span(wide)));
        for (std::size_t i = 0; i < wide.size(); ++i) {
            const std::uint32_t cell = narrowed(wide[i], i % 16);
            std::memcpy(&out[i * sizeof cell], &cell, sizeof cell);
        }
    };
    return {file, array, npy->rows(), points, read};
}

StoredArray open_dataset(const std::shared_ptr<const RunFile>& file, Array array) {
    const std::string name = dataset_of(array, file->arrays());
    const std::vector<std::size_t> shape = file->reader().shape(array == hit ? "hit/photon" : name);
    const std::size_t points = points_in(array, shape);
    if (shape.empty() || points == 0 ||
        (array != hit && !std::ranges::equal(std::span(shape).subspan(1), format_of(array, points).row_shape)))
        throw InputError("{}: '{}' has the shape ({}), which Lucerna does not write; restore the file",
                         file->path().native(), name, fmt::join(shape, ", "));
    const auto read = [file, name, array, dtype = format_of(array, points).dtype](std::uint64_t first,
                                                                                  std::span<std::byte> out) {
        if (array == hit)
            return read_hit_columns(file->reader(), first,
                                    {reinterpret_cast<Photon*>(out.data()), out.size() / sizeof(Photon)});
        file->reader().read_rows(name, first, {dtype[1], std::size_t(dtype[2] - '0'), out}, out.data());
    };
    return {file->path(), array, shape[0], points, read};
}

StoredArray times_in(StoredArray rows, Array times) {
    const std::size_t point_bytes = rows.row_bytes() / max<std::size_t>(rows.points(), 1);
    const std::size_t offset = point_bytes == sizeof(Photon) ? offsetof(Photon, time) : offsetof(LitePhoton, time);
    const auto read = [=](std::uint64_t first, std::span<std::byte> out) mutable {
        const std::vector<std::byte> points = rows.read<std::byte>(first, out.size() / sizeof(double) / rows.points());
        for (std::size_t i = 0; i < points.size() / point_bytes; ++i) {
            const double time = *reinterpret_cast<const float*>(&points[i * point_bytes + offset]);
            std::memcpy(&out[i * sizeof time], &time, sizeof time);
        }
    };
    return {rows.file(), times, rows.rows(), rows.points(), read};
}

}  // namespace

void StoredArray::require_points(std::size_t points) const {
    if (points_ == points) return;
    throw InputError("{}: its rows have {} points, and those of other events {}; are they of one run?", file_.native(),
                     points_, points);
}

StoredEvent::StoredEvent(fs::path folder) : folder_(std::move(folder)) {
    if (!folder_.has_filename() && folder_.has_relative_path()) folder_ = folder_.parent_path();
    std::error_code failure;
    if (is_hdf5(folder_) && !is_draft(folder_)) {
        file_ = std::make_shared<const RunFile>(folder_);
        summary_ = parse_summary(file_->text("summary.json"), folder_);
        arrays_ = file_->arrays();
        number_ = summary_->event;
        events_ = {folder_};
        return;
    }
    if (is_file(folder_))
        throw InputError("{}: this is a file; give the event folder that holds it, or a run's .h5 file",
                         folder_.native());
    if (const fs::directory_iterator listing(folder_, failure); failure)
        throw InputError("{}: cannot open this event folder: {}", folder_.native(), failure.message());

    if (is_draft(folder_))
        throw InputError("{}: this is the unfinished work of a run that is going on, or was killed", folder_.native());
    if (is_file(folder_ / "summary.json")) summary_ = parse_summary(text("summary.json"), folder_ / "summary.json");
    arrays_ = arrays_within(folder_);
    number_ = summary_ ? summary_->event : opticks_number(folder_);
    if (arrays_.list().empty()) events_ = events_within(folder_);
    // Of an earlier and longer run, overwriting leaves folders that hold only the user's own files.
    if (summary_ && (summary_->events == 1 || events_.size() > summary_->events))
        std::erase_if(events_, [](const fs::path& event) { return !is_file(event / "summary.json"); });
    if (summary_ && summary_->events > max<std::size_t>(events_.size(), 1)) refuse_missing_events();
    if (!events_.empty()) return;
    if (arrays_.list().empty() && !summary_ && !is_file(folder_ / "NPFold_index.txt")) {
        throw InputError("{}: it holds no event: no summary.json, no array such as hit.npy, and no folder such as A000",
                         folder_.native());
    }
    events_ = {folder_};
}

void StoredEvent::refuse_missing_events() const {
    // A table of steps may skip numbers, so a gap is only the likeliest.
    const StoredSummary summary = summary_.value_or(StoredSummary{});
    std::vector<std::string> gaps;
    for (std::uint64_t number = summary.event, found = 0;
         gaps.size() < min<std::size_t>(summary.events - events_.size(), 5); ++number) {
        const std::string name = event_folder_name(std::uint32_t(number));
        found < events_.size() && events_[found].filename() == name ? void(++found) : gaps.push_back(name);
    }
    throw InputError(
        "{}: this run had {} events, and only {} are there; restore the missing ones, such as {}, or give one event's "
        "folder",
        folder_.native(), summary.events, events_.size(), fmt::join(gaps, ", "));
}

std::string StoredEvent::text(const std::string& name) const {
    return file_ ? file_->text(name) : is_file(folder_ / name) ? read_text_file(folder_ / name) : "";
}

StoredArray StoredEvent::open(Array array) const {
    if (has(array) && open_part_) return open_part_(array);
    if (has(array)) return file_ ? open_dataset(file_, array) : open_npy(folder_ / file_name(array), array);
    for (const Array saved : arrays_.list()) {
        if (times_of(saved) == array) return times_in(open(saved), array);
    }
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
    std::vector<std::vector<std::string>> rows = csv_rows(text(std::string(name)));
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
    if (is_one_of_file_) return sensors;
    if (file_) {
        const std::vector<std::string> paths = file_->reader().read_texts("sensors/path");
        const auto column = [&]<class Number>(const char* name, Number /*kind*/) {
            std::vector<Number> values = file_->reader().read<Number>(fmt::format("sensors/{}", name));
            if (values.size() == paths.size()) return values;
            throw InputError("{}: the columns of its sensors differ in length; restore the file", folder_.native());
        };
        const auto ids = column("id", std::uint32_t{});
        const auto hits = column("hits", std::uint64_t{});
        const auto x = column("x", 0.0), y = column("y", 0.0), z = column("z", 0.0), times = column("first_time", 0.0);
        for (std::size_t i = 0; i < paths.size(); ++i)
            sensors.push_back({SensorId(ids[i]), paths[i], {x[i], y[i], z[i]}, hits[i], times[i]});
    }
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
                           hits > 0 ? cell(6, 0.0) : HUGE_VAL});
    }
    return sensors;
}

std::vector<std::string> StoredEvent::boundary_names() const {
    if (!file_) return read_lines(folder_ / "bnd_names.txt");
    return split_list(trim(text("bnd_names.txt")), '\n');
}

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
