// A step for many photons of one room at once, in the CPU's vector registers.
//
// It runs the functions that a Flight runs, and gives the same bits. It takes only the usual way through them: a photon
// that needs any other is left at that stage, for a Flight to go on with.
#pragma once

#include "transport/cpu/containment.hpp"
#include "transport/stepper.hpp"

namespace lucerna {

struct Packet {
    std::uint32_t room = kNone;
    std::size_t size = 0;  ///< the other lanes hold stale riders, whose results go unread
    Lanes<Rider> riders;
};

/// A Nearest, as far as it has been searched.
struct Sighting {
    float reach;
    float t = kInfinity, low = kInfinity;
    std::uint32_t door = kNone, face = 0, sure = 0;
};

/// How far its step has taken a rider.
enum class Advance : std::uint32_t {
    none,
    drawn,    ///< its limit is drawn, and no more
    to_bulk,  ///< it is searched, and has not moved
    to_face,  ///< likewise
    stayed,   ///< the step is done, and it is on this side of its door
    crossed,
};

/// A rider on the face of a door, in the room's coordinates.
struct AtDoor {
    WideVec position;
    Vec3 normal;
    float distance;
};

/// What a door is to light of one wavelength.
struct DoorOptics {
    Medium far;
    Coating coating;
};

/// What a step leaves besides the riders.
struct PacketResults {
    Lanes<Advance> advances;
    Lanes<Sighting> sightings;
    Lanes<Random::Paused> random;
    Lanes<float> limits;

    // Of no use afterwards.
    Lanes<RandomBlock> blocks;
    Lanes<AtDoor> arrivals;
    Points beyond;
    Lanes<DoorOptics> optics;
};

void step_packet(const Job& job, const Room& room, Packet& packet, PacketResults& results);

}  // namespace lucerna
