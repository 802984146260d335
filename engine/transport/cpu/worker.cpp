// Transport on the CPU. A photon in a packet volume waits for others, and steps with them. Elsewhere it steps alone.
#include "transport/cpu/packet_generator.hpp"
#include "transport/cpu/packet_traversal.hpp"
#include "transport/transport.hpp"

namespace lucerna {
namespace {

/// How many steps a thread makes between looks at Progress.
constexpr std::uint32_t kStepsUnwatched = 4096;
constexpr std::size_t kPortionsPerThread = 8, kLargestPortion = 8192;

/// The photons that one thread has in hand.
template <Features Built>
class CpuWorker {
public:
    CpuWorker(const LaunchParams& launch, const PacketVolumes& packet_volumes, Progress& progress)
        : launch_(launch),
          packet_volumes_(packet_volumes),
          progress_(progress),
          queues_(launch.records.wanted || launch.max_bounce == 0 ? 0 : packet_volumes.size()) {}

    /// Takes up at most kLaneCount photons. Some may still be waiting when it returns.
    template <bool ComplexSources>
    void start_photons(PacketGenerator<ComplexSources>& generator, std::size_t first, std::size_t count) {
        generator.generate_packet(first, count, queues_, [this](std::uint32_t slot) { return start(slot); });
        while (queues_.has_full()) step(queues_.take_full());
        progress_.add(count);
    }

    /// Likewise, of those that a shifter has emitted.
    void start_secondaries(std::size_t first, std::size_t count) {
        for (std::size_t slot = first; slot < first + count; ++slot) start(std::uint32_t(slot));
        while (queues_.has_full()) step(queues_.take_full());
    }

    /// Flies all that are waiting to their ends, and adds up the counters.
    void finish() {
        while (std::unique_ptr<Packet> packet = queues_.take_fullest()) step(std::move(packet));
        for (int fate = 0; fate < kFateCount; ++fate) atomic_add(launch_.counters->fates[fate], sums_.fates[fate]);
        atomic_add(launch_.counters->steps, sums_.steps);
        atomic_add(launch_.counters->packet_steps, sums_.packet_steps);
    }

private:
    /// Returns the volume that it starts in.
    [[gnu::flatten, gnu::noinline]] std::uint32_t start(std::uint32_t slot) {
        Stepper<Built> stepper(launch_, path_);
        const Stage stage = stepper.start(slot);
        const std::uint32_t volume = stepper.volume();
        if (stage != Stage::search || !enqueue(stepper)) step_singly(stepper, stage);
        return volume;
    }

    /// Of a photon that is about to search.
    bool enqueue(const Stepper<Built>& stepper) {
        const std::uint32_t packet_volume = packet_volumes_.index_of(stepper.volume());
        if (!queues_.is_open(packet_volume) || !stepper.has_regular_state()) return false;
        queues_.add(packet_volume, stepper.track());
        return true;
    }

    /// A shortlist may offer more daughters than a walk would. That matters only to an ambiguous result, which is then
    /// sought again without the list.
    [[gnu::flatten, gnu::noinline]] static Stage look_ahead(Stepper<Built>& stepper, Span<Pending> shortlist) {
        for (;; shortlist = {}) {
            const Stage stage = stepper.look_ahead(shortlist);
            if (stage != Stage::ambiguous || shortlist.data == nullptr) return stage;
        }
    }

    /// Until it ends, or has made a step and can join a packet.
    [[gnu::flatten, gnu::noinline]] void step_singly(Stepper<Built>& stepper, Stage stage) {
        while (stage != Stage::end) {
            if (++unwatched_ % kStepsUnwatched == 0) progress_.check();
            if (stage == Stage::search) {
                stepper.draw_segment();
                stage = look_ahead(stepper, {});
            }
            if (stage == Stage::ambiguous) stage = stepper.resolve_ambiguity();
            if (stage == Stage::bulk) stage = stepper.meet_bulk();
            if (stage == Stage::boundary) {
                Step step{};
                stage = stepper.reach_face(step) ? stepper.meet_boundary(step) : Stage::ambiguous;
            }
            if (stage == Stage::search && enqueue(stepper)) return;
        }
        count(stepper);
    }

