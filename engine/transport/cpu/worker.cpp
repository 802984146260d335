// Transport on the CPU. A photon in a room waits for others, and steps with them in a packet. Elsewhere it flies alone.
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
class Flock {
public:
    Flock(const Job& job, const Rooms& rooms, Progress& progress)
        : job_(job),
          rooms_(rooms),
          progress_(progress),
          boarding_(job.trail.wanted || job.max_bounce == 0 ? 0 : rooms.size()) {}

    /// Takes up at most kLaneCount photons. Some may still be waiting when it returns.
    template <bool RareBirths>
    void take_up(Nursery<RareBirths>& nursery, std::size_t first, std::size_t count) {
        nursery.bear(first, count, boarding_, [this](std::uint32_t slot) { return start(slot); });
        while (boarding_.has_full()) step(boarding_.take_full());
        progress_.add(count);
    }

    /// Flies all that are waiting to their ends, and adds up the counters.
    void finish() {
        while (std::unique_ptr<Packet> packet = boarding_.take_fullest()) step(std::move(packet));
        for (int fate = 0; fate < kFateCount; ++fate) atomic_add(job_.counters->fates[fate], sums_.fates[fate]);
        atomic_add(job_.counters->steps, sums_.steps);
    }

private:
    /// Returns the volume that it starts in.
    [[gnu::flatten, gnu::noinline]] std::uint32_t start(std::uint32_t slot) {
        Flight<Built> flight(job_, path_);
        const Stage stage = flight.start(slot);
        const std::uint32_t volume = flight.volume();
        if (stage != Stage::search || !board(flight)) fly_alone(flight, stage);
        return volume;
    }

    /// Of a photon that is about to search.
    bool board(const Flight<Built>& flight) {
        const std::uint32_t room = rooms_.index_of(flight.volume());
        if (!boarding_.is_open(room) || !flight.is_untroubled()) return false;
        boarding_.add(room, flight.rider());
        return true;
    }

    /// A shortlist may offer more daughters than a walk would. That shows only in a doubt, which is looked at anew.
    [[gnu::flatten, gnu::noinline]] static Stage look_ahead(Flight<Built>& flight, Span<Pending> shortlist) {
        for (;; shortlist = {}) {
            const Stage stage = flight.look_ahead(shortlist);
            if (stage != Stage::doubt || shortlist.data == nullptr) return stage;
        }
    }

    /// Until it ends, or has made a step and can board.
    [[gnu::flatten, gnu::noinline]] void fly_alone(Flight<Built>& flight, Stage stage) {
        while (stage != Stage::end) {
            if (++unwatched_ % kStepsUnwatched == 0) progress_.check();
            if (stage == Stage::search) {
                flight.draw_leg();
                stage = look_ahead(flight, {});
            }
            if (stage == Stage::doubt) stage = flight.settle_doubt();
            if (stage == Stage::bulk) stage = flight.meet_bulk();
            if (stage == Stage::boundary) {
                Step step{};
                stage = flight.reach_face(step) ? flight.meet_boundary(step) : Stage::doubt;
            }
            if (stage == Stage::search && board(flight)) return;
        }
        count(flight);
    }

    void count(const Flight<Built>& ended) {
        ++sums_.fates[std::size_t(ended.finish())];
        sums_.steps += ended.steps();
    }

    [[gnu::flatten, gnu::noinline]] void step(std::unique_ptr<Packet> packet) {
        progress_.check();
        const Room& room = rooms_[packet->room];
        step_packet(job_, room, *packet, results_);
        const Cell& cell = job_.scene.geometry.cells[room.volume];
        if (room.is_hall() && !scout_.run(job_.scene, cell, *packet, results_.limits)) boarding_.close(packet->room);
        for (std::size_t lane = 0; lane < packet->size; ++lane) {
            const Alighting rider(room, *packet, results_, lane);
            const Stage stage = rider.stage(job_.max_bounce);
            const std::uint32_t next_room = rooms_.index_of(rider.volume());
            if (stage == Stage::end) {
                count(Flight<Built>(job_, path_, rider.state(path_)));
            } else if (rider.has_stepped() && boarding_.is_open(next_room)) {
                boarding_.add(next_room, packet->riders[lane]);
            } else {
                Flight<Built> flight(job_, path_, rider.state(path_));
                fly_alone(flight, room.is_hall() ? look_ahead(flight, scout_.shortlist(lane)) : stage);
            }
        }
        boarding_.give_back(std::move(packet));
    }

    const Job& job_;
    const Rooms& rooms_;
    Progress& progress_;
    Boarding boarding_;
    PacketResults results_;
    Scout scout_;
    Path path_{};
    Counters sums_{};
    std::uint32_t unwatched_ = 0;
};

template <Features Built, bool RareBirths>
void fly_range(const Job& job, const Rooms& rooms, std::size_t begin, std::size_t end, Progress& progress) {
    Nursery<RareBirths> nursery(job, rooms);
    Flock<Built> flock(job, rooms, progress);
    for (std::size_t first = begin; first < end; first += kLaneCount) {
        flock.take_up(nursery, first, min(kLaneCount, end - first));
    }
    flock.finish();
}

template <Features Built>
auto fly_range_with(bool rare_births) {
    return rare_births ? fly_range<Built, true> : fly_range<Built, Built == Features::everything>;
}

}  // namespace

Counters Transport::run_on_cpu(const Job& job, Progress& progress) {
    const bool rare_births = has_rare_births(job);
    const auto fly = features_ == Features::everything     ? fly_range_with<Features::everything>(rare_births)
                     : features_ == Features::rare_physics ? fly_range_with<Features::rare_physics>(rare_births)
                                                           : fly_range_with<Features::common>(rare_births);
    // The last photons of a range fly in thin packets or alone, so ranges are no shorter than busy threads need.
    const std::size_t count = job.batch.count;
    const auto portion = clamp<std::size_t>(count / (kPortionsPerThread * backend_.workers()), 1, kLargestPortion);
    backend_.for_ranges((count + portion - 1) / portion, [&](std::size_t begin, std::size_t end) {
        fly(job, rooms_, begin * portion, min(end * portion, count), progress);
    });
    return read_counters();
}

}  // namespace lucerna
