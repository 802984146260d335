// Writes an event in Opticks' layout, with Lucerna's own tables beside the arrays.
#pragma once

#include <map>

#include "io/npy.hpp"
#include "io/tally_tables.hpp"
#include "run/event_loop.hpp"
#include "setup/settings.hpp"

namespace lucerna {

/// Streams the saved arrays of one event into `folder`, which is a draft of `final_folder`.
class EventWriter final : public ArraySink {
public:
    /// `saved` may add times in double to the arrays of `settings`. They are kept only where some are late.
    EventWriter(std::filesystem::path folder, std::filesystem::path final_folder, const RunSettings& settings,
                const ArraySet& saved);

    void write(Array array, std::span<const std::byte> rows) override;
    /// Closes the arrays, and writes Opticks' index of them.
    void finish(const EventInput& input, std::uint64_t photons, const Scene& scene);

private:
    std::filesystem::path folder_, final_folder_;
    RunSettings settings_;
    std::map<Array, NpyWriter> arrays_;
    ArraySet early_times_;
};

/// Of the saved arrays that have a row for every photon or ray, whose size is so known before a run.
std::size_t bytes_per_photon(const RunSettings& settings);

/// Throws Error, naming `shown`, if those arrays of the run cannot fit the disk of `folder` `copies` times.
void check_disk_space(const std::filesystem::path& folder, const std::filesystem::path& shown, const Settings& setup,
                      const EventSeries& series, const Progress& progress, int copies);

/// Writes setup.toml, sensors.csv, summary.json and any detailed tallies: of one event, or the sums of a run.
void write_summary(const std::filesystem::path& folder, const std::filesystem::path& final_folder,
                   const Settings& setup, const SensorTable& sensors, const Provenance& provenance,
                   const InputHashes& inputs, const EventResult& result);

}  // namespace lucerna
