#include "transport/transport.hpp"

namespace lucerna {

Transport::Transport(Backend& backend, const Scene& scene)
    : backend_(backend),
      features_(scene.geometry().has_complex_solids() ? Features::all
                : scene.needs_full_physics()          ? Features::full_physics
                                                      : Features::basic),

      depth_(scene.geometry().depth()),
      packet_volumes_(backend.is_cuda() ? PacketVolumes() : PacketVolumes(scene)),
      initializers_(backend),
      paths_(backend),
      counters_(backend, 1),
      host_counters_(backend, 1, Memory::staging),
      saved_pools_(backend) {}

void Transport::reserve(std::size_t slots) {
    initializers_.resize(slots * TrackInitializers::kParts);
    paths_.resize(slots * depth_);
}

Counters Transport::run(LaunchParams launch, Progress& progress) {
    progress.check();
    reserve(launch.batch.count);
    launch.initializers = {initializers_.span()};
    launch.initial_paths = paths_.span();
    launch.counters = counters_.data();
    *host_counters_.data() = {};
    backend_.copy(counters_.data(), host_counters_.data(), sizeof(Counters));
#ifdef LUCERNA_CUDA
    if (backend_.is_cuda()) return run_on_cuda(launch, progress);
#endif
    return run_on_cpu(launch, progress);
}

bool Transport::has_complex_sources(const LaunchParams& launch) const {
    return features_ == Features::all || !launch.source.fills.empty();
}

Counters Transport::read_counters() {
    backend_.copy(host_counters_.data(), counters_.data(), sizeof(Counters));
    backend_.finish();
    return *host_counters_.data();
}

}  // namespace lucerna
