// Runs events of any size through one scene.
#pragma once

#include "readout/downloader.hpp"
#include "readout/hit_selection.hpp"
#include "readout/response/responder.hpp"
#include "readout/tallier.hpp"
#include "run/event_result.hpp"

namespace lucerna {

struct BufferUse {
    std::string name;
    std::size_t bytes;
};

/// Whether an event may share launches with the one that leads a batch.
bool can_share_launches(const EventInput& first, const EventInput& other, const RunSettings& settings);

/// Those of `settings`, with their times in double if any of the light may be late.
ArraySet arrays_saved(std::span<const EventInput> inputs, const RunSettings& settings);

/// Keeps its buffers from one event to the next. One thread uses it at a time.
class EventRunner {
public:
    /// Sees each launch's arrays while they are on the backend.
    using OnLaunch = std::function<void(const LaunchOutput&)>;

    EventRunner(Backend& backend, std::shared_ptr<const Scene> scene);

    /// Takes other optics, and keeps its memory. Returns false, and changes nothing, if the geometry or the number of
    /// sensors differs.
    bool change_scene(const std::shared_ptr<const Scene>& scene);

    /// Lays the photons of the events end to end, cuts them into launches that fit the memory, and streams the saved
    /// arrays to `sink`. An event gives the same rows as it would alone. The numbers of several events ascend, and
    /// can_share_launches() holds. Throws InputError, OutOfMemory before any work, or Interrupted.
    EventResult run(std::span<const EventInput> inputs, const RunSettings& settings, ArraySink& sink,
                    Progress& progress, const OnLaunch& on_launch = {}, Secondaries secondaries = Secondaries::all);
    EventResult run(const EventInput& input, const RunSettings& settings, ArraySink& sink, Progress& progress,
                    const OnLaunch& on_launch = {}) {
        return run({&input, 1}, settings, sink, progress, on_launch);
    }

    /// Runs some of an event's photons again, exactly as run() did, and leaves the arrays that `settings` saves on the
    /// backend. This is how a view gets a bounded sample of any event, or the whole life of one photon.
    LaunchOutput replay(const EventInput& input, const RunSettings& settings, Batch batch, Progress& progress,
                        Secondaries secondaries = Secondaries::first_only);

    /// For a caller that makes photons on the backend, with `own_bytes_per_slot` for each. Returns how many of the
    /// `slots` that it wants fit the memory.
    std::size_t prepare_launches(const RunSettings& settings, std::size_t slots, std::size_t own_bytes_per_slot);
    /// Runs one such launch, or the first part of it, as Launcher::run() does. Its output stays on the backend until
    /// the next.
    const LaunchOutput& launch(const SourceView& source, const Batch& batch, SharedStepLimit& limit,
                               Progress& progress);

    /// How many photons keep the backend busy in one launch.
    std::size_t usual_slots() const;
    const DeviceScene& scene() const { return scene_; }
    /// What each buffer takes at present.
    std::vector<BufferUse> memory() const;

private:
    void configure(std::span<const EventInput> inputs, const RunSettings& settings, Secondaries secondaries);
    std::size_t reserve_slots();
    void run_launches(std::uint32_t event, ArraySink& sink, Progress& progress, const OnLaunch& on_launch,
                      EventResult& result);
    std::vector<std::uint64_t> write_merged(std::size_t events, ArraySink& sink, Progress& progress);
    std::vector<ArrayChunk> chunks_of(const LaunchOutput& output) const;
    void launch(const SourceView& source, const Batch& batch, SharedStepLimit& limit, LaunchOutput& output,
                Progress& progress);
    bool merges(Array array) const;
    void prepare_response(const RunSettings& settings);

    Backend& backend_;
    std::shared_ptr<const Scene> host_scene_;
    DeviceScene scene_;
    DeviceSource source_;
    Launcher launcher_;
    std::array<LaunchOutput, 2> outputs_;  ///< one is filled while the other is delivered
    Algorithms algorithms_;
    HitSelector selector_;
    Grouping grouping_;
    Merger<Photon> merger_;
    Merger<LitePhoton> lite_merger_;
    Tallier tallier_;
    AsyncDownloader downloader_;
    std::optional<Responder> responder_;
    std::size_t slots_factor_ = 1;  ///< for the tails of the launches so far

    // Of the events in hand.
    RunSettings settings_;
    HitSelector::Scales scales_;
    std::shared_ptr<SharedStepLimit> step_limit_;
    std::shared_ptr<const PhotonReader> input_photons_;
};

}  // namespace lucerna
