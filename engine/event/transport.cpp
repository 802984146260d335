#include "event/transport.hpp"

#include "event/birth.hpp"
#include "event/flight.hpp"

namespace lucerna {
namespace {

/// How many steps a thread makes between looks at Progress.
constexpr std::uint32_t kStepsUnwatched = 4096;
/// Few enough that their starts are still in the cache when they fly.
constexpr std::size_t kBirthsAtOnce = 512;

template <bool Rare>
[[gnu::flatten]] void give_birth(const Job& job, std::size_t begin, std::size_t end) {
    const GiveBirth<Rare> birth{job};
    for (std::size_t slot = begin; slot < end; ++slot) birth(slot);
}

template <Features Built>
[[gnu::flatten]] void fly_range(const Job& job, std::size_t begin, std::size_t end, Progress& progress) {
    Path path;
    Flight<Built> flight(job, path);
    Counters sums{};
    std::uint32_t unwatched = 0;
    for (std::size_t slot = begin; slot < end; ++slot) {
        for (Stage stage = flight.start(std::uint32_t(slot)); stage != Stage::end;) {
            if (++unwatched % kStepsUnwatched == 0) progress.check();
            stage = stage == Stage::search ? flight.search() : flight.settle_doubt();
            if (stage == Stage::bulk) stage = flight.meet_bulk();
            if (stage != Stage::boundary) continue;
            Step step{};
            stage = flight.reach_face(step) ? flight.meet_boundary(step) : Stage::doubt;
        }
        ++sums.fates[std::size_t(flight.finish())];
        sums.steps += flight.steps();
    }
    for (int fate = 0; fate < kFateCount; ++fate) atomic_add(job.counters->fates[fate], sums.fates[fate]);
    atomic_add(job.counters->steps, sums.steps);
    progress.add(end - begin);
}

bool has_rare_births(const Job& job, bool rare_solids) { return rare_solids || !job.source.fills.empty(); }

}  // namespace

Transport::Transport(Backend& backend, const Scene& scene)
    : backend_(backend),
      rare_solids_(scene.geometry().has_rare_solids()),
      rare_physics_(scene.has_rare_physics()),
      depth_(scene.geometry().depth()),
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
    if (backend_.is_cuda() && has_rare_births(job, rare_solids_)) {
        launch_on_cuda(backend_.stream(), job.batch.count, GiveBirth<true>{job});
    } else if (backend_.is_cuda()) {
        launch_on_cuda(backend_.stream(), job.batch.count, GiveBirth<false>{job});
    }
    for (bool resuming = false; backend_.is_cuda(); resuming = true) {
        fly_on_cuda(job, resuming);
        const Counters counters = read_counters();
        if (counters.unfinished == 0) {
            progress.add(job.batch.count);
            return counters;
        }
        progress.check();
        backend_.fill(&job.counters->unfinished, 0, sizeof counters.unfinished);
    }
#endif
    fly_on_cpu(job, progress);
    return read_counters();
}

void Transport::fly_on_cpu(const Job& job, Progress& progress) {
    const auto fly = rare_solids_    ? fly_range<Features::everything>
                     : rare_physics_ ? fly_range<Features::rare_physics>
                                     : fly_range<Features::common>;
    const auto bear = has_rare_births(job, rare_solids_) ? give_birth<true> : give_birth<false>;
    backend_.for_ranges(job.batch.count, [&](std::size_t begin, std::size_t end) {
        for (std::size_t first = begin; first < end; first += kBirthsAtOnce) {
            const std::size_t last = min(first + kBirthsAtOnce, end);
            bear(job, first, last);
            fly(job, first, last, progress);
        }
    });
}

Counters Transport::read_counters() {
    backend_.copy(host_counters_.data(), counters_.data(), sizeof(Counters));
    backend_.finish();
    return *host_counters_.data();
}

}  // namespace lucerna
