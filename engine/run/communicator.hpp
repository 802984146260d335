#pragma once

#include <functional>
#include <span>

#include "transport/shard.hpp"

namespace lucerna {

/// The processes that work on one study together. By default there is only this one.
struct Communicator {
    Shard shard;
    /// Every rank calls it at the same point, and is left with the sums over all.
    std::function<void(std::span<std::uint64_t>)> sum = [](std::span<std::uint64_t>) {};

    bool is_root() const { return shard.index == 0; }
};

}  // namespace lucerna
