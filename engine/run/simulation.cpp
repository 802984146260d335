#include "lucerna/simulation.hpp"

#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "run/event_loop.hpp"
#include "run/load.hpp"
#include "run/memory_writer.hpp"
#include "run/summary.hpp"
#include "scene/review/review.hpp"
#include "setup/edits.hpp"

namespace lucerna {

/// Each member may refer to those above it.
struct Simulation::State {
    Setup setup;
    SimulationOptions options;
    std::shared_ptr<Backend> backend;
    std::string fallback_reason;
    std::shared_ptr<const Scene> scene;
    double load_seconds = 0;
    // These two are made when they are first needed.
    std::shared_ptr<const EventSource> source;
    std::unique_ptr<EventRunner> runner;

    /// Makes the scene and the backend, if they are missing.
    void complete() {
        const Settings& settings = setup.settings();
        if (!scene) {
            const Stopwatch watch;
            scene = load_scene(settings);
            load_seconds = watch.seconds();
        }
        if (!backend) backend = make_backend(settings.backend, settings.threads, options.device, fallback_reason);
    }

    const EventSource& planned_source(const Progress& progress) {
        if (!source) source = plan_source(setup.settings(), *scene, progress);
        return *source;
    }
};

Simulation::Simulation(std::unique_ptr<State> state) : state_(std::move(state)) { state_->complete(); }
Simulation::Simulation(const Setup& setup, const SimulationOptions& options)
    : Simulation(std::make_unique<State>(setup, options)) {}
Simulation::Simulation(const Setup& setup, std::shared_ptr<const Scene> scene, std::shared_ptr<Backend> backend)
    : Simulation(std::make_unique<State>(setup, SimulationOptions{}, std::move(backend), "", std::move(scene))) {}
Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;
Simulation::~Simulation() = default;

void Simulation::update(const Setup& setup) {
    const Settings &before = settings(), &after = setup.settings();
    const Changes changed = changes_between(before, after);
    auto next = std::make_unique<State>(setup, state_->options);
    if (!changed.backend) {
        next->backend = state_->backend;
        next->fallback_reason = state_->fallback_reason;
    }
    if (!changed.geometry) {
        next->scene = changed.scene ? make_scene(state_->scene->model(), after.scene) : state_->scene;
        next->load_seconds = state_->load_seconds;
    }
    next->complete();
    if (!changed.scene && !changed.source) next->source = state_->source;
    if (!changed.scene && !changed.backend) next->runner = std::move(state_->runner);
    state_ = std::move(next);
}

Simulation Simulation::fork() const {
    return Simulation(std::make_unique<State>(state_->setup, state_->options, state_->backend->sibling(),
                                              state_->fallback_reason, state_->scene, state_->load_seconds,
                                              state_->source));
}

Results Simulation::run(const RunOptions& options) {
    Progress unwatched;
    return run(options, unwatched);
}

Results Simulation::run(const RunOptions& options, Progress& progress) {
    MemoryWriter writer;
    run(options, writer, progress);
    return writer.take();
}

Summary Simulation::run(const RunOptions& options, Writer& writer) {
    Progress unwatched;
    return run(options, writer, unwatched);
}

Summary Simulation::run(const RunOptions& options, Writer& writer, Progress& progress) {
    if (options.shard.index >= options.shard.count)
        throw InputError("there is no shard {} of {}; count them from 0", options.shard.index, options.shard.count);
    Settings setup = settings();
    setup.first_event = options.first_event.value_or(setup.first_event);
    if (options.events) set_events(setup, *options.events);
    setup.run.shard = options.shard;
    const ArraySet asked = setup.run.save;
    writer.choose_outputs(setup.run);

    const EventSeries series = series_of(setup, state_->planned_source(progress));
    // Within a batch, the results of each launch are written while the next one runs.
    constexpr std::uint64_t kLaunchesInBatch = 4;
    const RunPlan plan{setup,
                       *scene(),
                       series,
                       {backend()->name(), device(), scene()->geometry().hash(), load_seconds()},
                       progress,
                       asked,
                       kLaunchesInBatch * (setup.run.max_slot > 0 ? setup.run.max_slot : runner().usual_slots())};
    return write_run(plan, writer, [&](std::span<const EventInput> inputs, ArraySink& sink) {
        return runner().run(inputs, setup.run, sink, progress);
    });
}

const Setup& Simulation::setup() const { return state_->setup; }
std::vector<std::string> Simulation::warnings() const { return run_warnings(*scene()); }
std::string Simulation::device() const { return backend()->device(); }
const std::string& Simulation::fallback_reason() const { return state_->fallback_reason; }
double Simulation::load_seconds() const { return state_->load_seconds; }
const std::shared_ptr<const Scene>& Simulation::scene() const { return state_->scene; }
const std::shared_ptr<Backend>& Simulation::backend() const { return state_->backend; }

EventSeries Simulation::events(const Progress& progress) {
    return series_of(settings(), state_->planned_source(progress));
}

EventRunner& Simulation::runner() {
    if (!state_->runner) state_->runner = std::make_unique<EventRunner>(*backend(), scene());
    return *state_->runner;
}

}  // namespace lucerna
