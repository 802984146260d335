#include <algorithm>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/setup_options.hpp"
#include "app/workloads.hpp"
#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "io/assets.hpp"
#include "lucerna/simulation.hpp"
#include "run/event_loop.hpp"
#include "setup/edits.hpp"

namespace lucerna {
namespace {

constexpr int kSmallEventRepeats = 21;
/// Photons for a workload that does not say: a fraction of a second's work.
constexpr std::uint64_t kCudaCount = 100'000'000, kCountPerThread = 200'000;

struct BenchCommand {
    SetupOptions setup;
    std::string list, root, only = "*";
    std::optional<std::uint64_t> count;
    int repeats = 3;
};

struct WorkloadTiming {
    Speed speed;
    Summary summary;
    std::size_t bytes = 0;
    double many_events_photons = 0;  ///< a second, with the photons divided among the workload's events
};

/// Of several runs of one event, those with the median time in transport, and with the median time in all.
std::pair<Summary, Summary> medians(Simulation& simulation, std::uint64_t count, int repeats, Progress& progress) {
    Settings setup = simulation.settings();
    set_count(setup, count);
    simulation.update(setup);
    NullWriter writer;
    std::vector<Summary> results(repeats);
    for (Summary& result : results) result = simulation.run({.events = 1}, writer, progress);
    const auto median = [&results](double Summary::* seconds) {
        std::ranges::sort(results, {}, seconds);
        return results[results.size() / 2];
    };
    return {median(&Summary::transport_seconds), median(&Summary::seconds)};
}

/// Photons a second, from making the first source to the last hits on the host.
double speed_of_many_events(Simulation& simulation, std::uint64_t count, std::uint32_t events, int repeats,
                            Progress& progress) {
    Settings setup = simulation.settings();
    set_count(setup, max<std::uint64_t>(count / events, 1));
    simulation.update(setup);
    NullWriter writer;
    std::vector<double> speeds(repeats);
    for (double& speed : speeds) {
        const Stopwatch run;
        const auto photons = double(simulation.run({.events = events}, writer, progress).photons);
        speed = photons / run.seconds();
    }
    std::ranges::sort(speeds);
    return speeds[speeds.size() / 2];
}

WorkloadTiming measure(const Workload& workload, const std::shared_ptr<Backend>& backend, std::uint64_t count,
                       int repeats) {
    Progress progress;
    const Watch watch(progress, workload.name);
    Speed speed;
    const Stopwatch from_file;
    Simulation simulation(workload.setup, nullptr, backend);
    medians(simulation, kSmallEvent, 1, progress);
    speed.first_hits_seconds = from_file.seconds();
    speed.small_event_seconds =
        medians(simulation, kSmallEvent, backend->is_cuda() ? kSmallEventRepeats : 1, progress).second.seconds;

    if (backend->is_cuda()) medians(simulation, min(count, kCudaCount), 1, progress);  // allocates, and warms the card
    const auto [transport, event] = medians(simulation, count, repeats, progress);
    speed.transport_photons = double(count) / transport.transport_seconds;
    speed.transport_steps = double(transport.steps) / transport.transport_seconds;
    speed.event_photons = double(count) / event.seconds;
    WorkloadTiming measurement{speed, event};
    for (const BufferUse& use : simulation.runner().memory()) measurement.bytes += use.bytes;
    if (workload.events > 1)
        measurement.many_events_photons = speed_of_many_events(simulation, count, workload.events, repeats, progress);
    return measurement;
}

/// `figure` writes the column of one member of Speed, given the factor to that column's unit.
void report_row(std::string_view name, std::string_view work,
                const std::function<std::string(double Speed::*, double)>& figure, std::string_view memory = "") {
    report(fmt::format("{:<20}{:>30}{:>13}{:>11}{:>13}{:>10}{:>12}{:>8}", name, work,
                       figure(&Speed::transport_photons, 1e-6), figure(&Speed::transport_steps, 1e-6),
                       figure(&Speed::event_photons, 1e-6), figure(&Speed::small_event_seconds, 1e3),
                       figure(&Speed::first_hits_seconds, 1), memory));
}

void report_workload(const Workload& workload, const WorkloadTiming& ours, const std::string& peer_name) {
    const auto figures_of = [](const Speed& speed) {
        return [&speed](double Speed::* member, double unit) {
            const double value = speed.*member * unit;
            return value == 0 ? "" : value < 100 ? fmt::format("{:.3g}", value) : fmt::format("{:.0f}", value);
        };
    };
    const Summary& summary = ours.summary;
    const auto photons = double(summary.photons);
    report_row(workload.name,
               fmt::format("{:>10.3g}{:>10.3f}{:>10.5f}", photons, double(summary.steps) / photons,
                           double(summary.hits) / photons),
               figures_of(ours.speed), std::to_string(ours.bytes / 1'000'000));

    if (workload.events > 1)
        report_row(fmt::format("  as {} events", workload.events), "",
                   figures_of({.event_photons = ours.many_events_photons}));

    const Speed& peer = workload.peer;
    if (peer == Speed{}) return;
    report_row("  " + peer_name, "", figures_of(peer));
    report_row("  times as fast", "", [&](double Speed::* member, double /*unit*/) {
        const bool is_time = member == &Speed::small_event_seconds || member == &Speed::first_hits_seconds;
        const double ratio = is_time ? peer.*member / ours.speed.*member : ours.speed.*member / peer.*member;
        return peer.*member == 0 ? "" : fmt::format("{:.2f}", ratio);
    });
}

WorkloadList chosen_workloads(const BenchCommand& options) {
    if (options.list.empty() && !options.root.empty()) throw InputError("--root applies only to --workloads");
    WorkloadList list =
        read_workloads(options.list.empty() ? "example:bench/examples.toml" : options.list, options.root);
    std::erase_if(list.workloads, [&](const Workload& each) { return !matches_glob(options.only, each.name); });
    if (list.workloads.empty()) throw InputError("--only: no workload's name matches '{}'", options.only);
    for (Workload& workload : list.workloads) options.setup.apply(workload.setup);
    return list;
}

void bench(const BenchCommand& options) {
    const WorkloadList list = chosen_workloads(options);
    const Stopwatch opening;
    const std::shared_ptr<Backend> backend = open_backend(list.workloads.front().setup);
    const double opening_seconds = opening.seconds();

    report(fmt::format("{}; medians of {}. Time to the first hits includes {:.2f} s to start the backend.",
                       backend->device(), options.repeats, opening_seconds));
    report(fmt::format("{:>40}{:>10}{:>24}{:>13}{:>10}{:>12}{:>8}", "steps a", "hit", "---- transport ----",
                       "whole event", "1e4 event", "first hits", "memory"));
    report(fmt::format("{:<20}{:>10}{:>10}{:>10}{:>13}{:>11}{:>13}{:>10}{:>12}{:>8}", "workload", "photons", "photon",
                       "fraction", "M photons/s", "M steps/s", "M photons/s", "ms", "s", "MB"));
    const std::uint64_t usual = backend->is_cuda() ? kCudaCount : kCountPerThread * backend->workers();
    for (const Workload& workload : list.workloads) {
        const std::uint64_t count = options.count.value_or(workload.count.value_or(usual));
        WorkloadTiming measurement = measure(workload, backend, count, options.repeats);
        measurement.speed.first_hits_seconds += opening_seconds;
        report_workload(workload, measurement, list.peer_name);
        for (const std::string& warning : measurement.summary.warnings) report_warning(workload.name + ": " + warning);
    }
}

}  // namespace

void declare_bench(Command& program) {
    const auto options = std::make_shared<BenchCommand>();
    Command command = program.subcommand("bench", "Measure speed; results go to memory and are dropped",
                                         "lucerna bench --only tank --count 1e7");
    command.option("--workloads", "LIST.toml", "What to time (default: the examples)", options->list);
    command.option("--root", "DIR", "Where the list's paths start (default: its own folder)", options->root);
    command.option("--only", "NAME", "The workloads of this name, with * and ?", options->only);
    command.option("--count", "N", "Photons an event (default: the list's, or to suit the backend)",
                   [options](const std::string& text) { options->count = parse_count(text, 1, kMaxPhotons); });
    command.option("--repeats", "N", "Events to take the median of (default 3)",
                   [options](const std::string& text) { options->repeats = int(parse_count(text, 1, 1000)); });
    options->setup.declare_outputs(command);
    options->setup.declare_scene(command);
    options->setup.declare_transport(command);
    options->setup.declare_backend(command);
    command.action([options] {
        bench(*options);
        return 0;
    });
}

}  // namespace lucerna
