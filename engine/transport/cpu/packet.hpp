// A step for many photons of one volume at once, in the CPU's vector registers.
//
// It runs the functions that a Stepper runs, and gives the same bits. It takes only the usual way through them: a
// photon that needs any other is left at that stage, for a Stepper to go on with.
#pragma once

#include "transport/cpu/containment.hpp"
#include "transport/stepper.hpp"

namespace lucerna {

struct Packet {
    std::uint32_t packet_volume = kNone;
    std::size_t size = 0;  ///< the other lanes hold stale tracks, whose results go unread
    Lanes<PacketTrack> tracks;
};

/// A Nearest, as far as it has been searched.
struct NearestFace {
    float reach;
    float t = kInfinity, low = kInfinity;
    std::uint32_t side = kNone, face = 0, sure = 0;
};

/// How far its step has taken a track.
enum class Advance : std::uint32_t {
    none,
    drawn,    ///< its limit is drawn, and no more
    to_bulk,  ///< it is searched, and has not moved
    to_face,  ///< likewise
    stayed,   ///< the step is done, and it is on this side of the boundary
    crossed,
};

/// A track that has reached a boundary, in the coordinates of its volume.
struct BoundaryPoint {
    WideVec position;
    Vec3 normal;
    float distance;
};

/// The optical properties of a boundary at one wavelength.
struct BoundaryOptics {
    Medium far;
    Coating coating;
};

/// What a step gives besides the changed tracks.
struct PacketResults {
    Lanes<Advance> advances;
    Lanes<NearestFace> nearest_faces;
    Lanes<Random::Paused> random;
    Lanes<float> limits;

    // Working memory of the step.
    Lanes<RandomBlock> blocks;
    Lanes<BoundaryPoint> arrivals;
    Points beyond;
    Lanes<BoundaryOptics> optics;
};

void step_packet(const LaunchParams& launch, const PacketVolume& packet_volume, Packet& packet, PacketResults& results);

}  // namespace lucerna
