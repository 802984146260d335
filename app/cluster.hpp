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

    Shard shard() const { return shard_; }

    /// Calls `work` with this process's communicator, and returns its exit status. Under mpirun, only rank 0's standard
    /// output is kept, each rank sees one GPU of its machine, and a failure ends every rank.
    int run(const std::function<int(const Communicator&, Progress&)>& work) const;

private:
    Shard shard_;
    bool alone_ = false;
};

/// Gives every rank the text of rank 0.
std::string broadcast(const Communicator& communicator, const std::string& text);

/// Returns once every rank has called it.
void barrier(const Communicator& communicator);

}  // namespace lucerna
