#include "run/shard_set.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"

namespace lucerna {

void order_shards(std::vector<ShardLabel>& shards) {
    const ShardLabel first = shards.front();
    const std::uint32_t count = first.shard.count;
    for (const ShardLabel& label : shards) {
        if (label.shard.count != count) {
            throw InputError("{}: this shard is foreign: it is one of {}, and {} is one of {}", label.file,
                             label.shard.count, first.file, count);
        }
        if (label.job != first.job) {
            throw InputError(
                "{}: this shard is foreign to {}: the setup, seed, count or version of Lucerna differs; "
                "give the shards of one job",
                label.file, first.file);
        }
    }
    std::ranges::stable_sort(shards, {}, [](const ShardLabel& label) { return label.shard.index; });
    if (const auto twin = std::ranges::adjacent_find(shards, {}, &ShardLabel::shard); twin != shards.end()) {
        throw InputError("shard {}/{} is repeated, as {} and {}; give each once", twin->shard.index, count, twin->file,
                         std::next(twin)->file);
    }

    constexpr std::size_t kMaxNamed = 20;
    std::vector<std::string> missing;
    for (std::uint32_t index = 0, at = 0; index < count && missing.size() < kMaxNamed; ++index) {
        if (at < shards.size() && shards[at].shard.index == index) {
            ++at;
        } else {
            missing.push_back(fmt::format("{}/{}", index, count));
        }
    }
    if (const std::size_t absent = count - shards.size(); absent > 0) {
        throw InputError("{} of the {} shards {} missing: {}{}; run {}, and merge them all", absent, count,
                         absent == 1 ? "is" : "are", fmt::join(missing, ", "), absent > kMaxNamed ? " ..." : "",
                         absent == 1 ? "it" : "those");
    }
}

}  // namespace lucerna
