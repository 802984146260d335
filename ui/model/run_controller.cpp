#include "ui/model/run_controller.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace lucerna::ui {

void RunController::stop() {
    jobs_.stop(kRunJob);
    requested_ = accumulating_ = false;
}

void RunController::forget_scene() {
    jobs_.stop(kRunJob);
    accumulating_ = false;
    ran_.reset();
    latest_.reset();
    sampler_ = std::make_shared<std::optional<view::Sampler>>();
}

void RunController::update(const Settings& setup, const LoadedScene& loaded, std::uint32_t tracks) {
    // A live run that is nearly new is left to end, or a drag would never show a result.
    constexpr double kPatienceSeconds = 0.5;
    const bool nearly_new = std::ranges::any_of(
        jobs_.status(), [](const Jobs::Status& job) { return job.name == kRunJob && job.seconds < kPatienceSeconds; });
    if (requested_ || (mode == Mode::live && ran_ != setup && !nearly_new)) start(setup, loaded, tracks);
    accumulating_ = accumulating_ && mode == Mode::accumulate && ran_ == setup;
    if (accumulating_ && !jobs_.running(kRunJob)) accumulate();
}

void RunController::start(const Settings& setup, const LoadedScene& loaded, std::uint32_t tracks) {
    requested_ = accumulating_ = false;
    ran_ = setup;
    if (setup.geometry.empty()) throw InputError("There is no detector to run. Open a GDML file or a setup.");
    jobs_.start(kRunJob, [this, setup, simulation = loaded.simulation, sampler = sampler_, tracks](Progress& progress) {
        if (!*sampler) sampler->emplace(simulation->fork());
        const auto sample = std::make_shared<const view::EventSample>((*sampler)->run(setup, tracks, progress));
        return [this, setup, sample] {
            accumulating_ = mode == Mode::accumulate && sample->input;
            show_(latest_ = sample, &setup);
        };
    });
}

void RunController::accumulate() {
    jobs_.start(kRunJob, [this, sampler = sampler_, sum = latest_](Progress& progress) {
        const auto sample = std::make_shared<const view::EventSample>((*sampler)->accumulate(*sum, progress));
        return [this, sample] { show_(latest_ = sample, nullptr); };
    });
}

}  // namespace lucerna::ui
