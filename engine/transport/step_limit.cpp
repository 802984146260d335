#include "transport/step_limit.hpp"

#include <algorithm>

#include "transport/launcher.hpp"

namespace lucerna {
namespace {

constexpr std::size_t kTrialsAtOnce = 4096, kMaxTrials = 1 << 16, kEnoughSurvivors = 1024;
/// The limits of the later stages. Each follows a quarter as many photons as the one before.
constexpr std::uint32_t kStages[] = {4'000, 16'000, 64'000, 256'000};
/// For light of which no trial photon lived long, and for light of which all ended.
constexpr std::uint32_t kLimitForRare = 250'000, kLimitForEnding = 1'000'000;
/// With a trap, the limit is this many times that of the last stage at which any photon was detected.
constexpr std::uint32_t kMargin = 16;

struct Trial {
    std::size_t event;
    PhotonKey key;
    Fate fate{};
    double distance2 = 0;  ///< from where it started
};

class TrialRunner {
public:
    TrialRunner(const std::shared_ptr<const Scene>& scene, std::span<const EventInput> events, const Progress& progress)
        : events_(events), progress_(progress), scene_(*cpu_, scene) {
        launcher_.configure({.save = {Array::inphoton, Array::photon}}, Secondaries::first_only);
    }

    /// `trials` are in the order of their events.
    void run(std::vector<Trial>& trials, std::uint32_t limit) {
        for (auto first = trials.begin(); first != trials.end();) {
            const auto end = std::ranges::upper_bound(trials, first->event, {}, &Trial::event);
            run_of_event({first, end}, limit);
            first = end;
        }
    }

private:
    void run_of_event(std::span<Trial> trials, std::uint32_t limit) {
        progress_.check();
        const EventInput& input = events_[trials[0].event];
        source_.load({&input, 1});
        SourceView source = source_.view_for({});
        std::vector<PhotonKey> keys;
        std::vector<InputPhoton> photons;
        for (const Trial& trial : trials) {
            keys.push_back(trial.key);
            if (input.photons) input.photons->read(trial.key.index(), {&photons.emplace_back(), 1});
        }
        source.photons = {photons.data(), photons.size()};
        Progress uncounted;
        launcher_.run(source, {.count = std::uint32_t(keys.size()), .keys = {keys.data(), keys.size()}}, limit, output_,
                      uncounted);
        for (std::size_t slot = 0; slot < trials.size(); ++slot) {
            const Photon& ended = output_.rows<Photon>(Array::photon)[slot];
            const DVec3 moved = to_double(ended.position - output_.rows<Photon>(Array::inphoton)[slot].position);
            trials[slot].fate = fate_of(ended.flag());
            trials[slot].distance2 = dot(moved, moved);
        }
    }

    std::span<const EventInput> events_;
    const Progress& progress_;
    std::unique_ptr<Backend> cpu_ = make_cpu_backend();
    DeviceScene scene_;
    DeviceSource source_{*cpu_};
    Launcher launcher_{*cpu_, scene_};
    LaunchOutput output_{*cpu_};
};

bool has_ended(const Trial& trial) { return trial.fate != Fate::truncated; }

/// Trials are spread over each event by the golden ratio. Each has random numbers of its own, even in a small event.
std::vector<Trial> first_survivors(TrialRunner& runner, std::span<const EventInput> events) {
    std::vector<Trial> survivors;
    for (std::uint64_t tried = 0; tried < kMaxTrials && survivors.size() < kEnoughSurvivors;) {
        std::vector<Trial> trials;
        for (std::size_t event = 0; event < events.size(); ++event) {
            const auto count = double(events[event].count());
            for (std::size_t i = 0; i < max<std::size_t>(kTrialsAtOnce / events.size(), 1); ++i, ++tried) {
                const auto index = std::uint64_t(count * std::fmod(0.6180339887498949 * double(tried), 1.0));
                if (count > 0) trials.push_back({event, {index | (tried + 1) << PhotonKey::kIndexBits, 0, kNone}});
            }
        }
        runner.run(trials, kFirstStepLimit);
        std::ranges::remove_copy_if(trials, std::back_inserter(survivors), has_ended);
    }
    std::ranges::stable_sort(survivors, {}, &Trial::event);
    return survivors;
}

}  // namespace

StepLimit find_step_limit(const std::shared_ptr<const Scene>& scene, std::span<const EventInput> events,
                          const Progress& progress) {
    TrialRunner runner(scene, events, progress);
    std::vector<Trial> survivors = first_survivors(runner, events);
    if (survivors.empty()) return {kLimitForRare};

    std::uint32_t last_detecting = 0;
    bool advancing = false;
    for (std::size_t most = kEnoughSurvivors; const std::uint32_t limit : kStages) {
        std::vector<Trial> before(min(most, survivors.size()));
        for (std::size_t i = 0; i < before.size(); ++i) before[i] = survivors[i * survivors.size() / before.size()];
        survivors = before;
        runner.run(survivors, limit);
        if (std::ranges::count(survivors, Fate::detected, &Trial::fate) > 0) last_detecting = limit;

        // In four times the steps, light in a guide goes four times as far, and light in a trap no further.
        double was = 0, is = 0;
        for (std::size_t i = 0; i < before.size(); ++i) {
            was += has_ended(survivors[i]) ? 0 : before[i].distance2;
            is += has_ended(survivors[i]) ? 0 : survivors[i].distance2;
        }
        advancing = is > 3 * was && (advancing || limit == kStages[0]);
        std::erase_if(survivors, has_ended);
        if (survivors.empty()) return {kLimitForEnding};
        most /= 4;
    }
    if (advancing) return {kHighestStepLimit};
    return {clamp(kMargin * last_detecting, kFirstStepLimit, kHighestStepLimit), true};
}

StepLimit SharedStepLimit::find(const std::shared_ptr<const Scene>& scene, const Progress& progress) {
    if (const std::optional<StepLimit> limit = known()) return *limit;
    const StepLimit limit = find_step_limit(scene, trial_events_(), progress);
    const std::scoped_lock lock(mutex_);
    limit_ = limit;
    return limit;
}

}  // namespace lucerna
