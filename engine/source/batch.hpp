// Which photons fill the slots of a launch.
#pragma once

#include "core/span.hpp"

namespace lucerna {

/// What a slot's random numbers depend on besides the seed, and its source.
struct alignas(16) PhotonKey {
    static constexpr int kIndexBits = 40;

    /// The photon's index in its event. The bits above that tell apart the photons that shifters make of it.
    std::uint64_t stream;
    std::uint32_t event;
    std::uint32_t genstep;

    LUCERNA_HD std::uint64_t index() const { return stream & ((std::uint64_t{1} << kIndexBits) - 1); }
};

/// The photons `first`, `first + stride`, ... of one event; or, with keys, any photons of any events.
struct Batch {
    std::uint64_t first = 0;
    std::uint64_t stride = 1;
    std::uint32_t count = 0;
    std::uint32_t event = 0;
    Span<const PhotonKey> keys;  ///< by slot, on the backend

    /// Without keys, it does not know the genstep.
    LUCERNA_HD PhotonKey key(std::size_t slot) const {
        return keys.empty() ? PhotonKey{first + stride * slot, event, kNone} : keys[slot];
    }
    LUCERNA_HD std::uint64_t index(std::size_t slot) const { return key(slot).index(); }
    /// Of a batch of one event: where the photon that this one descends from was among those that its source made.
    LUCERNA_HD std::size_t primary_slot(std::size_t slot) const {
        return keys.empty() ? slot : (index(slot) - first) / stride;
    }
};

}  // namespace lucerna
