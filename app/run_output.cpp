#include "app/run_output.hpp"

#include <numeric>

#include "app/cluster.hpp"
#include "app/console.hpp"
#include "core/stopwatch.hpp"
#include "run/event_folder.hpp"
#include "run/event_shards.hpp"
#include "run/events.hpp"
#include "run/load.hpp"
#include "run/result_folder.hpp"
#include "study/audit/audit.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

void report_result(const Settings& setup, const Provenance& provenance, const EventResult& result) {
    const Tallies& tallies = result.tallies;
    if (tallies.rays > 0)
        return report(fmt::format("{} rays, of which {} met nothing", tallies.rays, tallies.rays_missed));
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

    report_cut_short(tallies.fates, setup.run.max_bounce);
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

void report_memory(const EventRunner& runner) {
    for (const BufferUse& use : runner.memory())
        report(fmt::format("  {:<22}{:>10.3f} MB", use.name, double(use.bytes) / 1e6));
}

void add(EventResult& sum, const EventResult& event) {
    sum.tallies.add(event.tallies);
    sum.launches += event.launches;
    sum.transport_seconds += event.transport_seconds;
    sum.event_seconds += event.event_seconds;
}

/// A run whose scene is loaded, and whose events are planned.
class Run {
public:
    using Produce = std::function<EventResult(const EventInput&, const std::string& name, ArraySink&)>;

    Run(const Settings& its_setup, Progress& progress)
        : setup(its_setup),
          scene(load_scene(setup)),
          series(plan_events(setup, *scene, progress)),
          progress_(progress) {}

    /// Throws Error if what is sure to be written of a `shard` of the photons cannot fit the disk `copies` times.
    void check_disk_space(const ResultFolder& out, const RunRequest& request, Shard shard, int copies) const {
        if (bytes_per_photon(setup.run) == 0) return;
        // Events may differ in size, so a long run is judged by an even sample of them.
        constexpr std::size_t kMaxCounted = 1000;
        const std::size_t events = series.numbers.size(), counted = min(events, kMaxCounted);
        double photons = 0;
        for (std::size_t i = 0; i < counted; ++i) {
            progress_.check();
            photons += double(shard.size(series.make(series.numbers[i * events / counted]).count()));
        }
        lucerna::check_disk_space(out.draft(), request.out, setup.run, photons * double(events) / double(counted),
                                  copies);
    }

    /// Fills `folder`, a draft of `target`, with each event as `produce` makes it. Returns the sums.
    EventResult write(const fs::path& folder, const fs::path& target, Shard shard, const Provenance& provenance,
                      const Produce& produce) const {
        const std::string job = shard.count > 1 ? job_of(setup, *scene) : "";
        const SensorTable sensors(*scene);
        const auto summarise = [&](const std::string& name, const Settings& repeat, const EventResult& result) {
            write_summary(folder / name, target / name, repeat, sensors, provenance, result);
            if (shard.count > 1) write_shard_note(folder / name, shard, job, result.tallies);
        };

        EventResult total;
        for (std::size_t done = 0; const std::uint32_t number : series.numbers) {
            const EventInput input = series.make(number);
            if (const std::uint64_t photons = shard.size(input.count()); photons > 0) {
                progress_.start(photons * series.numbers.size());
                progress_.add(photons * done);
            }
            const std::string name = several() ? event_folder_name(number) : "";
            EventWriter writer(folder / name, target / name, setup.run);
            const EventResult result = produce(input, name, writer);
            if (input.count() > 0 && result.tallies.born_outside == input.count())
                throw InputError("{}: the source lies outside the world; positions are in mm", scene->detector().file);
            writer.finish(input, *scene);
            summarise(name, only_event(setup, number), result);
            add(total, result);
            ++done;
        }
        if (several()) {
            Settings whole = setup;
            whole.events = std::uint32_t(series.numbers.size());
            summarise("", whole, total);
        }
        return total;
    }

    void join(const EventShards& shards, bool together, ResultFolder& out, const RunRequest& request,
              const fs::path& scratch = {}) const {
        Provenance provenance = shards.provenance();
        provenance.geometry_hash = scene->geometry().hash();
        const EventResult total = write(out.draft(), out.target(), {}, provenance,
                                        [&](const EventInput&, const std::string& name, ArraySink& sink) {
                                            return shards.join(name, setup.run, together, sink, progress_);
                                        });
        if (!scratch.empty()) fs::remove_all(scratch);
        commit(out, request, provenance, total);
    }

    void commit(ResultFolder& out, const RunRequest& request, const Provenance& provenance,
                const EventResult& total) const {
        progress_.check();
        out.commit();
        if (request.progress != nullptr) return;
        report_result(setup, provenance, total);
        report(fmt::format("Wrote {}{}{}", request.out.native(),
                           several() ? fmt::format(", with {} events", series.numbers.size()) : "",
                           request.shard.count > 1 ? "; 'lucerna merge' joins it to the other shards" : ""));
    }

    const Settings& setup;
    const std::shared_ptr<const Scene> scene;
    const EventSeries series;

private:
    bool several() const { return series.numbers.size() != 1; }

    Progress& progress_;
};

/// Where the ranks leave their shards: within the leader's draft, so that it goes if the job fails.
fs::path scratch_of(const Communicator& communicator, const std::optional<ResultFolder>& out) {
    if (communicator.is_root()) fs::create_directory(out->draft() / "ranks");
    const fs::path scratch = broadcast(communicator, communicator.is_root() ? out->draft() / "ranks" : "");
    if (!fs::is_directory(scratch))
        throw InputError("--out: this rank cannot see that folder; choose one on a disk that all the machines share");
    return scratch;
}

}  // namespace

