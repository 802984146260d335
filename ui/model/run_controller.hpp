#pragma once

#include <mutex>

#include "ui/model/jobs.hpp"
#include "ui/model/opening.hpp"

namespace lucerna::ui {

inline constexpr const char* kRunJob = "Running";

/// Decides when events are run, and runs them off the UI thread.
class RunController {
public:
    enum class Mode { once, live, accumulate };
    /// Gets each result, and what there is of a long one. `first_of` is the setup of a run that has not been shown
    /// before, and otherwise null.
    using Show = std::function<void(std::shared_ptr<const view::EventSample> sample, const Settings* first_of)>;

    RunController(Jobs& jobs, Show show) : jobs_(jobs), show_(std::move(show)) {}

    void request() { requested_ = true; }
    bool is_requested() const { return requested_; }
    /// Returns whether there was one.
    bool withdraw_request() { return std::exchange(requested_, false); }
    void stop_accumulating() { accumulating_ = false; }
    /// Stops the run, and forgets any request. What has been shown of it stays.
    void stop();
    /// Stops the run, and forgets what was kept of the scene.
    void forget_scene();

    /// Whether it has work to start.
    bool is_pending() const { return requested_ || accumulating_; }
    /// Since the scene last changed.
    bool has_run() const { return ran_.has_value(); }

    /// Once a frame, while `loaded` serves the setup. A run keeps the steps of `tracks` photons. Throws InputError.
    void update(const Settings& setup, const LoadedScene& loaded, std::uint32_t tracks);

    Mode mode = Mode::once;

private:
    /// Passes the latest part of a long run from its thread to the window's.
    struct SoFar {
        std::mutex mutex;
        std::shared_ptr<const view::EventSample> sample;
        bool shown = false;  ///< whether any has been; for the window's thread only
    };

    void show_so_far();
    void start(const Settings& setup, const LoadedScene& loaded, std::uint32_t tracks);
    void accumulate();

    Jobs& jobs_;
    Show show_;
    bool requested_ = false, accumulating_ = false;
    std::optional<Settings> ran_;  ///< the last that a run was started for
    std::shared_ptr<const view::EventSample> latest_;
    std::shared_ptr<SoFar> so_far_;
    /// Kept from run to run, and touched only by the job that runs.
    std::shared_ptr<std::optional<view::Sampler>> sampler_;
};

}  // namespace lucerna::ui
