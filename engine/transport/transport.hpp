// Runs the photons of one launch to their ends.
#pragma once

#include "core/progress.hpp"
#include "transport/cpu/packet_volumes.hpp"
#include "transport/launch_params.hpp"

namespace lucerna {

class Transport {
public:
    Transport(Backend& backend, const Scene& scene);

    /// Fills in the job's working memory, runs it and waits. Throws Interrupted.
    Counters run(Job job, Progress& progress);

    /// Makes room for launches of this size. Throws OutOfMemory.
    void reserve(std::size_t slots);
    std::size_t bytes_per_slot() const { return sizeof(Start) + depth_ * sizeof(std::uint32_t); }
    std::size_t held_bytes() const { return starts_.held_bytes() + paths_.held_bytes() + parking_.held_bytes(); }

private:
    Counters run_on_cpu(const Job& job, Progress& progress);
    Counters run_on_cuda(const Job& job, Progress& progress);
    bool has_rare_births(const Job& job) const;
    Counters read_counters();

    Backend& backend_;
    Features features_;
    bool only_boxes_;
    std::size_t depth_;
    Rooms rooms_;  ///< on the CPU
    Buffer<Row> starts_;
    Buffer<std::uint32_t> paths_;
    Buffer<Counters> counters_, host_counters_;
    Buffer<std::byte> parking_;  ///< photons in flight between two kernels
};

}  // namespace lucerna
