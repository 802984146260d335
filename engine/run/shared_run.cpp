#include "run/shared_run.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "run/event_shards.hpp"
#include "run/fingerprint.hpp"
#include "run/folder_writer.hpp"
#include "run/input_hashes.hpp"
#include "run/load.hpp"
#include "run/run_file_writer.hpp"
#include "run/shard_reader.hpp"
#include "run/stored_event.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

/// Enough to make each write of a run's file worth while.
constexpr std::uint64_t kPhotonsJoinedAtOnce = 1 << 22;

Summary join_shards(EventShards& shards, Settings setup, const Scene& scene, const EventSeries& series, Writer& writer,
                    Progress& progress) {
    const ArraySet asked = setup.run.save;
    writer.choose_outputs(setup.run);
    RunPlan plan{setup, scene, series, shards.provenance(), progress, asked, kPhotonsJoinedAtOnce};
    plan.provenance.geometry_hash = scene.geometry().hash();
    if (shards.are_files() && series.numbers.size() > 1 && !writer.takes_batches())
        throw InputError("{}: the events of a file go into a file; end the output's name in .h5", shards.first_path());
    return write_run(
        plan, *make_cpu_backend(setup.threads), writer,
        [&](std::span<const EventInput> inputs, ArraySink& sink) { return shards.join(plan, inputs, sink); });
}

/// Joining is quick, and its shards are its checkpoint.
WriterOptions without_checkpoints(WriterOptions options) {
    options.checkpoint_seconds = HUGE_VAL;
    return options;
}

void require_folder(const fs::path& scratch, const fs::path& out) {
    if (!fs::is_directory(scratch))
        throw InputError("{}: this rank cannot see that folder; choose one on a disk that all the machines share",
                         out.native());
}

/// Each rank keeps its own file, and that file's checkpoint, in the checkpoint of the whole.
std::optional<Summary> run_to_file(Simulation& simulation, const Communicator& communicator, const fs::path& out,
                                   const WriterOptions& options, Progress& progress) {
    const fs::path scratch = checkpoint_of(out);
    std::unique_ptr<Writer> whole;
    if (communicator.is_root()) {
        whole = open_writer(out, without_checkpoints(options));
        fs::create_directories(scratch);
        check_disk_space(scratch, out, simulation.settings(), simulation.events(progress), progress, 2);
    }
    barrier(communicator);
    require_folder(scratch, out);
    std::vector<std::string> files(communicator.shard.count);
    for (std::size_t rank = 0; rank < files.size(); ++rank)
        files[rank] = scratch / fmt::format("rank-{}-of-{}.h5", rank, files.size());
    // A rank that finished before the job was stopped does not run again.
    const std::string& own = files[communicator.shard.index];
    if (!is_run_file(own) ||
        ShardReader(own).label().job != fingerprint_of(simulation.settings(), *simulation.scene(), LUCERNA_VERSION)) {
        fs::remove(own);
        simulation.run({.shard = communicator.shard}, *open_writer(own, options), progress);
    }
    barrier(communicator);
    if (!whole) return std::nullopt;
    EventShards shards(files, true);
    Summary summary =
        join_shards(shards, simulation.settings(), *simulation.scene(), simulation.events(progress), *whole, progress);
    for (const std::string& file : files) fs::remove(file);
    std::error_code not_empty;
    fs::remove(scratch, not_empty);
    return summary;
}

/// The first release did not record its inputs, and its fingerprints cover properties that Lucerna now leaves out.
bool has_same_detector(const StoredEvent& shard, const Scene& scene) {
    const std::optional<StoredSummary>& summary = shard.summary();
    return summary && summary->inputs.empty() &&
           summary->geometry_hash == fmt::format("{:016x}", scene.geometry().hash()) &&
           std::ranges::equal(shard.sensors(), scene.sensors().list(), {}, &StoredSensor::id, &Sensor::id);
}

}  // namespace

