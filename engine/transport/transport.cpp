#include "transport/transport.hpp"

#include "transport/generate_primaries.hpp"

namespace lucerna {

Transport::Transport(Backend& backend, const Scene& scene)
    : backend_(backend),
      depth_(scene.geometry().depth()),
      initializers_(backend),
      paths_(backend),
      birthplaces_(backend),
      counters_(backend, 1),
      host_counters_(backend, 1, Memory::staging),
      pools_(backend) {
    suit(scene);
}

void Transport::suit(const Scene& scene) {
    features_ = scene.physics() == Physics::extended    ? Features::all
                : scene.geometry().has_complex_solids() ? Features::complex_solids
                : scene.physics() == Physics::full      ? Features::full_physics
                                                        : Features::basic;
    constexpr std::size_t kFewPieces = 16, kFewPlacements = 1000, kFewestForTrees = 8;
    const GeometryView geometry = scene.geometry().host_view();
    has_short_steps_ = features_ == Features::basic && geometry.pieces.size <= kFewPieces &&
                       geometry.placements.size <= kFewPlacements;
    searches_briefly_ = geometry.placements.size < kFewestForTrees;
    if (!backend_.is_cuda()) packet_volumes_ = PacketVolumes(scene);
}

void Transport::reserve(std::size_t slots) {
    initializers_.resize(slots * TrackInitializers::kParts);
    paths_.resize(slots * depth_);
    birthplaces_.resize(slots / kSlotsOfBirthplace + 1);
#ifdef LUCERNA_CUDA
    if (backend_.is_cuda()) reserve_on_cuda(slots);
#endif
}

Counters Transport::run(LaunchParams& launch, Progress& progress) {
    reserve(launch.capacity);
    launch.initializers = {initializers_.span()};
    launch.initial_paths = paths_.span();
    launch.counters = counters_.data();
    launch.end_slot = launch.batch.count;
    write_counters({.slots_taken = launch.batch.count});
    find_birthplaces(launch);
    progress.check();
#ifdef LUCERNA_CUDA
    if (backend_.is_cuda()) return run_on_cuda(launch, progress);
#endif
    return run_on_cpu(launch, progress);
}

void Transport::find_birthplaces(LaunchParams& launch) {
    // A card would locate fewer photons than this in the time that one of its threads takes for a ball.
    const std::size_t fewest = backend_.is_cuda() ? 2'000'000 : 32;
    const std::size_t runs = (launch.batch.count + kSlotsOfBirthplace - 1) / kSlotsOfBirthplace;
    launch.birthplaces = birthplaces_.span().slice(0, launch.batch.count < fewest ? 0 : runs);
    backend_.for_each(launch.birthplaces.size, FindBirthplaces{{launch}});
}

bool Transport::has_complex_sources(const LaunchParams& launch) const {
    return features_ >= Features::complex_solids || !launch.source.fills.empty();
}

void Transport::write_counters(const Counters& counters) {
    *host_counters_.data() = counters;
    backend_.copy(counters_.data(), host_counters_.data(), sizeof(Counters));
}

Counters Transport::read_counters() {
    backend_.copy(host_counters_.data(), counters_.data(), sizeof(Counters));
    backend_.finish();
    return *host_counters_.data();
}

}  // namespace lucerna
