#include "run/events.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/ranges.h>

#include "core/error.hpp"
#include "io/rays.hpp"
#include "io/source_files.hpp"
#include "run/simtrace.hpp"
#include "source/plan.hpp"

namespace lucerna {
namespace {

/// Events that differ only in their random numbers.
EventSource repeat(EventInput input, std::string note) {
    const auto make = [shared = std::make_shared<const EventInput>(std::move(input))](std::uint64_t /*seed*/,
                                                                                      std::uint32_t number) {
        EventInput event = *shared;
        event.number = number;
        return event;
    };
    return {.make = make, .notes = {std::move(note)}};
}

EventSource plan_file(const SourceFile& file, const Scene& scene, const OpticsOptions& optics,
                      const Progress& progress) {
    const std::string& name = file.path.native();
    if (file.kind == SourceFile::Kind::steps) return events_of_steps(*open_steps(file.path), scene, optics, progress);
    if (file.kind == SourceFile::Kind::gensteps) {
        const EventInput input = read_gensteps(file.path, scene, progress);
        return repeat(input, fmt::format("Source: {} photons in {} gensteps, from {}", input.count(),
                                         input.gensteps.size(), name));
    }
    const bool rays = file.kind == SourceFile::Kind::rays;
    std::vector<std::string> unused;
    const EventInput input =
        rays ? input_from(read_rays(file.path), name) : input_from(open_photons(file.path, unused));
    EventSource source =
        repeat(input, fmt::format("Source: {} {} from {}", input.count(), rays ? "rays" : "photons", name));
    if (!unused.empty())
        source.notes.push_back(fmt::format("  columns that are not used: {}", fmt::join(unused, ", ")));
    return source;
}

EventSource plan_sources(const Settings& setup, const Scene& scene, const Progress& progress) {
    const auto plan = std::make_shared<const SourcePlan>(setup.source, scene, setup.scene.optics, progress);
    return {.make = [plan](std::uint64_t seed, std::uint32_t number) { return plan->make(seed, number); },
            .notes = plan->notes()};
}

}  // namespace

std::shared_ptr<const EventSource> plan_source(const Settings& setup, const Scene& scene, const Progress& progress) {
    const std::optional<SourceFile>& file = setup.source.file;
    return std::make_shared<const EventSource>(file ? plan_file(*file, scene, setup.scene.optics, progress)
                                                    : plan_sources(setup, scene, progress));
}

EventSeries series_of(const Settings& setup, const EventSource& source) {
    EventSeries series{.make = std::bind_front(source.make, setup.run.seed), .notes = source.notes};
    if (!source.numbers) {
        if (setup.events - 1 > 0xffffffff - setup.first_event)
            throw InputError("event numbers end at {}; lower run.first_event", 0xffffffff);
        series.numbers.resize(setup.events);
        std::iota(series.numbers.begin(), series.numbers.end(), setup.first_event);
        return series;
    }
    const SourceFile& file = *setup.source.file;
    series.numbers.assign(std::ranges::lower_bound(*source.numbers, setup.first_event), source.numbers->end());
    if (series.numbers.size() < setup.events) {
        throw InputError("{}: it has {} events from number {} on, not {}; ask for fewer", file.path.native(),
                         series.numbers.size(), setup.first_event, setup.events);
    }
    if (!file.all_events || setup.events > 1) series.numbers.resize(setup.events);
    return series;
}

EventSeries plan_events(const Settings& setup, const Scene& scene, const Progress& progress) {
    return series_of(setup, *plan_source(setup, scene, progress));
}

}  // namespace lucerna
