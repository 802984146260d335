#include "transport/cpu/packet_traversal.hpp"

#include <algorithm>

namespace lucerna {
namespace {

template <class Record>
void fetch(const Record& record) {
    constexpr std::size_t kLine = 64;
    const auto* const bytes = reinterpret_cast<const std::byte*>(&record);
    for (std::size_t at = 0; at < sizeof record; at += kLine) __builtin_prefetch(bytes + at);
}

}  // namespace

[[gnu::flatten]] bool PacketTraversal::run(const SceneView& scene, const VolumeRecord& mother, const Packet& packet,
                                           const Lanes<float>& limits) {
    const GeometryView& geometry = scene.geometry;
    for (std::uint32_t lane = 0; lane < packet.size; ++lane) {
        PacketTrack track = packet.tracks[lane];
        rays_[lane] = {geometry.in_tree(mother, track.position.hi), geometry.in_tree(mother, track.direction)};
        visits_[lane] = {mother.daughters, 0, lane};
    }
    const std::uint32_t leaves = walk(geometry, packet.size, limits);
    std::ranges::fill(lengths_, leaves == kNone ? kLongestShortlist + 1 : 0);
    if (leaves == kNone) return false;

    for (const auto& [link, entry, lane] : std::span(leaves_, leaves)) {
        fetch(geometry.placements[link & ~kLeaf]);
        fetch(scene.placement(link & ~kLeaf));
        if (lengths_[lane]++ < kLongestShortlist) shortlists_[lane][lengths_[lane] - 1] = {link, entry};
    }
    return true;
}

std::uint32_t PacketTraversal::walk(const GeometryView& geometry, std::size_t lanes, const Lanes<float>& limits) {
    std::size_t visits = lanes, leaves = 0;
    for (std::size_t first = 0, count = 0; first < visits; first += count) {
        count = min(visits - first, kLaneCount);
        if (visits + 2 * count > kMaxVisits) return kNone;
        // In two loops, so that no test waits to learn where the last one's results go.
        Visit children[2 * kLaneCount];
        for (std::size_t i = 0; i < count; ++i) {
            const std::uint32_t lane = visits_[first + i].lane;
            const BvhNode& node = geometry.nodes[visits_[first + i].link];
            const auto [left, right] = rays_[lane].entries(node, limits[lane]);
            children[2 * i] = {node.left.link, left, lane};
            children[2 * i + 1] = {node.right.link, right, lane};
        }
        const std::size_t first_new = visits;
        for (const Visit& child : std::span(children, 2 * count)) {
            // It is written to both lists, and counted in at most one.
            const auto is_hit = std::size_t(child.entry < kInfinity), is_leaf = std::size_t(!is_node(child.link));
            visits_[visits] = child;
            leaves_[leaves] = child;
            visits += is_hit & ~is_leaf;
            leaves += is_hit & is_leaf;
        }
        for (std::size_t i = first_new; i < visits; ++i) fetch(geometry.nodes[visits_[i].link]);
    }
    return std::uint32_t(leaves);
}

Span<Pending> PacketTraversal::shortlist(std::size_t lane) {
    if (lengths_[lane] > kLongestShortlist) return {};
    const std::span boxes(shortlists_[lane], lengths_[lane]);
    std::ranges::sort(boxes, std::greater{}, &Pending::entry);
    return {boxes.data(), boxes.size()};
}

}  // namespace lucerna
