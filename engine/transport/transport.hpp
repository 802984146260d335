// Runs the photons of one launch to their ends.
#pragma once

#include "lucerna/progress.hpp"
#include "transport/cpu/packet_volumes.hpp"
#include "transport/launch_params.hpp"

namespace lucerna {

class Transport {
public:
    Transport(Backend& backend, const Scene& scene);

    /// Chooses the kernel for a scene of the same geometry.
    void suit(const Scene& scene);

    /// Fills in the launch's working memory, runs it and waits. If its secondaries want more slots than its capacity,
    /// it is left unfinished. Throws Interrupted.
    Counters run(LaunchParams& launch, Progress& progress);

    /// Makes room for launches of this size. Throws OutOfMemory.
    void reserve(std::size_t slots);
    std::size_t bytes_per_slot() const { return sizeof(TrackInitializer) + depth_ * sizeof(std::uint32_t); }
    std::size_t held_bytes() const {
        return initializers_.held_bytes() + paths_.held_bytes() + birthplaces_.held_bytes() + pools_.held_bytes();
    }

private:
    Counters run_on_cpu(const LaunchParams& launch, Progress& progress);
    void reserve_on_cuda(std::size_t slots);
    Counters run_on_cuda(LaunchParams launch, Progress& progress);
    void find_birthplaces(LaunchParams& launch);
    bool has_complex_sources(const LaunchParams& launch) const;
    void write_counters(const Counters& counters);
    Counters read_counters();

    Backend& backend_;
    Features features_{};
    /// The code of a whole step nearly fits a card's instruction cache. This chooses a kernel, and kernels round
    /// differently, so it depends on the scene alone.
    bool has_short_steps_ = false;
    bool searches_briefly_ = false;  ///< see PoolShape

    std::size_t depth_;
    PacketVolumes packet_volumes_;  ///< on the CPU
    Buffer<Row> initializers_;
    Buffer<std::uint32_t> paths_;
    Buffer<LocatedBall> birthplaces_;
    Buffer<Counters> counters_, host_counters_;
    Buffer<std::byte> pools_;  ///< on a card, the photons in flight
};

}  // namespace lucerna
