// Fills one HDF5 file with some consecutive events: a whole run, or a part of its checkpoint.
#pragma once

#include "io/run_file.hpp"
#include "run/event_loop.hpp"
#include "run/hit_tracks.hpp"

namespace lucerna {

/// How many rows each array has.
using RowCounts = std::array<std::uint64_t, kArrayCount>;

class RunFilePart final : public ArraySink {
public:
    /// `rows_before` are those of the run's earlier parts.
    RunFilePart(const std::filesystem::path& target, const RunPlan& plan, const RowCounts& rows_before);

    void begin_events(std::span<const EventInput> inputs);
    void write(Array array, std::span<const std::byte> rows) override;
    void end_events(std::span<const EventInput> inputs, const EventResult& result);
    /// Takes back all that was written since the last end_events().
    void drop_unfinished();
    /// Adds all the rows of an earlier part. Throws Interrupted.
    void copy_from(const RunFile& part);

    std::size_t events() const { return events_; }
    /// With those before it.
    const RowCounts& rows() const { return rows_; }

    /// Writes the setup, the sensors and the summary. The file then appears, as `place` if that is given.
    void commit(const EventResult& sums, std::size_t events, const InputHashes& inputs, const std::string& job,
                const std::filesystem::path& place = {});

private:
    void put(Array array, std::span<const std::byte> rows);
    void flush();
    void label_hits(std::uint32_t event, std::uint32_t track);
    void flush_labels();
    void write_sensors(const Tallies& tallies);

    const RunPlan& plan_;
    ArraySet saved_;
    Hdf5Writer file_;
    std::unique_ptr<Backend> threads_;
    RowCounts rows_before_, rows_;
    std::size_t events_ = 0;

    // Small pieces are gathered, since each call of the library has its cost.
    std::map<Array, std::vector<std::byte>> pending_;
    std::vector<std::uint32_t> hit_events_, hit_tracks_;
    std::vector<EventRecord> records_;
    std::map<Array, std::vector<std::uint64_t>> first_rows_;

    /// A lone event's hits are labelled as they come. Those of several wait until their counts are known, and keep
    /// their photons' indices if that is needed to find their tracks.
    std::optional<HitTracks> lone_tracks_;
    std::uint32_t lone_event_ = 0;
    bool keeps_indices_ = false;
    std::vector<std::uint32_t> indices_;
};

}  // namespace lucerna
