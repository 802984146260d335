#pragma once

#include "source/event_input.hpp"

namespace lucerna {

/// Gives the track of each hit of an event: that of the genstep which made its photon.
class HitTracks {
public:
    explicit HitTracks(const EventInput& input) : gensteps_(input.gensteps) {}

    /// The indices must not descend.
    std::uint32_t of(std::uint64_t index) {
        while (index >= end_ && next_ < gensteps_.size()) end_ += gensteps_[next_++].count;
        return next_ > 0 ? gensteps_[next_ - 1].track : 0;
    }

private:
    std::span<const Genstep> gensteps_;
    std::size_t next_ = 0;
    std::uint64_t end_ = 0;
};

}  // namespace lucerna
