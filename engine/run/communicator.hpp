#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "lucerna/shard.hpp"

namespace lucerna {

/// The processes that work on one study together. By default there is only this one.
struct Communicator {
    Shard shard;
    /// Every rank calls it at the same point, and is left with the sums over all.
    std::function<void(std::span<std::uint64_t>)> sum = [](std::span<std::uint64_t>) {};

    int local_rank = 0;  ///< among the ranks on this machine

    bool is_root() const { return shard.index == 0; }
};

/// Gives every rank the text of rank 0.
inline std::string broadcast(const Communicator& communicator, const std::string& text) {
    std::vector<std::uint64_t> letters;
    if (communicator.is_root()) letters.assign(text.begin(), text.end());
    std::uint64_t size = letters.size();
    communicator.sum(std::span(&size, 1));
    letters.resize(size);
    communicator.sum(letters);
    return {letters.begin(), letters.end()};
}

/// Returns once every rank has called it.
inline void barrier(const Communicator& communicator) { communicator.sum({}); }

}  // namespace lucerna
