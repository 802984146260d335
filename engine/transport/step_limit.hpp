// The limit on a photon's steps, where the setup leaves it to Lucerna. No one number would do: light in a fibre may
// need a million steps, and light that total reflection has trapped would take as many for nothing.
#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "lucerna/progress.hpp"
#include "scene/scene.hpp"
#include "source/event_input.hpp"

namespace lucerna {

/// Light is run with the first. Only if a photon reaches it is the limit sought, which is from there to the second.
inline constexpr std::uint32_t kFirstStepLimit = 1000, kHighestStepLimit = 4'000'000;

struct StepLimit {
    std::uint32_t steps = 0;
    bool trapped = false;  ///< it is low because the photons that live longer are never detected
};

/// Follows ever fewer trial photons of these events ever further, on the CPU. Throws Interrupted.
StepLimit find_step_limit(const std::shared_ptr<const Scene>& scene, std::span<const EventInput> events,
                          const Progress& progress);

/// The limit for one source in one scene. It does not depend on the seed, the backend, or which events are run.
struct SharedStepLimit {
    explicit SharedStepLimit(std::function<std::vector<EventInput>()> trial_events)
        : trial_events_(std::move(trial_events)) {}

    /// Absent until it has been sought.
    std::optional<StepLimit> known() const {
        const std::scoped_lock lock(mutex_);
        return limit_;
    }
    StepLimit find(const std::shared_ptr<const Scene>& scene, const Progress& progress);

private:
    std::function<std::vector<EventInput>()> trial_events_;
    mutable std::mutex mutex_;
    std::optional<StepLimit> limit_;
};

}  // namespace lucerna
