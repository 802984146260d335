#include "app/run_output.hpp"

#include <fmt/format.h>

#include "app/console.hpp"
#include "run/events.hpp"
#include "run/shared_run.hpp"

namespace lucerna {
namespace {

void report_speed(const Simulation& simulation, const Summary& summary) {
    if (summary.transport_seconds == 0) return;
    report(fmt::format("{}: {} photons/s in transport; {:.3g} s to load, {:.3g} s to run", simulation.device(),
                       with_prefix(double(summary.photons) / summary.transport_seconds), simulation.load_seconds(),
                       summary.seconds));
}

}  // namespace

Simulation open_simulation(const Setup& setup, const Communicator& communicator) {
    const bool shares_gpus = communicator.local_rank > 0 && setup.settings().backend != BackendChoice::cpu;
    Simulation simulation(setup, {.device = shares_gpus ? communicator.local_rank % max(cuda_device_count(), 1) : 0});
    report_fallback(simulation.fallback_reason());
    return simulation;
}

void report_fallback(const std::string& reason) {
    if (!reason.empty()) report("Using the CPU: " + reason);
}

void report_setup(const Simulation& simulation) {
    for (const std::string& line : simulation.warnings()) report_warning(line);
    const Scene& scene = *simulation.scene();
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
    const auto counts = std::bit_cast<std::array<std::uint64_t, kFateCount>>(summary.fates);
    for (int fate = 0; fate < kFateCount; ++fate) {
        const std::uint64_t count = counts[fate];
        if (count > 0) report(fmt::format("  {:<17}{:>13} {:>7.3f}%", name_of(Fate(fate)), count, percent(count)));
    }
    for (const std::string& warning : summary.warnings) report_warning(warning);
}

void report_written(const std::filesystem::path& out, const Summary& summary, std::string_view next) {
    report(fmt::format("Wrote {}{}{}", out.native(),
                       summary.events != 1 ? fmt::format(", with {} events", summary.events) : "", next));
}

void run_and_report(Simulation& simulation, const RunOptions& options, const std::filesystem::path& out,
                    const WriterOptions& writing, const Communicator& communicator, Progress& progress) {
    const Watch watch(progress, "running");
    if (communicator.is_root()) report_setup(simulation);
    report_sources(simulation, progress);
    const std::optional<Summary> summary = communicator.shard.count > 1
                                               ? run_on_ranks(simulation, communicator, out, writing, progress)
                                               : simulation.run(options, *open_writer(out, writing), progress);
    if (!summary) return;
    report_summary(*summary);
    report_speed(simulation, *summary);
    report_written(out, *summary, options.shard.count > 1 ? "; 'lucerna merge' joins it to the other shards" : "");
}

}  // namespace lucerna
