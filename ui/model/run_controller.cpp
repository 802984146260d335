#include "ui/model/run_controller.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace lucerna::ui {

void RunController::stop() {
    jobs_.stop(kRunJob);
    so_far_.reset();
    requested_ = accumulating_ = false;
}

void RunController::forget_scene() {
    jobs_.stop(kRunJob);
    accumulating_ = false;
    ran_.reset();
    latest_.reset();
    so_far_.reset();
    sampler_ = std::make_shared<std::optional<view::Sampler>>();
}

void RunController::show_so_far() {
    if (!so_far_) return;
    std::unique_lock lock(so_far_->mutex);
    const auto sample = std::exchange(so_far_->sample, nullptr);
    lock.unlock();
    if (sample) show_(sample, std::exchange(so_far_->shown, true) ? nullptr : &*ran_);
}

void RunController::update(const Settings& setup, const LoadedScene& loaded, std::uint32_t tracks) {
    show_so_far();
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
    so_far_ = std::make_shared<SoFar>();
    jobs_.start(kRunJob, [this, setup, simulation = loaded.simulation, sampler = sampler_, so_far = so_far_,
                          tracks](Progress& progress) {
        if (!*sampler) sampler->emplace(simulation->fork());
        const auto post = [&](const view::EventSample& part) {
            auto copy = std::make_shared<const view::EventSample>(part);
            const std::scoped_lock lock(so_far->mutex);
            so_far->sample.swap(copy);
        };
        const auto sample = std::make_shared<const view::EventSample>((*sampler)->run(setup, tracks, progress, post));
        return [this, setup, sample, so_far] {
            so_far_.reset();
            accumulating_ = mode == Mode::accumulate && sample->input;
            show_(latest_ = sample, so_far->shown ? nullptr : &setup);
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
