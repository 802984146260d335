#include "transport/cuda/pool_launch.cuh"
#include "transport/generate_primaries.hpp"
#include "transport/transport.hpp"

namespace lucerna {
namespace {

/// Runs every slot, and writes out how its photon ended.
struct TransportJob {
    using Observer = NoObserver;

    __device__ static unsigned observer_words() { return 0; }
    __device__ static Observer observer(const LaunchParams& /*launch*/, float* /*its_words*/) { return {}; }

    /// Of the photons from number `first` that a warp starts together, the one of this rank.
    template <class Stepper>
    __device__ __forceinline__ static Stage start(const LaunchParams& launch, Stepper& stepper, std::uint32_t first,
                                                  unsigned rank) {
        fetch_ahead(launch, first, rank);
        return stepper.start(first + rank);
    }

    template <class Stepper>
    __device__ __forceinline__ static Fate finish(const LaunchParams& /*launch*/, const Stepper& stepper) {
        return stepper.finish();
    }

    /// Brings the starts that some warp will need shortly into the second-level cache; a lane to each array.
    __device__ static void fetch_ahead(const LaunchParams& launch, std::uint32_t first, unsigned rank) {
        constexpr std::uint32_t kAhead = 1 << 15;
        const std::size_t count = launch.capacity, slot = first + kAhead;
        if (slot + kLanes >= launch.end_slot) return;
        // Of each part, 32 starts take four lines of the cache.
        constexpr unsigned kLines = 4, kPartLanes = TrackInitializers::kParts * kLines;
        const std::size_t level = (rank - kPartLanes) * count + slot;
        if (rank < kPartLanes) {
            prefetch(&launch.initializers.parts[rank / kLines * count + slot + rank % kLines * (kLanes / kLines)]);
        } else if (level < launch.initial_paths.size) {
            prefetch(&launch.initial_paths[level]);
        }
    }
};

TransportKernel<TransportJob> kernel_for(Features features, bool has_short_steps) {
    using enum Features;
    return has_short_steps              ? transport_kernel<basic, SharedPool, TransportJob>
           : features == all            ? transport_kernel<all, SortedPool, TransportJob>
           : features == complex_solids ? transport_kernel<complex_solids, SortedPool, TransportJob>
           : features == full_physics   ? transport_kernel<full_physics, SortedPool, TransportJob>
                                        : transport_kernel<basic, SortedPool, TransportJob>;
}

Pools pools_for(Backend& backend, bool has_short_steps, bool searches_briefly, std::size_t depth, std::size_t slots) {
    return {backend, has_short_steps ? shared_shape(depth, searches_briefly)
                                     : sorted_shape(depth, 0, slots / backend.workers())};
}

}  // namespace

void Transport::reserve_on_cuda(std::size_t slots) {
    pools_.resize(pools_for(backend_, has_short_steps_, searches_briefly_, depth_, slots).bytes());
}

Counters Transport::run_on_cuda(LaunchParams launch, Progress& progress) {
    generate_primaries_on_cuda(backend_.stream(), launch, has_complex_sources(launch));
    const Pools pools = pools_for(backend_, has_short_steps_, searches_briefly_, depth_, launch.capacity);
    for (bool resuming = false;; resuming = true) {
        pools.run(kernel_for(features_, has_short_steps_), launch, TransportJob{}, pools_.data(), resuming);
        Counters counters = read_counters();
        counters.tail_seconds += 1e-9f * float(std::exchange(counters.tail_ns, 0));
        if (counters.slots_taken > launch.capacity ||
            (counters.unfinished == 0 && counters.slots_taken == launch.end_slot)) {
            progress.add(launch.batch.count);
            return counters;
        }
        // The secondaries made so far join the photons that are still in flight.
        progress.check();
        counters.unfinished = 0;
        counters.next_slot = min(counters.next_slot, launch.end_slot);
        launch.end_slot = std::uint32_t(counters.slots_taken);
        write_counters(counters);
    }
}

}  // namespace lucerna
