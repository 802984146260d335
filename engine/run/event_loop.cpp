#include "run/event_loop.hpp"

#include "run/event_batches.hpp"
#include "run/pedestal.hpp"
#include "run/summary.hpp"

namespace lucerna {

Summary write_run(const RunPlan& plan, Backend& backend, Writer& writer, const MakeEvents& make_events) {
    const std::size_t events = plan.series.numbers.size();
    EventResult total;
    writer.begin_run(plan, total);
    const std::size_t resumed = total.event_hits.count;
    EventBatches batches(plan.series, plan.setup, writer.takes_batches() ? plan.batch_photons : 0, resumed);
    try {
        for (std::size_t done = resumed; done < events;) {
            plan.progress.check();
            const std::vector<EventInput> inputs = batches.next();
            std::uint64_t photons = 0;
            for (const EventInput& input : inputs) photons += plan.setup.run.shard.size(input.count());
            // The other events are taken to be as large as these.
            if (const std::uint64_t each = photons / inputs.size(); each > 0)
                plan.progress.start(each * events, each * done);
            const EventResult result = make_events(inputs, writer.begin_events(inputs));
            for (std::size_t i = 0; i < inputs.size(); ++i) {
                refuse_source_outside(plan.scene, inputs[i], result.events[i].born_outside);
                total.count_event(result.events[i], inputs[i].vertex.time, plan.setup.run);
            }
            total.add(result);
            writer.end_events(inputs, result);
            done += inputs.size();
        }
        if (plan.setup.run.responds() && total.response.charges.count > 1)
            total.response.pedestal = measure_pedestal(backend, plan.scene, plan.setup.run, events, plan.progress);
        plan.progress.check();
    } catch (const Interrupted&) {
        writer.stop_run();
        throw;
    }
    writer.end_run(total);
    Summary summary = summary_of(plan.setup.run, total, events);
    summary.resumed_events = resumed;
    return summary;
}

}  // namespace lucerna
