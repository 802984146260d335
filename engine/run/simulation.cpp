#include "lucerna/simulation.hpp"

#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "run/device_writer.hpp"
#include "run/event_loop.hpp"
#include "run/given_light.hpp"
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
    // These three are made when they are first needed.
    std::shared_ptr<const EventSource> source;
    std::unique_ptr<EventRunner> runner;
    /// The last light that was given, as it was checked against this scene.
    std::pair<std::shared_ptr<const GivenLight::Plan>, std::shared_ptr<const EventSource>> given;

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

    const EventSource& planned_source(const GivenLight* light, const Progress& progress) {
        if (light != nullptr) {
            if (given.first != light->plan)
                given = {light->plan, plan_given(*light, setup.settings(), *scene, progress)};
            return *given.second;
        }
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
        next->scene = !changed.scene ? state_->scene
                      : after.scene.keeps_sensors_of(before.scene)
                          ? std::make_shared<const Scene>(*state_->scene, after.scene)
                          : make_scene(state_->scene->model(), after.scene);
        next->load_seconds = state_->load_seconds;
    }
    next->complete();
    if (!changed.scene && !changed.source) next->source = state_->source;
    if (!changed.scene) next->given = state_->given;
    if (!changed.backend && state_->runner && state_->runner->change_scene(next->scene))
        next->runner = std::move(state_->runner);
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
    return run(nullptr, options, writer, progress);
}

Results Simulation::run(const GivenLight& light, const RunOptions& options, Progress& progress) {
    MemoryWriter writer;
    run(&light, options, writer, progress);
    return writer.take();
}

DeviceArray Simulation::run_on_device(std::string_view array, const RunOptions& options, Progress& progress) {
    DeviceWriter writer(backend(), parse_array(array));
    run(nullptr, options, writer, progress, [&](const LaunchOutput& output) { writer.add(output); });
    return writer.take(settings().run, state_->options.device);
}

Settings Simulation::settings_for(const GivenLight* light, const RunOptions& options) const {
    if (options.shard.index >= options.shard.count)
        throw InputError("there is no shard {} of {}; count them from 0", options.shard.index, options.shard.count);
    Settings setup = settings();
    if (light != nullptr) {
        setup.source = {.file = SourceFile{SourceFile::Kind::steps, "the given light"}};
        setup.first_event = 0;
        setup.events = 1;
    }
    setup.first_event = options.first_event.value_or(setup.first_event);
    if (options.events) set_events(setup, *options.events);
    setup.run.shard = options.shard;
    return setup;
}

Summary Simulation::run(const GivenLight* light, const RunOptions& options, Writer& writer, Progress& progress,
                        const EventRunner::OnLaunch& on_launch) {
    Settings setup = settings_for(light, options);
    const ArraySet asked = setup.run.save;
    writer.choose_outputs(setup.run);

    const EventSeries series = series_of(setup, state_->planned_source(light, progress));
    // Within a batch, the results of each launch are written while the next one runs.
    constexpr std::uint64_t kLaunchesInBatch = 4;
    const RunPlan plan{setup,
                       *scene(),
                       series,
                       {backend()->name(), device(), scene()->geometry().hash(), load_seconds()},
                       progress,
                       asked,
                       kLaunchesInBatch * (setup.run.max_slot > 0 ? setup.run.max_slot : runner().usual_slots())};
    return write_run(plan, *backend(), writer, [&](std::span<const EventInput> inputs, ArraySink& sink) {
        return runner().run(inputs, setup.run, sink, progress, on_launch);
    });
}

const Setup& Simulation::setup() const { return state_->setup; }
std::vector<std::string> Simulation::warnings() const { return run_warnings(*scene()); }
std::vector<std::uint32_t> Simulation::event_numbers(const GivenLight* light, const RunOptions& options,
                                                     const Progress& progress) {
    return series_of(settings_for(light, options), state_->planned_source(light, progress)).numbers;
}

std::vector<SensorInfo> Simulation::sensors() const {
    const Detector& detector = scene()->detector();
    std::vector<SensorInfo> all;
    for (const Sensor& sensor : scene()->sensors().list()) {
        SensorInfo& info =
            all.emplace_back(sensor.id, path_name(detector, sensor.path), detector.volumes[sensor.volume].name);
        for (int i = 0; i < 3; ++i)
            info.pose[i] = {sensor.pose.rows[i].x, sensor.pose.rows[i].y, sensor.pose.rows[i].z, sensor.pose.shift[i]};
        info.position = {sensor.position.x, sensor.position.y, sensor.position.z};
        info.detects_on_entry = scene()->sensors().role(sensor.path.back()) >= Sensors::on_entry;
    }
    return all;
}

std::uint32_t Simulation::material_index(std::string_view name) const {
    const std::vector<Material>& materials = scene()->detector().materials;
    auto found = std::ranges::find(materials, name, &Material::name);
    if (found == materials.end())
        found = std::ranges::find(materials, name, [](const Material& one) { return display_name(one.name); });
    if (found == materials.end()) throw InputError("{} has no material '{}'", scene()->detector().file, name);
    return std::uint32_t(found - materials.begin());
}

std::string Simulation::device() const { return backend()->device(); }
const std::string& Simulation::fallback_reason() const { return state_->fallback_reason; }
double Simulation::load_seconds() const { return state_->load_seconds; }
const std::shared_ptr<const Scene>& Simulation::scene() const { return state_->scene; }
const std::shared_ptr<Backend>& Simulation::backend() const { return state_->backend; }

EventSeries Simulation::events(const Progress& progress) {
    return series_of(settings(), state_->planned_source(nullptr, progress));
}

EventRunner& Simulation::runner() {
    if (!state_->runner) state_->runner = std::make_unique<EventRunner>(*backend(), scene());
    return *state_->runner;
}

}  // namespace lucerna
