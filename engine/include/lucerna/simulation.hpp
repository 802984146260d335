#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lucerna/given_light.hpp"
#include "lucerna/progress.hpp"
#include "lucerna/results.hpp"
#include "lucerna/setup.hpp"
#include "lucerna/shard.hpp"
#include "lucerna/writer.hpp"

namespace lucerna {

class Backend;
class EventRunner;
class LaunchOutput;
class Scene;
struct EventSeries;

struct SimulationOptions {
    int device = 0;  ///< the GPU, as CUDA numbers them; the key run.backend says whether one is used
};

struct RunOptions {
    std::optional<std::uint32_t> events;       ///< in place of run.events
    std::optional<std::uint32_t> first_event;  ///< in place of run.first_event
    Shard shard;                               ///< the part of each event's photons to run
};

/// A sensor as the detector has it.
struct SensorInfo {
    std::uint32_t id;
    std::string path;    ///< as in sensors.csv
    std::string volume;  ///< with any pointer suffix
    std::array<double, 3> position;
    std::array<std::array<double, 4>, 3> pose;  ///< takes its own coordinates, with a 1 after them, to the world's
    bool detects_on_entry;                      ///< otherwise by an optical surface
};

/// The rows of an array, where the backend made them. They stay there while a copy of `data` lives.
struct DeviceArray {
    std::shared_ptr<void> data;
    std::optional<int> gpu;  ///< absent for the host's memory
    std::string dtype;       ///< as NumPy writes it
    std::vector<std::size_t> shape;
};

/// A setup that is loaded and ready to run, any number of times. One thread uses it at a time; separate simulations
/// are independent. It prints nothing. Bad input throws InputError, and a failure of the machine throws Error.
class Simulation {
public:
    explicit Simulation(const Setup& setup, const SimulationOptions& options = {});
    Simulation(Simulation&& other) noexcept;
    Simulation& operator=(Simulation&& other) noexcept;
    ~Simulation();

    /// Takes a changed setup, and rebuilds only what the change affects. If it throws, the simulation is as it was.
    void update(const Setup& setup);
    /// Another simulation of the same setup, for another thread. It shares what has been loaded.
    Simulation fork() const;

    /// Runs into memory. The hits are always kept, besides the arrays of run.save.
    Results run(const RunOptions& options = {});
    /// Another thread may watch `progress`, or stop it; the run then throws Interrupted.
    Results run(const RunOptions& options, Progress& progress);
    /// The same for light from another program. Steps and emissions give all their events, unless `options` chooses.
    Results run(const GivenLight& light, const RunOptions& options, Progress& progress);
    /// Makes one array that has a row for each photon or each hit, for all the events, and copies none of it to the
    /// host.
    DeviceArray run_on_device(std::string_view array, const RunOptions& options, Progress& progress);
    /// Streams the results to a writer.
    Summary run(const RunOptions& options, Writer& writer);
    Summary run(const RunOptions& options, Writer& writer, Progress& progress);

    const Setup& setup() const;
    /// What in the detector or the setup is probably not as it was meant.
    std::vector<std::string> warnings() const;
    /// Those that a run would have, of the setup's light or of the given one.
    std::vector<std::uint32_t> event_numbers(const GivenLight* light, const RunOptions& options,
                                             const Progress& progress);
    std::vector<SensorInfo> sensors() const;
    /// By its name in the detector's file. Throws InputError.
    std::uint32_t material_index(std::string_view name) const;
    /// The card's name, or the number of CPU threads.
    std::string device() const;
    /// Why the CPU is used although run.backend is "auto"; else empty.
    const std::string& fallback_reason() const;
    double load_seconds() const;

    // For Lucerna's own studies and window, which have the engine's headers.

    /// For a scene that was made in memory from this setup, or a backend that exists already. Either may be null.
    Simulation(const Setup& setup, std::shared_ptr<const Scene> scene, std::shared_ptr<Backend> backend);
    const Settings& settings() const { return setup().settings(); }
    const std::shared_ptr<const Scene>& scene() const;
    const std::shared_ptr<Backend>& backend() const;
    /// The setup's events, with notes on its sources. Valid until the next update().
    EventSeries events(const Progress& progress);
    /// For photons that the setup does not describe, and for replays. Valid until the next update().
    EventRunner& runner();

private:
    struct State;
    explicit Simulation(std::unique_ptr<State> state);
    Settings settings_for(const GivenLight* light, const RunOptions& options) const;
    Summary run(const GivenLight* light, const RunOptions& options, Writer& writer, Progress& progress,
                const std::function<void(const LaunchOutput&)>& on_launch = {});

    std::unique_ptr<State> state_;
};

}  // namespace lucerna
