#pragma once

#include <filesystem>
#include <memory>
#include <span>

namespace lucerna {

class ArraySink;
struct EventInput;
struct EventResult;
struct RunPlan;
struct RunSettings;

/// Takes the results of one run as they come, so that they need not fit in memory.
class Writer {
public:
    Writer() = default;
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    virtual ~Writer() = default;

    // A Simulation calls these, in this order.

    /// May change which arrays and tallies are made.
    virtual void choose_outputs(RunSettings& /*settings*/) const {}
    /// Whether several events may come at once, so that they can share launches.
    virtual bool takes_batches() const { return false; }
    /// The plan lives until the run has ended. A writer that has the first events already fills in their sums.
    virtual void begin_run(const RunPlan& /*plan*/, EventResult& /*resumed*/) {}
    /// Returns where their arrays go, each with the rows of one event after another.
    virtual ArraySink& begin_events(std::span<const EventInput> inputs) = 0;
    virtual void end_events(std::span<const EventInput> /*inputs*/, const EventResult& /*result*/) {}
    /// Called if the run is stopped.
    virtual void stop_run() {}
    /// Not called if the run fails or is stopped.
    virtual void end_run(const EventResult& /*total*/) {}
};

struct WriterOptions {
    bool overwrite = false;          ///< replace earlier results of Lucerna's at that place
    double checkpoint_seconds = 60;  ///< of a run's file: between the saves from which the same run resumes
};

/// A writer of one HDF5 file if the name ends in .h5, and otherwise of a result folder. Either appears whole or not at
/// all. Throws InputError if it may not be written there.
std::unique_ptr<Writer> open_writer(const std::filesystem::path& out, const WriterOptions& options = {});

}  // namespace lucerna
