// Reads event folders, Lucerna's or Opticks', and the files of runs. Arrays stay on disk until their rows are asked
// for.
#pragma once

#include <algorithm>
#include <optional>

#include "io/run_file.hpp"
#include "readout/tallies.hpp"
#include "run/summary_json.hpp"
#include "transport/arrays.hpp"

namespace lucerna {

/// One array on disk. `Element` is what a row holds: Photon, LitePhoton, Sequence, Genstep ... A row of record, rec or
/// prd holds points() of them.
class StoredArray {
public:
    using ReadRows = std::function<void(std::uint64_t, std::span<std::byte>)>;

    StoredArray(std::filesystem::path file, Array array, std::uint64_t rows, std::size_t points, ReadRows read)
        : file_(std::move(file)),
          rows_(rows),
          points_(points),
          row_bytes_(format_of(array, points).row_bytes),
          read_(std::move(read)) {}

    const std::filesystem::path& file() const { return file_; }
    std::uint64_t rows() const { return rows_; }
    std::size_t points() const { return points_; }
    /// As they are read, which is as format_of() says.
    std::size_t row_bytes() const { return row_bytes_; }

    /// For an event that is joined to others. Throws InputError.
    void require_points(std::size_t points) const;

    /// Fills `out` with whole rows from `first` on.
    void read(std::uint64_t first, std::span<std::byte> out) { read_(first, out); }

    /// As many of `count` rows from `first` on as there are.
    template <class Element>
    std::vector<Element> read(std::uint64_t first = 0, std::uint64_t count = UINT64_MAX) {
        std::vector<Element> found(min(count, rows() - min(first, rows())) * row_bytes_ / sizeof(Element));
        read(first, std::as_writable_bytes(std::span(found)));
        return found;
    }

    /// Calls `take(first_row, std::span<const Element>)` for each few megabytes, in order.
    template <class Element, class Take>
    void for_each_chunk(const Take& take) {
        const std::uint64_t step = 1 + kChunkBytes / max<std::size_t>(row_bytes_, 1);
        for (std::uint64_t first = 0; first < rows(); first += step) {
            const std::vector<Element> chunk = read<Element>(first, step);
            take(first, std::span(chunk));
        }
    }

    /// The rows 0, `stride`, 2 `stride` ...
    template <class Element>
    std::vector<Element> sample(std::uint64_t stride) {
        if (stride <= 1 || row_bytes_ == 0) return read<Element>();
        std::vector<Element> found((rows() + stride - 1) / stride * row_bytes_ / sizeof(Element));
        const std::span<std::byte> bytes = std::as_writable_bytes(std::span(found));
        // To start a read costs as much as so many bytes more, and far more in HDF5.
        const std::size_t seek_bytes = file_.extension() == ".npy" ? 8192 : kChunkBytes;
        const std::uint64_t at_once = stride * row_bytes_ < seek_bytes ? kChunkBytes / (stride * row_bytes_) : 1;
        for (std::uint64_t first = 0; first * stride < rows(); first += at_once) {
            const std::vector<std::byte> chunk = read<std::byte>(first * stride, (at_once - 1) * stride + 1);
            for (std::size_t i = 0; i * stride * row_bytes_ < chunk.size(); ++i)
                std::ranges::copy(std::span(chunk).subspan(i * stride * row_bytes_, row_bytes_),
                                  &bytes[(first + i) * row_bytes_]);
        }
        return found;
    }

private:
    static constexpr std::size_t kChunkBytes = std::size_t{4} << 20;

    std::filesystem::path file_;
    std::uint64_t rows_;
    std::size_t points_, row_bytes_;
    ReadRows read_;
};

/// A row of sensors.csv.
struct StoredSensor {
    SensorId id;
    std::string path;
    DVec3 position;
    std::uint64_t hits;
    double first_time;  ///< infinite with no hits
};

/// The folder of one event, or of a run of several; or a run's file, which reads like one event with the rows of all.
/// Every failure is an InputError that names the file.
class StoredEvent {
public:
    /// Refuses a folder that holds no event, or one of a newer format.
    explicit StoredEvent(std::filesystem::path folder);

    const std::filesystem::path& folder() const { return folder_; }
    /// The folders of its events, by number: A000, A001 ... of a run, which has no arrays of its own; else just this.
    const std::vector<std::filesystem::path>& events() const { return events_; }
    bool is_run() const { return events_.size() != 1 || events_[0] != folder_; }
    std::uint32_t number() const { return number_; }
    /// Null unless it is the whole of one.
    const RunFile* run_file() const { return is_one_of_file_ ? nullptr : file_.get(); }

    const ArraySet& arrays() const { return arrays_; }
    bool has(Array array) const { return arrays_.has(array); }
    /// Times in double that were not saved come from the floats. If it is absent, the message says which arrays there
    /// are.
    StoredArray open(Array array) const;

    /// Absent from Opticks' folders. A run's holds the sums of its events.
    const std::optional<StoredSummary>& summary() const { return summary_; }
    /// These four are empty if the folder has no such file.
    std::string text(const std::string& name) const;
    std::vector<StoredSensor> sensors() const;
    std::vector<std::string> boundary_names() const;
    /// The rows below the header of one of its tables, such as "losses.csv", with the text as it was before quoting.
    std::vector<std::vector<std::string>> table(std::string_view name) const;

    /// A warning if its photons look like those of an older Opticks, whose integer fields lie elsewhere.
    std::optional<std::string> layout_warning() const;

private:
    friend class StoredRun;

    void refuse_missing_events() const;

    std::filesystem::path folder_;
    std::shared_ptr<const RunFile> file_;
    std::vector<std::filesystem::path> events_;
    std::uint32_t number_ = 0;
    ArraySet arrays_;
    std::optional<StoredSummary> summary_;
    // Of one event of a file, or of the sum of some folders.
    std::function<StoredArray(Array)> open_part_;
    bool is_one_of_file_ = false;
};

}  // namespace lucerna
