// Collects photons into packets, and gives them back to a Stepper.
#pragma once

#include <memory>

#include "transport/cpu/packet.hpp"

namespace lucerna {

/// The packets of one thread: one that is filling for each packet volume, and those that are full.
class PacketQueues {
public:
    explicit PacketQueues(std::size_t packet_volumes) : filling_(packet_volumes), is_open_(packet_volumes, 1) {}

    /// `packet_volume` may be kNone.
    bool is_open(std::uint32_t packet_volume) const {
        return packet_volume < is_open_.size() && is_open_[packet_volume] != 0;
    }
    void close(std::uint32_t packet_volume) { is_open_[packet_volume] = 0; }

    void add(std::uint32_t packet_volume, PacketTrack track) {
        std::unique_ptr<Packet>& packet = filling_[packet_volume];
        if (!packet) packet = empty_packet(packet_volume);
        packet->tracks.set(packet->size++, track);
        if (packet->size == kLaneCount) set_aside(packet);
    }

    bool has_full() const { return !full_.empty(); }
    std::unique_ptr<Packet> take_full();
    /// Null if no photon waits. Once too few do to be worth a packet, every queue is closed.
    std::unique_ptr<Packet> take_fullest();
    void give_back(std::unique_ptr<Packet> packet);

private:
    std::unique_ptr<Packet> empty_packet(std::uint32_t packet_volume);
    void set_aside(std::unique_ptr<Packet>& packet);

    std::vector<std::unique_ptr<Packet>> filling_, full_, spare_;
    std::vector<std::uint8_t> is_open_;
};

/// A lane of a packet, after step_packet().
class PacketLane {
public:
    PacketLane(const PacketVolume& packet_volume, const Packet& packet, const PacketResults& results, std::size_t lane)
        : packet_volume_(packet_volume),
          packet_(packet),
          results_(results),
          lane_(lane),
          advance_(results.advances[lane]) {}

    bool has_stepped() const { return advance_ >= Advance::stayed; }
    std::uint32_t volume() const { return advance_ == Advance::crossed ? side().far_volume : packet_volume_.volume; }

    Stage stage(std::uint32_t max_bounce) const {
        if (has_stepped()) return packet_.tracks[lane_].photon.is_alive(max_bounce) ? Stage::search : Stage::end;
        return advance_ <= Advance::drawn     ? Stage::search
               : advance_ == Advance::to_bulk ? Stage::bulk
                                              : Stage::boundary;
    }

    /// For a Stepper to go on from stage(). Writes the photon's path.
    StepperState state(Path& path) const {
        auto depth = std::uint32_t(packet_volume_.path.size());
        for (std::uint32_t level = 0; level < depth; ++level) path.placements[level] = packet_volume_.path[level];
        if (advance_ == Advance::crossed && side().daughter == kNone) --depth;
        if (advance_ == Advance::crossed && side().daughter != kNone) path.placements[depth++] = side().daughter;

        PacketTrack track = packet_.tracks[lane_];
        StepperState state{
            {track.photon, is_final(track.photon.flag()) ? side().interface.surface : kNone, {}, track.medium},
            {track.position, track.direction, volume(), depth},
            {track.random_blocks}};
        if (advance_ == Advance::none || has_stepped()) return state;

        state.random = results_.random[lane_];
        state.segment.limit = results_.limits[lane_];
        if (advance_ == Advance::to_face) {
            const NearestFace seen = results_.nearest_faces[lane_];
            state.segment.nearest = {seen.t, seen.low, side().daughter, side().piece, seen.face, true};
        }
        return state;
    }

private:
    const PacketBoundary& side() const { return packet_volume_.sides[results_.nearest_faces[lane_].side]; }

    const PacketVolume& packet_volume_;
    const Packet& packet_;
    const PacketResults& results_;
    std::size_t lane_;
    Advance advance_;
};

}  // namespace lucerna
