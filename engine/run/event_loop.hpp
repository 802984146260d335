// Takes the events of a run, one after another, to a writer.
#pragma once

#include <functional>

#include "lucerna/results.hpp"
#include "lucerna/writer.hpp"
#include "run/event_runner.hpp"
#include "run/events.hpp"

namespace lucerna {

/// What a summary says besides the result.
struct Provenance {
    std::string backend, device;
    std::uint64_t geometry_hash = 0;
    double load_seconds = 0;
};

/// All that is known of a run before its first photon.
struct RunPlan {
    const Settings& setup;
    const Scene& scene;
    const EventSeries& series;
    Provenance provenance;
    Progress& progress;
};

/// Drops the arrays, for a run whose summary is all that is wanted.
class NullWriter final : public Writer {
public:
    ArraySink& begin_event(const EventInput& /*input*/) override { return sink_; }

private:
    NullSink sink_;
};

/// Makes an event's arrays: by transport, or by joining its shards.
using MakeEvent = std::function<EventResult(const EventInput&, ArraySink&)>;

Summary write_run(const RunPlan& plan, Writer& writer, const MakeEvent& make_event);

}  // namespace lucerna
