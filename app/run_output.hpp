// What the commands that simulate print of a setup and of its results.
#pragma once

#include "lucerna/simulation.hpp"
#include "run/communicator.hpp"

namespace lucerna {

/// Loads a setup, and says why if it falls back to the CPU. The ranks on a machine take its GPUs in turn.
Simulation open_simulation(const Setup& setup, const Communicator& communicator = {}, Shard shard = {});

/// Says nothing if the reason is empty.
void report_fallback(const std::string& reason);
/// Its warnings, its sensors and its PMT model.
void report_setup(const Simulation& simulation);
/// Where its sources are, and the yields in use. Throws InputError or Interrupted.
void report_sources(Simulation& simulation, const Progress& progress);
/// The counts, the fates and the warnings.
void report_summary(const Summary& summary);
/// `next` may say what to do with it.
void report_written(const std::filesystem::path& out, const Summary& summary, std::string_view next = "");

/// Runs into a folder, as `lucerna run` does, and reports all of the above.
int run_and_report(Simulation& simulation, const RunOptions& options, const std::filesystem::path& out,
                   const WriterOptions& writing, const Communicator& communicator, Progress& progress);

}  // namespace lucerna
