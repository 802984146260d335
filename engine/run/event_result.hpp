#pragma once

#include "readout/tallies.hpp"
#include "transport/settings.hpp"
#include "transport/step_limit.hpp"

namespace lucerna {

/// The mean and the standard deviation of a series, by Welford's method.
struct Moments {
    std::uint64_t count = 0;
    double mean = 0, squares = 0;

    void add(double value) {
        const double step = value - mean;
        mean += step / double(++count);
        squares += step * (value - mean);
    }
    double deviation() const { return count > 1 ? std::sqrt(squares / double(count - 1)) : 0; }
};

/// Of one event, or the sums of several.
struct EventResult {
    Tallies tallies;
    std::uint64_t launches = 0;
    double transport_seconds = 0;  ///< in the kernels that make and fly photons
    double event_seconds = 0;  ///< from the source on the host to the arrays on the host, less any wait for the sink
    std::uint64_t packet_steps = 0;    ///< of the steps, those that the CPU took in packets
    StepLimit step_limit;              ///< as Lucerna chose it, if it had to
    std::vector<EventTotals> events;   ///< of a batch; a sum of batches has none
    Moments event_hits, first_delays;  ///< of a run; a delay is from the event's start to its first hit

    /// Of a run with a response. The charges are those of the events that were recorded.
    struct Response {
        std::uint64_t pulses = 0, digits = 0, hits_outside = 0;
        Moments charges, first_delays;
        double pedestal = 0;  ///< measured once a run has ended
    } response;

    /// Adds the sums of other events.
    void add(const EventResult& other) {
        tallies.add(other.tallies);
        launches += other.launches;
        packet_steps += other.packet_steps;
        transport_seconds += other.transport_seconds;
        event_seconds += other.event_seconds;
        if (other.step_limit.steps > 0) step_limit = other.step_limit;
    }
    void count_event(const EventTotals& event, double start, const RunSettings& settings) {
        start = std::isnan(start) ? 0 : start;
        event_hits.add(double(event.hits));
        if (std::isfinite(event.first_time)) first_delays.add(event.first_time - start);
        if (!settings.responds()) return;
        response.pulses += event.response.pulses;
        response.digits += event.response.digits;
        response.hits_outside += event.response.hits_outside;
        if (settings.response.trigger_sensors == 0 || std::isfinite(event.response.trigger_time))
            response.charges.add(event.response.charge);
        if (event.response.digits > 0) response.first_delays.add(event.response.first_time - start);
    }
};

}  // namespace lucerna