    void count(const Stepper<Built>& ended) {
        ++sums_.fates[std::size_t(ended.finish())];
        sums_.steps += ended.steps();
    }

    [[gnu::flatten, gnu::noinline]] void step(std::unique_ptr<Packet> packet) {
        progress_.check();
        const PacketVolume& packet_volume = packet_volumes_[packet->packet_volume];
        step_packet(launch_, packet_volume, *packet, results_);
        const VolumeRecord& mother = launch_.scene.geometry.volumes[packet_volume.volume];
        if (packet_volume.has_many_daughters() && !traversal_.run(launch_.scene, mother, *packet, results_.limits))
            queues_.close(packet->packet_volume);
        for (std::size_t lane = 0; lane < packet->size; ++lane) {
            const PacketLane track(packet_volume, *packet, results_, lane);
            const Stage stage = track.stage(launch_.max_bounce);
            sums_.packet_steps += track.has_stepped() || packet_volume.has_many_daughters() ? 1 : 0;
            const std::uint32_t next_packet_volume = packet_volumes_.index_of(track.volume());
            if (stage == Stage::end) {
                count(Stepper<Built>(launch_, path_, track.state(path_)));
            } else if (track.has_stepped() && queues_.is_open(next_packet_volume)) {
                queues_.add(next_packet_volume, packet->tracks[lane]);
            } else {
                Stepper<Built> stepper(launch_, path_, track.state(path_));
                step_singly(stepper, packet_volume.has_many_daughters()
                                         ? look_ahead(stepper, traversal_.shortlist(lane))
                                         : stage);
            }
        }
        queues_.give_back(std::move(packet));
    }

    const LaunchParams& launch_;
    const PacketVolumes& packet_volumes_;
    Progress& progress_;
    PacketQueues queues_;
    PacketResults results_;
    PacketTraversal traversal_;
    Path path_{};
    Counters sums_{};
    std::uint32_t unwatched_ = 0;
};

template <Features Built, bool ComplexSources>
void transport_range(const LaunchParams& launch, const PacketVolumes& packet_volumes, std::size_t begin,
                     std::size_t end, Progress& progress) {
    PacketGenerator<ComplexSources> generator(launch, packet_volumes);
    CpuWorker<Built> worker(launch, packet_volumes, progress);
    for (std::size_t first = begin; first < end; first += kLaneCount) {
        const std::size_t count = min(kLaneCount, end - first);
        first < launch.batch.count ? worker.start_photons(generator, first, count)
                                   : worker.start_secondaries(first, count);
    }
    worker.finish();
}

template <Features Built>
auto transport_range_with(bool complex_sources) {
    return complex_sources ? transport_range<Built, true> : transport_range<Built, Built >= Features::complex_solids>;
}

}  // namespace

Counters Transport::run_on_cpu(const LaunchParams& launch, Progress& progress) {
    const bool complex_sources = has_complex_sources(launch);
    const auto transport =
        features_ == Features::all              ? transport_range_with<Features::all>(complex_sources)
        : features_ == Features::complex_solids ? transport_range_with<Features::complex_solids>(complex_sources)
        : features_ == Features::full_physics   ? transport_range_with<Features::full_physics>(complex_sources)
                                                : transport_range_with<Features::basic>(complex_sources);
    // The first pass has the sources' photons, and each later one the secondaries of the last.
    for (std::size_t first = 0, count = launch.batch.count;;) {
        // The last photons of a range fly in thin packets or alone, so ranges are no shorter than busy threads need.
        const auto portion = clamp<std::size_t>(count / (kPortionsPerThread * backend_.workers()), 1, kLargestPortion);
        backend_.for_ranges((count + portion - 1) / portion, [&](std::size_t begin, std::size_t end) {
            transport(launch, packet_volumes_, first + begin * portion, first + min(end * portion, count), progress);
        });
        const Counters counters = read_counters();
        first += count;
        if (counters.slots_taken == first || counters.slots_taken > launch.capacity) return counters;
        count = counters.slots_taken - first;
        progress.check();
    }
}

}  // namespace lucerna
