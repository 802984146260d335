#include "transport/transport.hpp"

namespace lucerna {

Transport::Transport(Backend& backend, const Scene& scene)
    : backend_(backend),
      depth_(scene.geometry().depth()),
      initializers_(backend),
      paths_(backend),
      counters_(backend, 1),
      host_counters_(backend, 1, Memory::staging),
      saved_pools_(backend) {
    suit(scene);
}

void Transport::suit(const Scene& scene) {
    features_ = scene.physics() == Physics::extended    ? Features::all
                : scene.geometry().has_complex_solids() ? Features::complex_solids
                : scene.physics() == Physics::full      ? Features::full_physics
                                                        : Features::basic;
    if (!backend_.is_cuda()) packet_volumes_ = PacketVolumes(scene);
}

void Transport::reserve(std::size_t slots) {
    initializers_.resize(slots * TrackInitializers::kParts);
    paths_.resize(slots * depth_);
}

Counters Transport::run(LaunchParams& launch, Progress& progress) {
    reserve(launch.capacity);
    launch.initializers = {initializers_.span()};
    launch.initial_paths = paths_.span();
    launch.counters = counters_.data();
    Counters counters{.slots_taken = launch.batch.count};
    for (launch.end_slot = 0; counters.slots_taken > launch.end_slot && counters.slots_taken <= launch.capacity;) {
        progress.check();
        counters.next_slot = launch.first_slot = std::exchange(launch.end_slot, std::uint32_t(counters.slots_taken));
        *host_counters_.data() = counters;
        backend_.copy(counters_.data(), host_counters_.data(), sizeof(Counters));
        counters = run_pass(launch, progress);
    }
    return counters;
}

Counters Transport::run_pass(const LaunchParams& launch, Progress& progress) {
#ifdef LUCERNA_CUDA
    if (backend_.is_cuda()) return run_on_cuda(launch, progress);
#endif
    return run_on_cpu(launch, progress);
}

bool Transport::has_complex_sources(const LaunchParams& launch) const {
    return features_ >= Features::complex_solids || !launch.source.fills.empty();
}

Counters Transport::read_counters() {
    backend_.copy(host_counters_.data(), counters_.data(), sizeof(Counters));
    backend_.finish();
    return *host_counters_.data();
}

}  // namespace lucerna
