// Makes photons on the CPU, a packet's worth at a time.
#pragma once

#include "core/random_lanes.hpp"
#include "transport/cpu/packet_queues.hpp"
#include "transport/generate_primaries.hpp"

namespace lucerna {

template <bool Rare>
class Nursery {
public:
    Nursery(const Job& job, const Rooms& rooms) : birth_{job}, rooms_(rooms) {}

    /// Makes at most kLaneCount photons. Those in the room where most were born lately board there. Each other one gets
    /// its Start, and then `fly(slot)`, which returns the volume that it began in.
    template <class Fly>
    void bear(std::size_t first, std::size_t count, Boarding& boarding, Fly fly) {
        make(first, count);
        const bool has_home = boarding.is_open(home_) && rooms_[home_].thresholds && !rooms_[home_].is_hall();
        const std::size_t at_home = has_home ? board_at_home(first, count, boarding) : 0;
        for (std::size_t lane = 0; lane < count && at_home < count; ++lane) {
            if (has_home && points_.are_sure[lane] != 0) continue;
            locate(first, lane);
            const std::uint32_t volume = fly(std::uint32_t(first + lane));
            if (2 * at_home < count) home_ = rooms_.index_of(volume);
        }
    }

private:
    [[gnu::flatten, gnu::noinline]] void make(std::size_t first, std::size_t count) {
        for (std::size_t lane = 0; lane < count; ++lane) blocks_.set(lane, birth_.random_for(first + lane).counter());
        philox_lanes(blocks_, birth_.job.seed);
        for (std::size_t lane = 0; lane < count; ++lane) {
            Random random = birth_.random_for(first + lane);
            random.refill(blocks_[lane]);
            newborns_[lane] = birth_.make(first + lane, random);
            points_.positions.set(lane, newborns_[lane].position);
        }
    }

    [[gnu::flatten, gnu::noinline]] void locate(std::size_t first, std::size_t lane) const {
        birth_.locate(first + lane, newborns_[lane]);
    }

    /// Returns how many are surely there.
    [[gnu::flatten, gnu::noinline]] std::size_t board_at_home(std::size_t first, std::size_t count,
                                                              Boarding& boarding) {
        locate_in(rooms_[home_], points_);
        const SceneView& scene = birth_.job.scene;
        const std::uint32_t material = scene.volumes[rooms_[home_].volume].material;
        float wavelength = -1;
        Medium medium{};
        std::size_t boarded = 0;
        for (std::size_t lane = 0; lane < count; ++lane) {
            if (points_.are_sure[lane] == 0) continue;
            const auto& [position, time, light, flag] = newborns_[lane];
            if (std::exchange(wavelength, light.wavelength) != light.wavelength) {
                medium = scene.optics.medium(material, light.energy_ev());
            }
            Baggage baggage = Baggage::at_birth(light, time, flag, std::uint32_t(first + lane));
            boarding.add(home_, {points_.positions[lane], light.direction, baggage, medium, 0});
            ++boarded;
        }
        return boarded;
    }

    GiveBirth<Rare> birth_;
    const Rooms& rooms_;
    std::uint32_t home_ = kNone;
    Newborn newborns_[kLaneCount]{};
    Lanes<RandomBlock> blocks_;
    Points points_;
};

}  // namespace lucerna
