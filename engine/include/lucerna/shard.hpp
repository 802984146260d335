#pragma once

#include <cstdint>

namespace lucerna {

/// One of several equal parts of some numbered work, such as an event's photons.
struct Shard {
    std::uint32_t index = 0, count = 1;

    std::uint64_t begin(std::uint64_t total) const { return total / count * index + total % count * index / count; }
    std::uint64_t end(std::uint64_t total) const { return Shard{index + 1, count}.begin(total); }
    std::uint64_t size(std::uint64_t total) const { return end(total) - begin(total); }

    bool operator==(const Shard&) const = default;
};

}  // namespace lucerna
