#pragma once

#include <filesystem>
#include <memory>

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
    /// The plan lives until the run has ended.
    virtual void begin_run(const RunPlan& /*plan*/) {}
    /// Returns where the event's arrays go.
    virtual ArraySink& begin_event(const EventInput& input) = 0;
    virtual void end_event(const EventInput& /*input*/, const EventResult& /*result*/) {}
    /// Not called if the run fails or is stopped.
    virtual void end_run(const EventResult& /*total*/) {}
};

struct WriterOptions {
    bool overwrite = false;  ///< replace earlier results of Lucerna's at that place
};

/// A writer of a result folder, which appears whole or not at all. Throws InputError if it may not be written there.
std::unique_ptr<Writer> open_writer(const std::filesystem::path& out, const WriterOptions& options = {});

}  // namespace lucerna
