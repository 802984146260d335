// What makes the parts of a run or a map belong together.
#pragma once

#include <string>
#include <vector>

#include "lucerna/shard.hpp"

namespace lucerna {

struct Settings;
class Scene;

struct ShardLabel {
    std::string file;
    Shard shard;
    std::string job;  ///< a fingerprint
};

/// Sorts them by index. Throws InputError if one is foreign, repeated or missing.
void order_shards(std::vector<ShardLabel>& shards);

/// Changes with anything that changes a result: the setup, what its files hold, and `more`. Where the files lie, the
/// view, the backend and the launch size do not count.
std::string fingerprint_of(Settings setup, const Scene& scene, std::string_view more = "");

/// The fingerprint in a stored shard or map. Format 1 may have another, and a +, before it.
std::string stored_fingerprint(const std::string& text);

}  // namespace lucerna
