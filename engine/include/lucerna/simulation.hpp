#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lucerna/progress.hpp"
#include "lucerna/results.hpp"
#include "lucerna/setup.hpp"
#include "lucerna/shard.hpp"
#include "lucerna/writer.hpp"

namespace lucerna {

class Backend;
class EventRunner;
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
    /// Streams the results to a writer.
    Summary run(const RunOptions& options, Writer& writer);
    Summary run(const RunOptions& options, Writer& writer, Progress& progress);

    const Setup& setup() const;
    /// What in the detector or the setup is probably not as it was meant.
    std::vector<std::string> warnings() const;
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

    std::unique_ptr<State> state_;
};

}  // namespace lucerna
