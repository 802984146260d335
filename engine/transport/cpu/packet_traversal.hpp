// Walks one tree of boxes for all the photons of a packet. A lone walk waits for memory at each node, and mistakes its
// branches. This one works through a list of visits, each fetched well ahead, and hardly branches.
#pragma once

#include "transport/cpu/packet.hpp"

namespace lucerna {

class PacketTraversal {
public:
    /// Finds the daughters whose boxes each lane meets within its limit. Returns false, having found none, if the lanes
    /// meet so many boxes that a lone walk, which stops at the first solid, is quicker.
    bool run(const SceneView& scene, const VolumeRecord& mother, const Packet& packet, const Lanes<float>& limits);

    /// With the nearest last. It points nowhere if they are too many.
    Span<Pending> shortlist(std::size_t lane);

private:
    static constexpr std::size_t kMaxVisits = 48 * kLaneCount, kLongestShortlist = 8;

    struct alignas(16) Visit {
        std::uint32_t link;
        float entry;
        std::uint32_t lane;
    };

    /// Returns how many leaves it has listed, or kNone.
    std::uint32_t walk(const GeometryView& geometry, std::size_t lanes, const Lanes<float>& limits);

    BoxRay rays_[kLaneCount];
    Visit visits_[kMaxVisits];
    Visit leaves_[kMaxVisits + kLaneCount];  ///< a lane meets at most one more leaf than nodes
    Pending shortlists_[kLaneCount][kLongestShortlist];
    std::size_t lengths_[kLaneCount];
};

}  // namespace lucerna
