// A step for many photons of one room at once, in the CPU's vector registers.
//
// It runs the functions that a Flight runs, and gives the same bits. It takes only the usual way through them: a photon
// that needs any other is left at that stage, for a Flight to go on with.
#pragma once

#include "core/lanes.hpp"
#include "event/flight.hpp"
#include "event/packet/rooms.hpp"

namespace lucerna {

/// What a packet needs of a FlightState, between two steps that went well.
struct Rider {
    WideVec position;
    Vec3 direction;
    Baggage baggage;
    Medium medium;
    std::uint32_t random_blocks;
};

struct Packet {
    std::uint32_t room = kNone;
    std::size_t size = 0;  ///< the other lanes hold stale riders, whose results go unread
    Lanes<Rider> riders;
};

/// A Leg as far as it has been searched.
struct Sighting {
    float limit, reach;
    float t = kInfinity, low = kInfinity;
    std::uint32_t door = kNone, face = 0, sure = 0;
};

/// How far its step has taken a rider.
enum class Advance : std::uint32_t {
    none,
    to_bulk,   ///< it is searched, and has not moved
    to_face,   ///< likewise
    stayed,    ///< the step is done, and it is on this side of its door
    crossed,
};

/// What a step leaves besides the riders.
struct PacketResults {
    Lanes<Advance> advances;
    Lanes<Sighting> sightings;
    Lanes<Random::Paused> random;
};

/// Needs AVX2.
void step_packet(const Job& job, const Room& room, Packet& packet, PacketResults& results);

}  // namespace lucerna
