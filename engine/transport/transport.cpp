#include "transport/transport.hpp"

namespace lucerna {

Transport::Transport(Backend& backend, const Scene& scene)
    : backend_(backend),
      features_(scene.geometry().has_rare_solids() ? Features::everything
                : scene.has_rare_physics()         ? Features::rare_physics
                                                   : Features::common),
      only_boxes_(scene.geometry().has_only_boxes()),
      depth_(scene.geometry().depth()),
      rooms_(backend.is_cuda() ? Rooms() : Rooms(scene)),
      starts_(backend),
      paths_(backend),
      counters_(backend, 1),
      host_counters_(backend, 1, Memory::staging),
      parking_(backend) {}

void Transport::reserve(std::size_t slots) {
    starts_.resize(slots * Starts::kParts);
    paths_.resize(slots * depth_);
}

Counters Transport::run(Job job, Progress& progress) {
    progress.check();
    reserve(job.batch.count);
    job.starts = {starts_.span()};
    job.start_paths = paths_.span();
    job.counters = counters_.data();
    *host_counters_.data() = {};
    backend_.copy(counters_.data(), host_counters_.data(), sizeof(Counters));
#ifdef LUCERNA_CUDA
    if (backend_.is_cuda()) return run_on_cuda(job, progress);
#endif
    return run_on_cpu(job, progress);
}

bool Transport::has_rare_births(const Job& job) const {
    return features_ == Features::everything || !job.source.fills.empty();
}

Counters Transport::read_counters() {
    backend_.copy(host_counters_.data(), counters_.data(), sizeof(Counters));
    backend_.finish();
    return *host_counters_.data();
}

}  // namespace lucerna
