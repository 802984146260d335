// Event folders that each hold a fraction of a run's photons, and their joining.
#pragma once

#include "run/event_folder.hpp"
#include "run/shard_set.hpp"

namespace lucerna {

/// Equal for the shards of one run.
std::string job_of(const Settings& setup, const Scene& scene);

/// Writes shard.json, which says whose shard a folder is, and holds its tallies in full.
void write_shard_note(const std::filesystem::path& folder, Shard shard, const std::string& job, const Tallies& tallies);

class EventShards {
public:
    /// Throws InputError unless the folders are every shard of one run, once each.
    explicit EventShards(const std::vector<std::string>& folders);

    const std::string& first_folder() const { return shards_[0].file; }
    const std::string& job() const { return shards_[0].job; }
    /// Of all that ran them.
    Provenance provenance() const;

    /// Gives `sink` the arrays that one process would have made of the event in the subfolder `name`, which is empty if
    /// there is only one. The seconds are the sums of the shards', or the longest if they ran `together`.
    EventResult join(const std::string& name, const RunSettings& settings, bool together, ArraySink& sink,
                     Progress& progress) const;

private:
    std::vector<ShardLabel> shards_;
};

}  // namespace lucerna
