// Writes a run as one HDF5 file, and keeps a checkpoint of a long one.
#pragma once

#include "core/stopwatch.hpp"
#include "run/run_file_part.hpp"

namespace lucerna {

/// The folder beside a run's file in which its finished events wait until the run has ended.
std::filesystem::path checkpoint_of(const std::filesystem::path& out);

/// An HDF5 file that is open does not survive a kill. So now and then the events so far are closed as a part of the
/// checkpoint, and the parts are joined at the end.
class RunFileWriter final : public Writer {
public:
    /// Throws InputError if it may not be written there.
    RunFileWriter(std::filesystem::path out, const WriterOptions& options);

    void choose_outputs(RunSettings& settings) const override { settings.save = with_times(settings.save); }
    bool takes_batches() const override { return true; }
    void begin_run(const RunPlan& plan, EventResult& resumed) override;
    ArraySink& begin_events(std::span<const EventInput> inputs) override;
    void end_events(std::span<const EventInput> inputs, const EventResult& result) override;
    void stop_run() override;
    void end_run(const EventResult& total) override;

private:
    std::filesystem::path part_path(std::size_t index) const;
    void resume(EventResult& resumed);
    void close_part();

    std::filesystem::path out_;
    WriterOptions options_;
    const RunPlan* plan_ = nullptr;
    std::string job_;
    InputHashes inputs_;
    std::size_t parts_ = 0;
    RowCounts rows_{};  ///< of the parts that are closed
    std::optional<RunFilePart> part_;
    EventResult part_sums_;
    Stopwatch since_;
};

}  // namespace lucerna
