// Checks that the parts of a run or a map are all there, and belong together.
#pragma once

#include <string>
#include <vector>

#include "lucerna/shard.hpp"

namespace lucerna {

struct ShardLabel {
    std::string file;
    Shard shard;
    std::string job;  ///< a fingerprint
};

/// Sorts them by index. Throws InputError if one is foreign, repeated or missing.
void order_shards(std::vector<ShardLabel>& shards);

}  // namespace lucerna
