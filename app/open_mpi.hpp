#pragma once

#include <span>

#include "core/progress.hpp"
#include "transport/shard.hpp"

namespace lucerna {

/// The little of Open MPI that is needed. Its library is opened here and not linked, so that the program neither
/// loads it at other times nor needs it to build. Versions 3 to 5 share one binary interface, libmpi.so.40.
class OpenMpi {
public:
    /// Throws Error if the library is absent, or does not join the `size` processes that the launcher started.
    explicit OpenMpi(std::uint32_t size);

    Shard shard() const { return shard_; }
    /// Leaves every rank with the sums. While it waits for the others it sleeps, and may throw Interrupted.
    void sum(std::span<std::uint64_t> values, const Progress& progress) const;
    void finalize() const;
    [[noreturn]] void abort(int status) const;

private:
    void* find(const char* name) const;
    template <class... Args>
    void call(const char* name, Args... args) const;

    void* library_;
    void* world_ = nullptr;
    Shard shard_;
};

}  // namespace lucerna
