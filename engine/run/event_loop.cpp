#include "run/event_loop.hpp"

#include "run/summary.hpp"

namespace lucerna {

Summary write_run(const RunPlan& plan, Writer& writer, const MakeEvent& make_event) {
    const std::vector<std::uint32_t>& numbers = plan.series.numbers;
    writer.begin_run(plan);
    EventResult total;
    for (std::size_t done = 0; done < numbers.size(); ++done) {
        plan.progress.check();
        const EventInput input = plan.series.make(numbers[done]);
        // The other events are taken to be as large as this one.
        if (const std::uint64_t photons = plan.setup.run.shard.size(input.count()); photons > 0)
            plan.progress.start(photons * numbers.size(), photons * done);
        const EventResult result = make_event(input, writer.begin_event(input));
        refuse_source_outside(plan.scene, input, result.tallies);
        writer.end_event(input, result);
        total.add(result);
    }
    plan.progress.check();
    writer.end_run(total);
    return summary_of(plan.setup.run, total, numbers.size());
}

}  // namespace lucerna