std::optional<Summary> run_on_ranks(Simulation& simulation, const Communicator& communicator, const fs::path& out,
                                    const WriterOptions& options, Progress& progress) {
    if (names_run_file(out)) return run_to_file(simulation, communicator, out, options, progress);
    const EventSeries series = simulation.events(progress);
    std::optional<FolderWriter> whole;
    std::optional<Draft> parts;
    if (communicator.is_root()) {
        whole.emplace(out, options.overwrite);
        check_disk_space(whole->draft(), out, simulation.settings(), series, progress, 2);
        parts.emplace(whole->draft().parent_path() / (out.filename().native() + ".ranks"));
        fs::create_directory(parts->path());
    }
    const fs::path scratch = broadcast(communicator, parts ? parts->path() : "");
    require_folder(scratch, out);
    std::vector<std::string> folders(communicator.shard.count);
    for (std::size_t rank = 0; rank < folders.size(); ++rank) folders[rank] = scratch / fmt::to_string(rank);
    fs::create_directory(folders[communicator.shard.index]);
    EventFolders own(folders[communicator.shard.index], fs::absolute(out));
    simulation.run({.shard = communicator.shard}, own, progress);
    barrier(communicator);
    if (!whole) return std::nullopt;
    EventShards shards(folders, true);
    return join_shards(shards, simulation.settings(), *simulation.scene(), series, *whole, progress);
}

Summary respond_to_stored(const fs::path& result, Settings setup, Writer& writer, Progress& progress) {
    const StoredEvent stored(result);
    if (!stored.summary() || !stored.text("shard.json").empty())
        throw InputError("{}: this is no whole result of Lucerna's; if it is a shard, merge them all first",
                         result.native());
    Settings same = open_setup(result);
    same.geometry = setup.geometry;
    same.backend = setup.backend;
    same.threads = setup.threads;
    same.run.response = setup.run.response;
    same.run.save = setup.run.save;
    same.run.details = setup.run.details;
    if (same != setup)
        throw InputError(
            "{}: its light has been run, so only response, trigger and run.save can change; run its setup again to "
            "change more",
            result.native());
    setup.run.details = false;
    for (const Array array : setup.run.save.list()) {
        if (array != Array::hit && !kResponseArrays.has(array)) setup.run.save.remove(array);
    }
    const std::shared_ptr<const Scene> scene = load_scene(setup);
    if (!std::ranges::equal(stored.sensors(), scene->sensors().list(), {}, &StoredSensor::id, &Sensor::id))
        throw InputError("{}: its sensors are not those of {}; restore that file", result.native(),
                         setup.geometry.native());
    for (const auto& [key, hash] : hash_inputs(setup, *scene)) {
        const InputHashes& then = stored.summary()->inputs;
        if ((key == "input" || key.starts_with("source.")) && then.contains(key) && then.at(key) != hash)
            throw InputError("{}: the file of its {} has changed since it was run; restore that file", result.native(),
                             key);
    }
    EventShards whole(result.native());
    return join_shards(whole, setup, *scene, plan_events(setup, *scene, progress), writer, progress);
}

Summary merge_shards(const std::vector<std::string>& parts, const std::vector<std::string>& assignments,
                     const fs::path& out, const WriterOptions& options, Progress& progress) {
    for (const std::string& part : parts) {
        std::error_code absent;
        if (fs::equivalent(part, out, absent))
            throw InputError("{}: this is one of the shards, and would be lost; choose another name", out.native());
        if (!fs::is_directory(part) && !names_run_file(out))
            throw InputError("{}: shards that are files join into a file; end its name in .h5", out.native());
    }
    EventShards shards(parts, false);
    Settings setup = open_setup(shards.first_path());
    for (const std::string& assignment : assignments) set_key(setup, assignment);
    std::shared_ptr<const Scene> scene;
    EventSeries series;
    try {
        scene = load_scene(setup);
        series = plan_events(setup, *scene, progress);
        // The job covers the version that ran it, so that shards of two versions are never mixed.
        const StoredEvent first(shards.first_path());
        const std::string version = first.summary() ? first.summary()->version : "";
        if (fingerprint_of(setup, *scene, version) != shards.job() && !has_same_detector(first, *scene))
            throw InputError("{}: its setup or its files changed since it was run", shards.first_path());
    } catch (const InputError& error) {
        throw InputError("{}; merging needs the files that the shards ran with, so if they moved, set geometry=FILE",
                         error.what());
    }
    return join_shards(shards, setup, *scene, series, *open_writer(out, without_checkpoints(options)), progress);
}

}  // namespace lucerna
