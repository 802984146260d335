// Work that is shared among processes: the ranks of Open MPI, or the shards of a batch farm.
#pragma once

#include <string>

#include "app/command.hpp"
#include "core/progress.hpp"
#include "run/communicator.hpp"

namespace lucerna {

class ClusterOptions {
public:
    void declare_shard(Command& command);
    /// --no-mpi.
    void declare_ranks(Command& command);

    Share shard() const { return shard_; }

    /// Calls `work` with this process's team, and returns its exit status. Under mpirun, only the leader's standard
    /// output is kept, each rank sees one GPU of its machine, and a failure ends every rank.
    int run(const std::function<int(const Team&, Progress&)>& work) const;

private:
    Share shard_;
    bool alone_ = false;
};

/// Gives every member the leader's text.
std::string leaders_text(const Team& team, const std::string& text);

/// Returns once every member has called it.
void meet(const Team& team);

}  // namespace lucerna
