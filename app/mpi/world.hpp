#pragma once

#include <span>

#include "lucerna/progress.hpp"
#include "lucerna/shard.hpp"

namespace lucerna {

/// The little of MPI that is needed. It lives in a module of its own, which is loaded only under a launcher, so that
/// the program runs where there is no MPI.
class MpiWorld {
public:
    MpiWorld() = default;
    MpiWorld(const MpiWorld&) = delete;
    MpiWorld& operator=(const MpiWorld&) = delete;
    virtual ~MpiWorld() = default;

    virtual Shard shard() const = 0;
    /// Among the ranks on this machine.
    virtual int local_rank() const = 0;
    /// Leaves every rank with the sums. While it waits for the others it sleeps, and may throw Interrupted.
    virtual void sum(std::span<std::uint64_t> values, const Progress& progress) const = 0;
    virtual void finalize() const = 0;
    /// Ends every rank.
    virtual void abort(int status) const = 0;
};

/// The module's one export. It initialises MPI, and the caller owns the result.
extern "C" MpiWorld* lucerna_join_mpi();

}  // namespace lucerna
