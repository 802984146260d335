// Runs whose photons are shared among processes: the ranks of MPI, or the shards of a batch farm.
#pragma once

#include "lucerna/simulation.hpp"
#include "run/communicator.hpp"

namespace lucerna {

/// Every rank calls it, and runs its part. Rank 0 joins the parts in `out`, and is the only one to get a summary.
std::optional<Summary> run_on_ranks(Simulation& simulation, const Communicator& communicator,
                                    const std::filesystem::path& out, const WriterOptions& options, Progress& progress);

/// Gives the hits of a stored result to the response of `setup`, which is the result's own but for its response and
/// the arrays that it saves. No photon is run. Throws InputError.
Summary respond_to_stored(const std::filesystem::path& result, Settings setup, Writer& writer, Progress& progress);

/// Joins the folders or files of every shard of a run. `assignments` are as for set_key, and say where its files now
/// lie.
Summary merge_shards(const std::vector<std::string>& parts, const std::vector<std::string>& assignments,
                     const std::filesystem::path& out, const WriterOptions& options, Progress& progress);

}  // namespace lucerna
