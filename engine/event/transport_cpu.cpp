// Transport on the CPU. A photon in a room waits for others, and steps with them in a packet. Elsewhere it flies alone.
#include "event/birth.hpp"
#include "event/packet/boarding.hpp"
#include "event/transport.hpp"

namespace lucerna {
namespace {

/// How many steps a thread makes between looks at Progress.
constexpr std::uint32_t kStepsUnwatched = 4096;
/// Few enough that their starts are still in the cache when they fly.
constexpr std::size_t kBirthsAtOnce = 256;

template <bool Rare>
[[gnu::flatten]] void give_birth(const Job& job, std::size_t begin, std::size_t end) {
    const GiveBirth<Rare> birth{job};
    Path path;
    std::uint32_t depth = 0;
    for (std::size_t slot = begin; slot < end; ++slot) depth = birth.bear(slot, path, depth);
}

/// The photons that one thread has in hand.
template <Features Built>
class Flock {
public:
    Flock(const Job& job, const Rooms& rooms, Progress& progress)
        : job_(job), rooms_(rooms), progress_(progress), boarding_(job.trail.wanted ? 0 : rooms.size()) {}

    /// Some of these may still be waiting when it returns.
    [[gnu::flatten]] void fly(std::size_t begin, std::size_t end) {
        for (std::size_t slot = begin; slot < end; ++slot) {
            Flight<Built> flight(job_, path_);
            const Stage stage = flight.start(std::uint32_t(slot));
            if (stage != Stage::search || !board(flight.state())) fly_alone(flight.state(), stage);
            while (boarding_.has_full()) step(boarding_.take_full());
        }
    }

    /// Flies all that are waiting to their ends, and adds up the counters.
    void finish() {
        while (std::unique_ptr<Packet> packet = boarding_.take_fullest()) step(std::move(packet));
        for (int fate = 0; fate < kFateCount; ++fate) atomic_add(job_.counters->fates[fate], sums_.fates[fate]);
        atomic_add(job_.counters->steps, sums_.steps);
    }

private:
    bool board(const FlightState& state) {
        const std::uint32_t room = rooms_.index_of(state.where.volume);
        if (!boarding_.is_open(room) || !may_ride(state)) return false;
        boarding_.add(room, rider_of(state));
        return true;
    }

    /// Until it ends, or has made a step and can board.
    [[gnu::flatten, gnu::noinline]] void fly_alone(const FlightState& state, Stage stage) {
        Flight<Built> flight(job_, path_, state);
        while (stage != Stage::end) {
            if (++unwatched_ % kStepsUnwatched == 0) progress_.check();
            if (stage == Stage::search) stage = flight.search();
            if (stage == Stage::doubt) stage = flight.settle_doubt();
            if (stage == Stage::bulk) stage = flight.meet_bulk();
            if (stage == Stage::boundary) {
                Step step{};
                stage = flight.reach_face(step) ? flight.meet_boundary(step) : Stage::doubt;
            }
            if (stage == Stage::search && board(flight.state())) return;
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
        for (std::size_t lane = 0; lane < packet->size; ++lane) {
            const Alighting rider(room, *packet, results_, lane);
            const Stage stage = rider.stage(job_.max_bounce);
            const std::uint32_t next_room = rooms_.index_of(rider.volume());
            if (stage == Stage::end) {
                count(Flight<Built>(job_, path_, rider.state(path_)));
            } else if (rider.has_stepped() && boarding_.is_open(next_room)) {
                boarding_.add(next_room, packet->riders[lane]);
            } else {
                fly_alone(rider.state(path_), stage);
            }
        }
        boarding_.give_back(std::move(packet));
    }

    const Job& job_;
    const Rooms& rooms_;
    Progress& progress_;
    Boarding boarding_;
    PacketResults results_;
    Path path_{};
    Counters sums_{};
    std::uint32_t unwatched_ = 0;
};

using Births = void (*)(const Job&, std::size_t, std::size_t);

template <Features Built>
void fly_range(const Job& job, const Rooms& rooms, Births bear, std::size_t begin, std::size_t end,
               Progress& progress) {
    Flock<Built> flock(job, rooms, progress);
    for (std::size_t first = begin; first < end; first += kBirthsAtOnce) {
        const std::size_t last = min(first + kBirthsAtOnce, end);
        bear(job, first, last);
        flock.fly(first, last);
        progress.add(last - first);
    }
    flock.finish();
}

}  // namespace

Counters Transport::run_on_cpu(const Job& job, Progress& progress) {
    const auto fly = features_ == Features::everything     ? fly_range<Features::everything>
                     : features_ == Features::rare_physics ? fly_range<Features::rare_physics>
                                                           : fly_range<Features::common>;
    const Births bear = has_rare_births(job) ? give_birth<true> : give_birth<false>;
    backend_.for_ranges(job.batch.count,
                        [&](std::size_t begin, std::size_t end) { fly(job, rooms_, bear, begin, end, progress); });
    return read_counters();
}

}  // namespace lucerna
