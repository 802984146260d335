// Point tests for many photons at once, where they are likely to be in one volume.
#pragma once

#include "core/lanes.hpp"
#include "transport/cpu/packet_volumes.hpp"

namespace lucerna {

struct Points {
    Lanes<WideVec> positions;
    Lanes<std::uint32_t> are_sure;  ///< to be where they are expected
};

/// Clears `are_sure` of the points that are on the wrong side of a fence, or too near it to tell in float.
void check_fences(const std::vector<Fence>& fences, Points& points);

/// Takes points from the world's coordinates to those of a room that has thresholds, and expects them there. For the
/// sure ones, Navigator::locate() gives the same bits.
void locate_in(const Room& room, Points& points);

}  // namespace lucerna
