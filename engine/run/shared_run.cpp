#include "run/shared_run.hpp"

#include "core/error.hpp"
#include "run/event_shards.hpp"
#include "run/folder_writer.hpp"
#include "run/load.hpp"

namespace lucerna {
namespace {

/// The seconds are the longest of the shards' if they ran `together`, and else their sum.
Summary join_shards(const EventShards& shards, bool together, const Settings& setup, const Scene& scene,
                    const EventSeries& series, Writer& writer, Progress& progress) {
    RunPlan plan{setup, scene, series, shards.provenance(), progress};
    plan.provenance.geometry_hash = scene.geometry().hash();
    return write_run(plan, writer, [&](const EventInput& input, ArraySink& sink) {
        return shards.join(folder_of_event(series, input.number), setup.run, together, sink, progress);
    });
}

}  // namespace

std::optional<Summary> run_on_ranks(Simulation& simulation, const Communicator& communicator,
                                    const std::filesystem::path& out, const WriterOptions& options,
                                    Progress& progress) {
    namespace fs = std::filesystem;
    const EventSeries series = simulation.events(progress);
    std::optional<FolderWriter> whole;
    std::optional<Draft> parts;
    if (communicator.is_root()) {
        whole.emplace(out, options.overwrite);
        whole->check_space(simulation.settings(), series, progress, 2);
        parts.emplace(whole->draft().parent_path() / (out.filename().native() + ".ranks"));
        fs::create_directory(parts->path());
    }
    const fs::path scratch = broadcast(communicator, parts ? parts->path() : "");
    if (!fs::is_directory(scratch)) {
        throw InputError("{}: this rank cannot see that folder; choose one on a disk that all the machines share",
                         out.native());
    }
    std::vector<std::string> folders(communicator.shard.count);
    for (std::size_t rank = 0; rank < folders.size(); ++rank) folders[rank] = scratch / fmt::to_string(rank);
    fs::create_directory(folders[communicator.shard.index]);
    EventFolders own(folders[communicator.shard.index], fs::absolute(out));
    simulation.run({.shard = communicator.shard}, own, progress);
    barrier(communicator);
    if (!whole) return std::nullopt;
    return join_shards(EventShards(folders), true, simulation.settings(), *simulation.scene(), series, *whole,
                       progress);
}

Summary merge_shards(const std::vector<std::string>& folders, const std::vector<std::string>& assignments,
                     const std::filesystem::path& out, const WriterOptions& options, Progress& progress) {
    const EventShards shards(folders);
    Settings setup = open_setup(shards.first_folder());
    for (const std::string& assignment : assignments) set_key(setup, assignment);
    std::shared_ptr<const Scene> scene;
    EventSeries series;
    try {
        scene = load_scene(setup);
        series = plan_events(setup, *scene, progress);
        if (job_of(setup, *scene) != shards.job())
            throw InputError("{}: its setup, its files or Lucerna changed since it was run", shards.first_folder());
    } catch (const InputError& error) {
        throw InputError("{}; merging needs the files that the shards ran with, so if they moved, set geometry=FILE",
                         error.what());
    }
    return join_shards(shards, false, setup, *scene, series, *open_writer(out, options), progress);
}

}  // namespace lucerna
