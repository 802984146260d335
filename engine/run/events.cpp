#include "run/events.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/ranges.h>

#include "core/error.hpp"
#include "io/rays.hpp"
#include "io/source_files.hpp"
#include "run/simtrace.hpp"
#include "source/plan.hpp"
#include "transport/step_limit.hpp"

namespace lucerna {
namespace {

EventSource plan_file(const SourceFile& file, const Scene& scene, const OpticsOptions& optics,
                      const Progress& progress) {
    const std::string& name = file.path.native();
    if (file.kind == SourceFile::Kind::steps) {
        const std::vector<std::filesystem::path> files = files_matching(file.path);
        return events_of_steps({name, files.size(), [&](std::size_t i) { return open_steps(files[i]); }}, scene, optics,
                               progress);
    }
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
    std::vector<std::vector<EventRow>> tables;
    std::vector<std::string> unused;
    std::optional<std::vector<std::uint32_t>> numbers;
    for (const LightSource& source : setup.source.sources) {
        const std::filesystem::path& table = source.each_event.table;
        const std::size_t rows =
            tables.emplace_back(table.empty() ? std::vector<EventRow>{} : read_event_table(table, unused)).size();
        if (table.empty()) continue;
        if (numbers && numbers->size() != rows)
            throw InputError("{}: it has {} rows, and another source's table has {}; give each a row for every event",
                             table.native(), rows, numbers->size());
        numbers.emplace(rows);
        std::iota(numbers->begin(), numbers->end(), 0);
    }
    const auto plan =
        std::make_shared<const SourcePlan>(setup.source, scene, setup.scene.optics, progress, std::move(tables));
    EventSource source{.make = [plan](std::uint64_t seed, std::uint32_t number) { return plan->make(seed, number); },
                       .notes = plan->notes(),
                       .numbers = std::move(numbers)};
    if (!unused.empty())
        source.notes.push_back(fmt::format("  columns that are not used: {}", fmt::join(unused, ", ")));
    return source;
}

/// The file whose rows say which events there are, and whether the run takes them all.
std::pair<std::filesystem::path, bool> table_of_events(const SourceSettings& light) {
    for (const LightSource& source : light.sources) {
        if (!source.each_event.table.empty()) return {source.each_event.table, source.each_event.all_events};
    }
    const SourceFile file = light.file.value_or(SourceFile{});
    return {file.path, file.all_events};
}

}  // namespace

EventSource repeat(EventInput input, std::string note) {
    const auto make = [shared = std::make_shared<const EventInput>(std::move(input))](std::uint64_t /*seed*/,
                                                                                      std::uint32_t number) {
        EventInput event = *shared;
        event.number = number;
        return event;
    };
    return {.make = make, .notes = {std::move(note)}};
}

EventSource with_step_limit(EventSource source, bool varies) {
    constexpr std::size_t kTrialEvents = 64;
    const std::size_t events = source.numbers ? source.numbers->size() : varies ? kTrialEvents : 1;
    std::vector<std::uint32_t> trials(min(events, kTrialEvents));
    for (std::size_t i = 0; i < trials.size(); ++i)
        trials[i] = source.numbers ? (*source.numbers)[i * events / trials.size()] : std::uint32_t(i);
    const auto limit = std::make_shared<SharedStepLimit>([make = source.make, trials] {
        std::vector<EventInput> inputs(trials.size());
        std::ranges::transform(trials, inputs.begin(), std::bind_front(make, 0));
        return inputs;
    });
    source.make = [make = source.make, limit](std::uint64_t seed, std::uint32_t number) {
        EventInput input = make(seed, number);
        input.step_limit = limit;
        return input;
    };
    return source;
}

std::shared_ptr<const EventSource> plan_source(const Settings& setup, const Scene& scene, const Progress& progress) {
    const std::optional<SourceFile>& file = setup.source.file;
    const bool varies = std::ranges::any_of(
        setup.source.sources, [](const LightSource& source) { return source.each_event != EventVariation{}; });
    return std::make_shared<const EventSource>(with_step_limit(
        file ? plan_file(*file, scene, setup.scene.optics, progress) : plan_sources(setup, scene, progress), varies));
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
    const auto [file, all_events] = table_of_events(setup.source);
    series.numbers.assign(std::ranges::lower_bound(*source.numbers, setup.first_event), source.numbers->end());
    if (series.numbers.size() < setup.events) {
        throw InputError("{}: it has {} events from number {} on, not {}; ask for fewer", file.native(),
                         series.numbers.size(), setup.first_event, setup.events);
    }
    if (!all_events || setup.events > 1) series.numbers.resize(setup.events);
    return series;
}

EventSeries plan_events(const Settings& setup, const Scene& scene, const Progress& progress) {
    return series_of(setup, *plan_source(setup, scene, progress));
}

}  // namespace lucerna
