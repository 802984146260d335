#include "transport/cpu/packet_queues.hpp"

#include <algorithm>

namespace lucerna {
namespace {

/// Fewer photons than this are quicker flown one by one.
constexpr std::size_t kMinTracks = 12;

std::unique_ptr<Packet> take_last(std::vector<std::unique_ptr<Packet>>& packets) {
    std::unique_ptr<Packet> packet = std::move(packets.back());
    packets.pop_back();
    return packet;
}

}  // namespace

std::unique_ptr<Packet> PacketQueues::take_full() { return take_last(full_); }

std::unique_ptr<Packet> PacketQueues::take_fullest() {
    if (has_full()) return take_full();
    const auto size_of = [](const std::unique_ptr<Packet>& packet) { return packet ? packet->size : 0; };
    const auto fullest = std::ranges::max_element(filling_, {}, size_of);
    if (fullest == filling_.end()) return nullptr;
    if (size_of(*fullest) < kMinTracks) std::ranges::fill(is_open_, 0);
    return std::move(*fullest);
}

void PacketQueues::give_back(std::unique_ptr<Packet> packet) { spare_.push_back(std::move(packet)); }

std::unique_ptr<Packet> PacketQueues::empty_packet(std::uint32_t packet_volume) {
    std::unique_ptr<Packet> packet = spare_.empty() ? std::make_unique<Packet>() : take_last(spare_);
    packet->packet_volume = packet_volume;
    packet->size = 0;
    return packet;
}

void PacketQueues::set_aside(std::unique_ptr<Packet>& packet) { full_.push_back(std::move(packet)); }

}  // namespace lucerna
