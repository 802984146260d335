// Point tests for many photons at once, where they are likely to be in one volume.
#pragma once

#include "core/lanes.hpp"
#include "transport/cpu/packet_volumes.hpp"

namespace lucerna {

struct Points {
    Lanes<WideVec> positions;
    Lanes<std::uint32_t> are_sure;  ///< to be where they are expected
};

/// Clears `are_sure` of the points that are on the wrong side of a solid, or too near its surface to tell in float.
void test_containment(const std::vector<ContainmentTest>& tests, Points& points);

/// Takes points from the world's coordinates to those of a packet volume that has `crossings`, and expects them there.
/// For the sure ones, Navigator::locate() gives the same bits.
void locate_in(const PacketVolume& packet_volume, Points& points);

}  // namespace lucerna
