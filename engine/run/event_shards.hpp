// Results that each hold a fraction of the photons of a run's events, and their joining.
#pragma once

#include "readout/response/responder.hpp"
#include "run/event_loop.hpp"
#include "run/shard_set.hpp"

namespace lucerna {

/// Goes through the events of one shard.
class ShardReader;

class EventShards {
public:
    /// The seconds of the whole are the sums of the shards', or the longest if they ran `together`. Throws InputError
    /// unless the folders or files are every shard of one run, once each.
    EventShards(const std::vector<std::string>& paths, bool together);
    EventShards(const EventShards&) = delete;
    EventShards& operator=(const EventShards&) = delete;
    ~EventShards();

    const std::string& first_path() const { return shards_[0].file; }
    bool are_files() const { return !std::filesystem::is_directory(first_path()); }
    const std::string& job() const { return shards_[0].job; }
    /// A whole result, whose hits are to be read again.
    explicit EventShards(const std::string& result);
    /// Of all that ran them.
    Provenance provenance() const;

    /// Gives `sink` the arrays that one process would have made of these events, which must come in order.
    EventResult join(const RunPlan& plan, std::span<const EventInput> inputs, ArraySink& sink);

private:
    void join_array(Array array, const ArraySet& saved, const RunPlan& plan, const EventInput& input, ArraySink& sink,
                    EventTotals& totals);
    void prepare_response(const RunPlan& plan);
    void join_hits(const ArraySet& saved, std::uint32_t event, ArraySink& sink);
    template <class Hit>
    void merge_again(Array array, const ArraySet& saved, const RunPlan& plan, const EventInput& input, ArraySink& sink,
                     EventTotals& totals);

    std::vector<ShardLabel> shards_;
    std::vector<std::unique_ptr<ShardReader>> readers_;
    bool together_;
    std::unique_ptr<Backend> cpu_ = make_cpu_backend(1), response_backend_;
    std::optional<Responder> responder_;
};

}  // namespace lucerna
