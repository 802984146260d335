// What a view keeps of an event: its tallies, and a bounded sample of its photons that stays on the backend.
#pragma once

#include "lucerna/simulation.hpp"
#include "run/event_runner.hpp"
#include "view/emitters.hpp"
#include "view/outcome.hpp"

namespace lucerna::view {

/// The ends of every `stride`th photon of one event, as far as it has run.
struct Outcomes {
    std::shared_ptr<Backend> backend;  ///< which owns the memory
    std::shared_ptr<Buffer<Outcome>> store;
    Span<const Outcome> rows;  ///< the start of the store; a run that goes on writes only beyond it
    std::uint64_t stride = 1;
    std::uint64_t ended = 0;  ///< the photons that these were chosen from, secondaries included
};

/// The steps of some photons. A row of `points` ends at its first point with no flag.
struct Tracks {
    std::shared_ptr<Backend> backend;
    Buffer<Outcome> outcomes;
    Buffer<std::byte> record;
    std::uint32_t capacity = 0;  ///< points in a row
    std::uint64_t stride = 1;

    Span<const Photon> points() const {
        return {reinterpret_cast<const Photon*>(record.data()), outcomes.size() * capacity};
    }
};

struct EventSample {
    std::shared_ptr<const Scene> scene;
    EventResult result;  ///< summed over the events, and over volumes of one name
    std::uint32_t events = 1;
    /// If the first event has not run to its end: the parts of it that have.
    std::vector<Shard> parts_done;
    std::vector<Outcomes> outcomes;        ///< of the first events, up to a bound
    std::shared_ptr<const Tracks> tracks;  ///< of the first event; never null
    std::vector<Emitter> emitters;
    std::vector<std::string> sources;  ///< their names
    std::vector<Vec3> simtrace;        ///< the intersections of an event of rays
    float first_birth = 0;             ///< ns
    float shortest_birth = kInfinity;  ///< nm: of the wavelengths that the light starts with
    std::vector<BufferUse> memory;
    std::vector<std::string> notes;     ///< on the sources
    std::vector<std::string> warnings;  ///< of the results

    // An event that was read from files may lack some things.
    bool only_hits = false;  ///< the outcomes leave out the photons that were not detected
    bool has_totals = true;  ///< the number of photons and their fates are known
    bool has_wavelengths = true;

    // To replay a photon of the first event. There is no input if it was read from files, or is of rays.
    std::shared_ptr<const EventInput> input;
    RunSettings settings;

    std::uint64_t outcome_count() const;
};

/// Runs events for a view. One thread uses it at a time.
class Sampler {
public:
    explicit Sampler(Simulation simulation);

    /// Gets what there is of a long event, a few times a second.
    using Partial = std::function<void(const EventSample&)>;

    /// Runs the first event, or that of a number, of a setup that has the same scene and backend. It keeps the steps of
    /// up to `tracks` photons, or with 0 as many as suits the backend. Throws as Simulation::run does.
    EventSample run(const Setup& setup, std::uint32_t tracks, Progress& progress, const Partial& partial = {},
                    std::optional<std::uint32_t> number = {});
    /// Adds the next event of the same setup.
    EventSample accumulate(EventSample sample, Progress& progress);

    /// The tracks of up to `most` photons of the first event that pass the filter, however rare they are.
    std::shared_ptr<const Tracks> find_tracks(const EventSample& sample, const Filter& filter, std::size_t most,
                                              Progress& progress);

    /// Every point in the life of one photon of the first event, up to `most`.
    std::vector<Photon> life(const EventSample& sample, std::uint64_t photon, std::uint32_t most, Progress& progress);

private:
    void label_sources(const EventInput& input, EventSample& sample);
    void gather(const LaunchOutput& output, const RunSettings& settings, std::uint64_t first_slot, std::uint64_t stride,
                Span<Outcome> out);
    EventSample trace(const EventInput& input, RunSettings settings, Progress& progress);
    void run_event(const EventInput& input, EventSample& sample, Progress& progress, const Partial& partial);
    void run_part(const EventInput& input, Shard part, EventSample& sample, bool keep, Progress& progress);
    LaunchOutput replay(const EventSample& sample, const Batch& batch, std::uint32_t capacity, Progress& progress);
    std::shared_ptr<const Tracks> sample_tracks(const EventSample& sample, std::uint32_t wanted, Progress& progress);

    Simulation simulation_;
    std::shared_ptr<Backend> backend_;
    std::shared_ptr<const Scene> scene_;
    Buffer<std::uint64_t> source_starts_;
    Buffer<std::uint32_t> sources_;
    std::vector<std::uint32_t> namesakes_;
    Buffer<std::uint32_t> device_namesakes_;
};

/// The input of the event that is added after so many others. A file's events are taken in turn, and then again with
/// other random numbers.
EventInput accumulated_event(Simulation& simulation, std::uint32_t others, const Progress& progress);

/// How many photons' ends, and how many photons' steps, a view keeps on this backend.
std::size_t max_outcomes(const Backend& backend);
std::size_t max_tracks(const Backend& backend, std::uint32_t wanted, std::uint32_t capacity);

}  // namespace lucerna::view
