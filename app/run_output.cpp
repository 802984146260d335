#include "app/run_output.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include "app/console.hpp"
#include "run/events.hpp"
#include "run/run_file_writer.hpp"
#include "run/shared_run.hpp"

namespace lucerna {
namespace {

/// mpirun binds each rank to a core unless it is told otherwise.
void report_binding(const Communicator& communicator) {
    cpu_set_t allowed{}, launcher{};
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 ||
        sched_getaffinity(getppid(), sizeof launcher, &launcher) != 0)
        return;
    if (!communicator.is_root() || CPU_COUNT(&allowed) == CPU_COUNT(&launcher)) return;
    report(
        fmt::format("The launcher has bound each rank to {} of {} CPUs; with fewer ranks than that fills, give mpirun "
                    "'--bind-to none'",
                    CPU_COUNT(&allowed), CPU_COUNT(&launcher)));
}

void report_events(const Summary& summary) {
    if (summary.events < 2 || summary.mean_hits == 0) return;
    report(fmt::format("{:.6g} hits an event, with a spread of {:.4g}: a resolution of {:.3g}%", summary.mean_hits,
                       summary.hits_spread, 100 * summary.hits_spread / summary.mean_hits));
    report(fmt::format("The first hit comes {:.4g} ns after the start, with a spread of {:.3g} ns",
                       summary.mean_first_delay, summary.first_delay_spread));
}

void report_response(const Summary& summary) {
    if (!summary.response) return;
    const ResponseSummary& response = *summary.response;
    report(fmt::format("{} pulses and {} digits{}", response.pulses, response.digits,
                       response.recorded_events < summary.events ? fmt::format("; {} of {} events passed the trigger",
                                                                               response.recorded_events, summary.events)
                                                                 : ""));
    if (response.recorded_events < 2 || response.digits == 0) return;
    std::string line =
        fmt::format("{:.6g} pe an event, with a spread of {:.4g}", response.mean_charge, response.charge_spread);
    if (response.pedestal != 0) line += fmt::format(" and {:.4g} from dark counts and noise", response.pedestal);
    if (response.mean_charge > response.pedestal)
        line += fmt::format(": a resolution of {:.3g}%", 100 * response.resolution());
    report(line);
}

void report_speed(const Simulation& simulation, const Summary& summary) {
    if (summary.transport_seconds == 0) return;
    report(fmt::format("{}: {} photons/s in transport; {:.3g} s to load, {:.3g} s to run", simulation.device(),
                       with_prefix(double(summary.photons) / summary.transport_seconds), simulation.load_seconds(),
                       summary.seconds));
}

}  // namespace

Simulation open_simulation(const Setup& setup, const Communicator& communicator, Shard shard) {
    const int turn = communicator.shard.count > 1 ? communicator.local_rank : int(shard.index);
    const bool shares_gpus = turn > 0 && setup.settings().backend != BackendChoice::cpu;
    Simulation simulation(setup, {.device = shares_gpus ? device_in_turn(turn, cuda_device_count()) : 0});
    std::uint64_t on_gpus = simulation.backend()->is_cuda() ? 1 : 0;
    communicator.sum(std::span(&on_gpus, 1));
    if (communicator.shard.count > 1)
        refuse_rank_without_gpu(simulation.fallback_reason(), on_gpus, cuda_device_count());
    report_fallback(simulation.fallback_reason());
    if (communicator.shard.count > 1 && !simulation.backend()->is_cuda()) report_binding(communicator);
    return simulation;
}

void report_fallback(const std::string& reason) {
    if (!reason.empty()) report("Using the CPU: " + reason);
}

void report_setup(const Simulation& simulation) {
    for (const std::string& line : simulation.warnings()) report_warning(line);
    const Scene& scene = *simulation.scene();
    for (const Define& define : scene.detector().defines) {
        if (!define.is_replaced) continue;
        report(fmt::format("{0} is {1:.7g}{3}{4}, in place of {2}{3}{4}", display_name(define.name), define.value,
                           define.written, define.unit.empty() ? "" : " ", define.unit));
    }
    if (!scene.sensors().list().empty()) report(scene.sensors().description());
    if (!scene.cathodes().description().empty()) report(scene.cathodes().description());
}

void report_sources(Simulation& simulation, const Progress& progress) {
    for (const std::string& note : simulation.events(progress).notes) report(note);
}

void report_summary(const Summary& summary) {
    if (summary.rays > 0)
        return report(fmt::format("{} rays, of which {} met nothing", summary.rays, summary.rays_missed));
    const auto percent = [&](std::uint64_t count) {
        return 100 * double(count) / double(max<std::uint64_t>(summary.photons, 1));
    };
    report(fmt::format("{} photons, {} hits ({:.4g}%), {:.3g} steps a photon", summary.photons, summary.hits,
                       percent(summary.hits), percent(summary.steps) / 100));
    if (summary.secondaries > 0)
        report(fmt::format("  and {} more from shifters, so these add up to {:.4g}%:", summary.secondaries,
                           percent(summary.photons + summary.secondaries)));
    const auto counts = std::bit_cast<std::array<std::uint64_t, kFateCount>>(summary.fates);
    for (int fate = 0; fate < kFateCount; ++fate) {
        const std::uint64_t count = counts[fate];
        if (count > 0) report(fmt::format("  {:<17}{:>13} {:>7.3f}%", name_of(Fate(fate)), count, percent(count)));
    }
    report_events(summary);
    report_response(summary);
    for (const std::string& warning : summary.warnings) report_warning(warning);
}

void report_written(const std::filesystem::path& out, const Summary& summary, std::string_view next) {
    report(fmt::format("Wrote {}{}{}", out.native(),
                       summary.events != 1 ? fmt::format(", with {} events", summary.events) : "", next));
}

int run_and_report(Simulation& simulation, const RunOptions& options, const std::filesystem::path& out,
                   const WriterOptions& writing, const Communicator& communicator, Progress& progress) {
    const Watch watch(progress, "running");
    if (communicator.is_root()) report_setup(simulation);
    report_sources(simulation, progress);
    constexpr std::size_t kManyFolders = 1000;
    if (const std::size_t events = simulation.events(progress).numbers.size();
        events >= kManyFolders && !names_run_file(out) && communicator.is_root()) {
        report_warning(fmt::format("this writes {} folders; for one file, and a far quicker run, give --out {}.h5",
                                   events, (out / "").parent_path().native()));
    }
    std::optional<Summary> summary;
    try {
        summary = communicator.shard.count > 1 ? run_on_ranks(simulation, communicator, out, writing, progress)
                                               : simulation.run(options, *open_writer(out, writing), progress);
    } catch (const Interrupted&) {
        if (!names_run_file(out) || !std::filesystem::exists(checkpoint_of(out))) throw;
        report_error(fmt::format("interrupted; the same command goes on from {}", checkpoint_of(out).native()));
        return 130;
    }
    if (!summary) return 0;
    if (summary->resumed_events > 0)
        report(fmt::format("Resumed from {}, after {} events", checkpoint_of(out).native(), summary->resumed_events));
    report_summary(*summary);
    report_speed(simulation, *summary);
    report_written(out, *summary, options.shard.count > 1 ? "; 'lucerna merge' joins it to the other shards" : "");
    return 0;
}

}  // namespace lucerna
