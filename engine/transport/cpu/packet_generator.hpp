// Makes photons on the CPU, a packet's worth at a time.
#pragma once

#include "core/random_lanes.hpp"
#include "transport/cpu/packet_queues.hpp"
#include "transport/generate_primaries.hpp"

namespace lucerna {

template <bool ComplexSolids>
class PacketGenerator {
public:
    PacketGenerator(const LaunchParams& launch, const PacketVolumes& packet_volumes)
        : generator_{launch}, packet_volumes_(packet_volumes) {}

    /// Makes at most kLaneCount photons. Those in the volume where most were born lately join its packet. Each other
    /// one gets its TrackInitializer, and then `transport(slot)`, which returns the volume that it began in.
    template <class Transport>
    void generate_packet(std::size_t first, std::size_t count, PacketQueues& queues, Transport transport) {
        make(first, count);
        const bool has_usual_volume = queues.is_open(usual_volume_) && packet_volumes_[usual_volume_].crossings &&
                                      !packet_volumes_[usual_volume_].has_many_daughters();
        const std::size_t in_usual_volume = has_usual_volume ? enqueue_in_usual_volume(first, count, queues) : 0;
        for (std::size_t lane = 0; lane < count && in_usual_volume < count; ++lane) {
            if (has_usual_volume && points_.are_sure[lane] != 0) continue;
            locate(first, lane);
            const std::uint32_t volume = transport(std::uint32_t(first + lane));
            if (2 * in_usual_volume < count) usual_volume_ = packet_volumes_.index_of(volume);
        }
    }

private:
    [[gnu::flatten, gnu::noinline]] void make(std::size_t first, std::size_t count) {
        for (std::size_t lane = 0; lane < count; ++lane)
            blocks_.set(lane, generator_.random_for(first + lane).counter());
        philox_lanes(blocks_, generator_.launch.seed);
        for (std::size_t lane = 0; lane < count; ++lane) {
            Random random = generator_.random_for(first + lane);
            random.refill(blocks_[lane]);
            primaries_[lane] = generator_.make(first + lane, random);
            points_.positions.set(lane, primaries_[lane].position);
        }
    }

    [[gnu::flatten, gnu::noinline]] void locate(std::size_t first, std::size_t lane) const {
        generator_.locate(first + lane, primaries_[lane]);
    }

    /// Returns how many are surely there.
    [[gnu::flatten, gnu::noinline]] std::size_t enqueue_in_usual_volume(std::size_t first, std::size_t count,
                                                                        PacketQueues& queues) {
        locate_in(packet_volumes_[usual_volume_], points_);
        const SceneView& scene = generator_.launch.scene;
        const std::uint32_t material = scene.volumes[packet_volumes_[usual_volume_].volume].material;
        float wavelength = -1;
        Medium medium{};
        std::size_t enqueued = 0;
        for (std::size_t lane = 0; lane < count; ++lane) {
            if (points_.are_sure[lane] == 0) continue;
            const auto& [position, time, light, flag] = primaries_[lane];
            if (std::exchange(wavelength, light.wavelength) != light.wavelength) {
                medium = scene.optics.medium(material, light.energy_ev());
            }
            PhotonState photon = PhotonState::at_birth(light, time, flag, std::uint32_t(first + lane));
            queues.add(usual_volume_, {points_.positions[lane], light.direction, photon, medium, 0});
            ++enqueued;
        }
        return enqueued;
    }

    GeneratePrimaries<ComplexSolids> generator_;
    const PacketVolumes& packet_volumes_;
    std::uint32_t usual_volume_ = kNone;
    Primary primaries_[kLaneCount]{};
    Lanes<RandomBlock> blocks_;
    Points points_;
};

}  // namespace lucerna
