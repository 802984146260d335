// Takes the events of a run, a batch after another, to a writer.
#pragma once

#include <functional>

#include "lucerna/results.hpp"
#include "lucerna/writer.hpp"
#include "run/event_runner.hpp"
#include "run/events.hpp"
#include "run/summary_json.hpp"

namespace lucerna {

/// All that is known of a run before its first photon.
struct RunPlan {
    const Settings& setup;
    const Scene& scene;
    const EventSeries& series;
    Provenance provenance;
    Progress& progress;
    ArraySet asked;                   ///< run.save, before the writer chose its outputs
    std::uint64_t batch_photons = 0;  ///< about how many to run at once, for a writer that takes batches
};

/// The setup that repeats the run.
inline Settings as_asked(const RunPlan& plan) {
    Settings setup = plan.setup;
    setup.run.save = plan.asked;
    return setup;
}

/// Drops the arrays, for a run whose summary is all that is wanted.
class NullWriter final : public Writer {
public:
    bool takes_batches() const override { return true; }
    ArraySink& begin_events(std::span<const EventInput> /*inputs*/) override { return sink_; }

private:
    NullSink sink_;
};

/// Makes the arrays of some events: by transport, or by joining their shards.
using MakeEvents = std::function<EventResult(std::span<const EventInput>, ArraySink&)>;

/// `backend` measures the pedestal of a response.
Summary write_run(const RunPlan& plan, Backend& backend, Writer& writer, const MakeEvents& make_events);

}  // namespace lucerna
