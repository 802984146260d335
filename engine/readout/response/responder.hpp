#pragma once

#include "readout/downloader.hpp"
#include "readout/tallies.hpp"
#include "readout/time_kernels.hpp"
#include "source/event_input.hpp"
#include "transport/settings.hpp"

namespace lucerna {

class Scene;

/// Turns the hits of a batch of events into pulses, waveforms and digits, on a backend. An event's results depend only
/// on the seed, its number and its hits. It keeps its memory from one batch to the next.
class Responder {
public:
    /// Throws InputError, naming the key.
    Responder(Backend& backend, const Scene& scene, const RunSettings& settings);
    Responder(const Responder&) = delete;
    Responder& operator=(const Responder&) = delete;
    ~Responder();

    /// Whether it would be made the same from these.
    bool serves(const RunSettings& settings) const;

    void begin_batch();
    /// The hits are on the backend, and come in the order of their events and photons.
    void add(Span<const Photon> hits, Span<const HitStamp> stamps);
    /// The same from the host, all of one event. Throws InputError unless there is a time for each.
    void add(std::span<const Photon> hits, std::span<const double> times, std::uint32_t event);
    /// Gives `sink` the arrays that `settings` saves, and fills in the response of each of `events`. Throws InputError
    /// for a sensor with too many pulses, or Interrupted.
    void finish(std::span<const EventInput> inputs, const RunSettings& settings, ArraySink& sink,
                std::span<EventTotals> events, const Progress& progress);

    std::size_t held_bytes() const;

private:
    class Work;
    std::unique_ptr<Work> work_;
};

}  // namespace lucerna
