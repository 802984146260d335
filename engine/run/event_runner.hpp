// Runs events of any size through one scene.
#pragma once

#include "readout/downloader.hpp"
#include "readout/tallier.hpp"

namespace lucerna {

struct EventResult {
    Tallies tallies;
    std::uint64_t launches = 0;
    double transport_seconds = 0;  ///< in the kernels that make and fly photons
    double event_seconds = 0;  ///< from the source on the host to the arrays on the host, less any wait for the sink
    std::uint64_t packet_steps = 0;  ///< of the steps, those that the CPU took in packets

    /// Adds another event.
    void add(const EventResult& other);
};

struct BufferUse {
    std::string name;
    std::size_t bytes;
};

/// Keeps its buffers from one event to the next. One thread uses it at a time.
class EventRunner {
public:
    /// Sees each launch's arrays while they are on the backend.
    using OnLaunch = std::function<void(const LaunchOutput&)>;

    EventRunner(Backend& backend, std::shared_ptr<const Scene> scene);

    /// Splits the event into launches that fit the memory, and streams the saved arrays to `sink`.
    /// Throws InputError, OutOfMemory before any work, or Interrupted.
    EventResult run(const EventInput& input, const RunSettings& settings, ArraySink& sink, Progress& progress,
                    const OnLaunch& on_launch = {});

    /// Runs some of an event's photons again, exactly as run() did, and leaves the arrays that `settings` saves on the
    /// backend. This is how a view gets a bounded sample of any event, or the whole life of one photon.
    LaunchOutput replay(const EventInput& input, const RunSettings& settings, const Batch& batch, Progress& progress);

    /// For a caller that makes photons on the backend, with `own_bytes_per_slot` for each. Returns how many of the
    /// `slots` that it wants fit the memory.
    std::size_t prepare_launches(const RunSettings& settings, std::size_t slots, std::size_t own_bytes_per_slot);
    /// Runs one such launch, as part of event 0. Its output stays on the backend until the next.
    const LaunchOutput& launch(const SourceView& source, const Batch& batch, Progress& progress);

    const DeviceScene& scene() const { return scene_; }
    /// What each buffer takes at present.
    std::vector<BufferUse> memory() const;

private:
    std::size_t reserve_slots(const EventInput& input, const RunSettings& settings);
    void run_launches(const EventInput& input, const RunSettings& settings, ArraySink& sink, Progress& progress,
                      const OnLaunch& on_launch, EventResult& result);
    std::vector<ArrayChunk> chunks_of(const LaunchOutput& output, const RunSettings& settings) const;
    void launch(const SourceView& source, std::uint32_t event, const Batch& batch, LaunchOutput& output,
                Progress& progress);

    Backend& backend_;
    DeviceScene scene_;
    DeviceSource source_;
    Launcher launcher_;
    std::array<LaunchOutput, 2> outputs_;  ///< one is filled while the other is delivered
    Algorithms algorithms_;
    Grouping grouping_;
    Merger<Photon> merger_;
    Merger<LitePhoton> lite_merger_;
    Tallier tallier_;
    AsyncDownloader downloader_;
};

}  // namespace lucerna
