// Runs a setup into an event folder, for `run` and for a start with no display.
#pragma once

#include <filesystem>

#include "run/communicator.hpp"
#include "run/event_runner.hpp"
#include "setup/settings.hpp"

namespace lucerna {

struct RunRequest {
    std::filesystem::path out;
    bool overwrite = false;
    bool show_memory = false;
    Shard shard;
    Progress* progress = nullptr;  ///< the window's: then no Watch is made, and nothing is printed
};

/// Loads, runs, writes and reports on the terminal. Returns the scene.
std::shared_ptr<const Scene> run_to_folder(const Settings& setup, Backend& backend, const RunRequest& request);
/// The same, as one member of a team that shares the photons. Its leader writes the folder.
std::shared_ptr<const Scene> run_to_folder(const Settings& setup, Backend& backend, const RunRequest& request,
                                           const Communicator& communicator, Progress& progress);

/// Joins the folders of every shard of a run. `assignments` are as for set_key, and say where its files now lie.
void merge_to_folder(const std::vector<std::string>& folders, const std::vector<std::string>& assignments,
                     const RunRequest& request);

/// The sensors, and what the audit has to say of a run.
void report_scene(const Scene& scene);
/// Warns of photons that met the limit on steps.
void report_cut_short(const FateCounts& fates, std::uint32_t max_bounce);

}  // namespace lucerna
