// The one file that holds a run of any number of events. docs/files.md describes it.
#pragma once

#include "io/hdf5.hpp"
#include "readout/tallies.hpp"
#include "source/event_input.hpp"

namespace lucerna {

/// The one written, and the newest that is read.
inline constexpr std::uint64_t kRunFileFormat = 1;

/// Whether an output of this name is one file, and not a folder.
bool names_run_file(const std::filesystem::path& path);
/// Whether it exists, and says that it holds a run.
bool is_run_file(const std::filesystem::path& path);

/// Where an array lies in the file. The hits are a group of columns, and their times one of those.
std::string dataset_of(Array array, const ArraySet& saved);

/// A row of events/.
struct EventRecord {
    EventTotals totals;
    EventVertex vertex;
};

/// Calls `visit(name, unit, field)` for each column of events/ that a record holds.
template <class Record, class Visit>
void for_each_event_column(Record& record, bool with_response, const Visit& visit) {
    auto& [totals, vertex] = record;
    visit("event", "", totals.number);
    visit("x", "mm", vertex.position.x);
    visit("y", "mm", vertex.position.y);
    visit("z", "mm", vertex.position.z);
    visit("dx", "", vertex.direction.x);
    visit("dy", "", vertex.direction.y);
    visit("dz", "", vertex.direction.z);
    visit("time", "ns", vertex.time);
    visit("energy", "MeV", vertex.energy_mev);
    visit("gensteps", "", totals.gensteps);
    visit("photons", "", totals.photons);
    visit("steps", "", totals.steps);
    visit("hits", "", totals.hits);
    visit("merged_hits", "", totals.merged_hits);
    visit("first_time", "ns", totals.first_time);
    for (int fate = 0; fate < kFateCount; ++fate) visit(name_of(Fate(fate)), "", totals.fates[fate]);
    visit("born_outside", "", totals.born_outside);
    if (!with_response) return;
    visit("pulses", "", totals.response.pulses);
    visit("digits", "", totals.response.digits);
    visit("waveforms", "", totals.response.waveforms);
    visit("charge", "pe", totals.response.charge);
    visit("first_digit_time", "ns", totals.response.first_time);
    visit("trigger_time", "ns", totals.response.trigger_time);
    visit("hits_outside_window", "", totals.response.hits_outside);
}

/// Every failure is an InputError that names the file.
class RunFile {
public:
    /// Refuses a file that holds no run, or one of a newer format.
    explicit RunFile(const std::filesystem::path& file);

    const std::filesystem::path& path() const { return path_; }
    const Hdf5Reader& reader() const { return reader_; }
    const ArraySet& arrays() const { return arrays_; }
    /// Such as "setup.toml" or "losses.csv", as a folder would hold it; empty if there is none.
    std::string text(const std::string& name) const;

    std::size_t events() const { return reader_.rows("events/event"); }
    /// Calls `take` for each event, in order.
    void for_each_event(const std::function<void(const EventRecord&)>& take) const;
    /// At most `count` of them, from the row `first` on.
    std::vector<EventRecord> read_events(std::size_t first, std::size_t count) const;

private:
    std::filesystem::path path_;
    Hdf5Reader reader_;
    ArraySet arrays_;
};

}  // namespace lucerna
