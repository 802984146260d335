// What makes the parts of a run or a map belong together.
#pragma once

#include <string>
#include <vector>

#include "event/share.hpp"

namespace lucerna {

struct Setup;
class Scene;

struct ShardLabel {
    std::string file;
    Share share;
    std::string job;  ///< equal for the shards of one job
};

/// Sorts them by index. Throws InputError if one is foreign, repeated or missing.
void order_shards(std::vector<ShardLabel>& shards);

/// Changes with anything that changes a result: the setup, what its files hold, and `more`. Where the files lie, the
/// view, the backend and the launch size do not count.
std::string fingerprint_of(Setup setup, const Scene& scene, std::string_view more = "");

}  // namespace lucerna
