#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/error.hpp"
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

/// The ranks or shards on one machine take its GPUs in turn.
inline int device_in_turn(int turn, int devices) { return devices > 0 ? turn % devices : 0; }

/// For a rank that has fallen back to the CPU for that reason. That is right only where no rank has a GPU to use.
inline void refuse_rank_without_gpu(const std::string& reason, std::uint64_t ranks_on_gpus, int devices_here) {
    if (reason.empty() || (ranks_on_gpus == 0 && devices_here == 0)) return;
    throw Error("it cannot have its GPU ({}), and all would wait for its CPU; free the GPU, or give --backend cpu",
                reason);
}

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
