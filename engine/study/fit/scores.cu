#include "study/fit/scores.hpp"
#include "transport/cuda/pool_launch.cuh"

namespace lucerna {

void score_on_cuda(Backend& backend, const Scene& scene, LaunchParams launch, const ScoreHits& job, std::size_t count,
                   Buffer<std::byte>& memory, const Progress& progress) {
    const bool needs_all = scene.physics() == Physics::extended || scene.geometry().has_complex_solids();
    const TransportKernel<ScoreHits> kernel = needs_all
                                                  ? transport_kernel<Features::all, SortedPool, ScoreHits>
                                                  : transport_kernel<Features::full_physics, SortedPool, ScoreHits>;
    const Pools pools{backend, sorted_shape(scene.geometry().depth(), job.observer_words(), count / backend.workers())};
    memory.resize(pools.bytes());
    launch.end_slot = std::uint32_t(count);
    // The host has its copy of the launch's counters, so those on the card serve again.
    Counters counters{};
    for (bool resuming = false; !resuming || counters.unfinished != 0; resuming = true) {
        progress.check();
        counters = {.next_slot = min(counters.next_slot, launch.end_slot)};
        backend.copy(launch.counters, &counters, sizeof counters);
        pools.run(kernel, launch, job, memory.data(), resuming);
        backend.copy(&counters, launch.counters, sizeof counters);
        backend.finish();
    }
}

LUCERNA_CUDA_KERNEL(ListHits);

}  // namespace lucerna
