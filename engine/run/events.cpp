#include "run/events.hpp"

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
EventSeries repeat(EventInput input, std::string note) {
    const auto make = [shared = std::make_shared<const EventInput>(std::move(input))](std::uint32_t number) {
        EventInput event = *shared;
        event.number = number;
        return event;
    };
    return {.make = make, .notes = {std::move(note)}};
}

EventSeries plan_file(const SourceFile& file, const Scene& scene, const Progress& progress) {
    const std::string& name = file.path.native();
    if (file.kind == SourceFile::Kind::gensteps) {
        const EventInput input = read_gensteps(file.path, scene, progress);
        return repeat(input, fmt::format("Source: {} photons in {} gensteps, from {}", input.count(),
                                         input.gensteps.size(), name));
    }
    const bool rays = file.kind == SourceFile::Kind::rays;
    std::vector<std::string> unused;
    const EventInput input =
        rays ? input_from(read_rays(file.path), name) : input_from(open_photons(file.path, unused));
    EventSeries series =
        repeat(input, fmt::format("Source: {} {} from {}", input.count(), rays ? "rays" : "photons", name));
    if (!unused.empty())
        series.notes.push_back(fmt::format("  columns that are not used: {}", fmt::join(unused, ", ")));
    return series;
}

EventSeries plan_sources(const Settings& setup, const Scene& scene, const Progress& progress) {
    const auto plan = std::make_shared<const SourcePlan>(setup.source, scene, setup.scene.optics, progress);
    return {.make = [plan, seed = setup.run.seed](std::uint32_t number) { return plan->make(seed, number); },
            .notes = plan->notes()};
}

}  // namespace

EventSeries plan_events(const Settings& setup, const Scene& scene, const Progress& progress) {
    const std::optional<SourceFile>& file = setup.source.file;
    if (file && file->kind == SourceFile::Kind::steps) return read_steps(setup, scene, progress);
    if (setup.events - 1 > 0xffffffff - setup.first_event) {
        throw InputError("event numbers end at {}; lower run.first_event", 0xffffffff);
    }
    EventSeries series = file ? plan_file(*file, scene, progress) : plan_sources(setup, scene, progress);
    series.numbers.resize(setup.events);
    std::iota(series.numbers.begin(), series.numbers.end(), setup.first_event);
    return series;
}

Settings only_event(Settings setup, std::uint32_t number) {
    setup.events = 1;
    setup.first_event = number;
    if (setup.source.file && setup.source.file->kind == SourceFile::Kind::steps) setup.source.file->all_events = false;
    return setup;
}

}  // namespace lucerna
