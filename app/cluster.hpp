// Work that is shared among processes: the ranks of Open MPI, or the shards of a batch farm.
#pragma once

#include <string>

#include "app/command.hpp"
#include "lucerna/progress.hpp"
#include "run/communicator.hpp"

namespace lucerna {

class ClusterOptions {
public:
    void declare_shard(Command& command);
    /// --no-mpi.
    void declare_ranks(Command& command);

    Shard shard() const { return shard_; }

    /// Calls `work` with this process's communicator, and returns its exit status. Under mpirun, only rank 0's standard
    /// output is kept,  and a failure ends every rank.
    int run(const std::function<int(const Communicator&, Progress&)>& work) const;

private:
    Shard shard_;
    bool alone_ = false;
};

}  // namespace lucerna
