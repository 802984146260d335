#include "app/run_event.hpp"

#include "app/console.hpp"
#include "core/stopwatch.hpp"
#include "io/event_folder.hpp"
#include "io/events.hpp"
#include "io/load.hpp"
#include "io/result_folder.hpp"

namespace lucerna {
namespace {

void report_scene(const Scene& scene) {
    for (const std::string& warning : scene.detector().warnings) report_warning(warning);
    for (const std::string& note : scene.notes()) report_warning(note);
    if (scene.sensors().list().empty()) {
        report_warning(scene.sensors().description());
    } else {
        report(scene.sensors().description());
    }
}

void report_result(const Setup& setup, const Provenance& provenance, const EventResult& result) {
    const Tallies& tallies = result.tallies;
    const auto percent = [&](std::uint64_t count) {
        return 100 * double(count) / double(max<std::uint64_t>(tallies.photons, 1));
    };
    report(fmt::format("{} photons, {} hits ({:.4g}%), {:.3g} steps a photon", tallies.photons, tallies.hits,
                       percent(tallies.hits), percent(tallies.steps) / 100));
    for (int fate = 0; fate < kFateCount; ++fate) {
        const std::uint64_t count = tallies.fates[fate];
        if (count > 0) report(fmt::format("  {:<17}{:>13} {:>7.3f}%", name_of(Fate(fate)), count, percent(count)));
    }
    if (result.transport_seconds > 0) {
        report(fmt::format("{}: {} photons/s in transport; {:.3g} s to load, {:.3g} s to run", provenance.device,
                           with_prefix(double(tallies.photons) / result.transport_seconds), provenance.load_seconds,
                           result.event_seconds));
    }

    if (const std::uint64_t count = tallies.fate(Fate::truncated); count > 0) {
        report_warning(
            fmt::format("{} photons ({:.3g}%) were cut off after {} steps; raise --max-bounce to follow them", count,
                        percent(count), setup.run.max_bounce));
    }
    if (tallies.born_outside > 0) {
        report_warning(fmt::format(
            "{} photons ({:.3g}%) started outside the world, and count as escaped; check the source's position",
            tallies.born_outside, percent(tallies.born_outside)));
    }
    if (tallies.recoveries > 0) {
        report_warning(fmt::format(
            "photons had to be located afresh {} times, and {} were lost; 'lucerna check' looks for overlaps",
            tallies.recoveries, tallies.fate(Fate::lost)));
    }
}

void report_memory(const Engine& engine) {
    for (const BufferUse& use : engine.memory())
        report(fmt::format("  {:<22}{:>10.3f} MB", use.name, double(use.bytes) / 1e6));
}

void add(EventResult& sum, const EventResult& event) {
    sum.tallies.add(event.tallies);
    sum.launches += event.launches;
    sum.transport_seconds += event.transport_seconds;
    sum.event_seconds += event.event_seconds;
}

}  // namespace

std::shared_ptr<const Scene> run_to_folder(const Setup& setup, Backend& backend, const RunRequest& request) {
    const Stopwatch loading;
    const std::shared_ptr<const Scene> scene = load_scene(setup);
    Engine engine(backend, scene);
    const Provenance provenance{backend.name(), backend.device(), scene->geometry().hash(), loading.seconds()};
    report_scene(*scene);
    const EventSeries series = plan_events(setup, *scene);
    for (const std::string& note : series.notes) report(note);

    Progress progress;
    const Watch watch(progress, "running");
    ResultFolder out(request.out, request.overwrite);
    const bool several = series.numbers.size() != 1;
    EventResult total;
    for (std::size_t done = 0; const std::uint32_t number : series.numbers) {
        const EventInput input = series.make(number);
        if (input.count() > 0) {
            progress.start(input.count() * series.numbers.size());
            progress.add(input.count() * done);
        }
        const std::string name = several ? event_folder_name(number) : "";
        EventWriter writer(out.draft() / name, out.target() / name, setup.run);
        const EventResult result = engine.run(input, setup.run, writer, progress);
        if (result.tallies.photons > 0 && result.tallies.born_outside == result.tallies.photons) {
            throw InputError("{}: the source lies outside the world; positions are in mm", scene->detector().file);
        }
        writer.finish(input, *scene);

        Setup alone = setup;
        alone.events = 1;
        alone.first_event = number;
        write_summary(out.draft() / name, out.target() / name, alone, *scene, provenance, result);
        add(total, result);
        ++done;
    }
    if (several) {
        Setup whole = setup;
        whole.events = std::uint32_t(series.numbers.size());
        write_summary(out.draft(), out.target(), whole, *scene, provenance, total);
    }
    progress.check();
    out.commit();

    report_result(setup, provenance, total);
    if (request.show_memory) report_memory(engine);
    report(fmt::format("Wrote {}{}", request.out.native(),
                       several ? fmt::format(", with {} events", series.numbers.size()) : ""));
    return scene;
}

}  // namespace lucerna