void report_scene(const Scene& scene) {
    for (const std::string& line : run_warnings(scene)) report_warning(line);
    if (!scene.sensors().list().empty()) report(scene.sensors().description());
    if (!scene.cathodes().description().empty()) report(scene.cathodes().description());
}

void report_cut_short(const FateCounts& fates, std::uint32_t max_bounce) {
    const auto photons = double(std::reduce(fates.begin(), fates.end()));
    if (const std::uint64_t count = fates[std::size_t(Fate::truncated)]; count > 0) {
        report_warning(
            fmt::format("{} photons ({:.3g}%) were cut off after {} steps; raise --max-bounce to follow them", count,
                        100 * double(count) / photons, max_bounce));
    }
}

std::shared_ptr<const Scene> run_to_folder(const Settings& setup, Backend& backend, const RunRequest& request) {
    Progress own;
    return run_to_folder(setup, backend, request, {}, request.progress != nullptr ? *request.progress : own);
}

std::shared_ptr<const Scene> run_to_folder(const Settings& setup, Backend& backend, const RunRequest& request,
                                           const Communicator& communicator, Progress& progress) {
    RunSettings settings = setup.run;
    settings.shard = communicator.shard.count > 1 ? communicator.shard : request.shard;

    const Stopwatch loading;
    const Run run(setup, progress);
    EventRunner runner(backend, run.scene);
    const Provenance provenance{backend.name(), backend.device(), run.scene->geometry().hash(), loading.seconds()};
    std::optional<Watch> watch;
    if (request.progress == nullptr && communicator.is_root()) {
        report_scene(*run.scene);
        for (const std::string& note : run.series.notes) report(note);
    }
    const auto simulate = [&](const fs::path& folder, const fs::path& target) {
        EventResult total = run.write(folder, target, settings.shard, provenance,
                                      [&](const EventInput& input, const std::string&, ArraySink& sink) {
                                          return runner.run(input, settings, sink, progress);
                                      });
        if (request.show_memory) report_memory(runner);
        return total;
    };

    if (request.progress == nullptr) watch.emplace(progress, "running");
    std::optional<ResultFolder> out;
    if (communicator.is_root()) {
        out.emplace(request.out, request.overwrite);
        run.check_disk_space(*out, request, request.shard, communicator.shard.count > 1 ? 2 : 1);
    }
    if (communicator.shard.count == 1) {
        run.commit(*out, request, provenance, simulate(out->draft(), out->target()));
        return run.scene;
    }

    const fs::path scratch = scratch_of(communicator, out);
    std::vector<std::string> folders(communicator.shard.count);
    for (std::size_t rank = 0; rank < folders.size(); ++rank) folders[rank] = scratch / fmt::to_string(rank);
    fs::create_directory(folders[communicator.shard.index]);
    simulate(folders[communicator.shard.index], fs::absolute(request.out));
    barrier(communicator);
    if (communicator.is_root()) run.join(EventShards(folders), true, *out, request, scratch);
    return run.scene;
}

void merge_to_folder(const std::vector<std::string>& folders, const std::vector<std::string>& assignments,
                     const RunRequest& request) {
    const EventShards shards(folders);
    Settings setup = open_setup(shards.first_folder());
    for (const std::string& assignment : assignments) set_key(setup, assignment);

    Progress progress;
    std::optional<Run> run;
    try {
        run.emplace(setup, progress);
        if (!fingerprints_agree(job_of(setup, *run->scene), shards.job()))
            throw InputError("{}: its setup, its files or Lucerna changed since it was run", shards.first_folder());
    } catch (const InputError& error) {
        throw InputError(
            "{}; merging needs the files that the shards ran with, so if they moved, say where with "
            "--set geometry=FILE",
            error.what());
    }
    const Watch watch(progress, "merging");
    ResultFolder out(request.out, request.overwrite);
    run->check_disk_space(out, request, {}, 1);
    run->join(shards, false, out, request);
}

}  // namespace lucerna
