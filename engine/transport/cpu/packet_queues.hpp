// How photons get into packets, and out of them.
#pragma once

#include <memory>

#include "transport/cpu/packet.hpp"

namespace lucerna {

/// The packets of one thread: one filling in each room, and those that are full.
class Boarding {
public:
    explicit Boarding(std::size_t rooms) : filling_(rooms), is_open_(rooms, 1) {}

    /// `room` may be kNone.
    bool is_open(std::uint32_t room) const { return room < is_open_.size() && is_open_[room] != 0; }
    void close(std::uint32_t room) { is_open_[room] = 0; }

    void add(std::uint32_t room, Rider rider) {
        std::unique_ptr<Packet>& packet = filling_[room];
        if (!packet) packet = empty_packet(room);
        packet->riders.set(packet->size++, rider);
        if (packet->size == kLaneCount) set_aside(packet);
    }

    bool has_full() const { return !full_.empty(); }
    std::unique_ptr<Packet> take_full();
    /// Null if no photon waits. Once too few do to be worth a packet, no room is open any more.
    std::unique_ptr<Packet> take_fullest();
    void give_back(std::unique_ptr<Packet> packet);

private:
    std::unique_ptr<Packet> empty_packet(std::uint32_t room);
    void set_aside(std::unique_ptr<Packet>& packet);

    std::vector<std::unique_ptr<Packet>> filling_, full_, spare_;
    std::vector<std::uint8_t> is_open_;
};

/// A lane of a packet, after step_packet().
class Alighting {
public:
    Alighting(const Room& room, const Packet& packet, const PacketResults& results, std::size_t lane)
        : room_(room), packet_(packet), results_(results), lane_(lane), advance_(results.advances[lane]) {}

    bool has_stepped() const { return advance_ >= Advance::stayed; }
    std::uint32_t volume() const { return advance_ == Advance::crossed ? door().far_volume : room_.volume; }

    Stage stage(std::uint32_t max_bounce) const {
        if (has_stepped()) return packet_.riders[lane_].baggage.flies_on(max_bounce) ? Stage::search : Stage::end;
        return advance_ <= Advance::drawn     ? Stage::search
               : advance_ == Advance::to_bulk ? Stage::bulk
                                              : Stage::boundary;
    }

    /// For a Flight to go on from stage(). Writes the photon's path.
    FlightState state(Path& path) const {
        auto depth = std::uint32_t(room_.path.size());
        for (std::uint32_t level = 0; level < depth; ++level) path.placements[level] = room_.path[level];
        if (advance_ == Advance::crossed && door().instance == kNone) --depth;
        if (advance_ == Advance::crossed && door().instance != kNone) path.placements[depth++] = door().instance;

        Rider rider = packet_.riders[lane_];
        FlightState state{
            {rider.position, rider.direction, volume(), depth},
            {rider.baggage, is_final(rider.baggage.flag) ? door().interface.surface : kNone, false, rider.medium},
            {},
            {rider.random_blocks}};
        if (advance_ == Advance::none || has_stepped()) return state;

        state.random = results_.random[lane_];
        state.leg.limit = results_.limits[lane_];
        if (advance_ == Advance::to_face) {
            const Sighting seen = results_.sightings[lane_];
            state.leg.nearest = {seen.t, seen.low, door().instance, door().piece, seen.face, true};
        }
        return state;
    }

private:
    const Door& door() const { return room_.doors[results_.sightings[lane_].door]; }

    const Room& room_;
    const Packet& packet_;
    const PacketResults& results_;
    std::size_t lane_;
    Advance advance_;
};

}  // namespace lucerna
