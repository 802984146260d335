// Selection and sorting on a backend: Thrust on CUDA, the standard library on the CPU.
#pragma once

#include <cstdint>

#include "core/buffer.hpp"

namespace lucerna {

/// Keeps its scratch memory from call to call.
class Algorithms {
public:
    explicit Algorithms(Backend& backend) : backend_(backend), scratch_(backend) {}

    /// Writes the positions of the flags that are set, in order, and waits to return how many there are.
    std::size_t select(Span<const std::uint8_t> flags, Span<std::uint32_t> positions);

    /// Sorts the keys, keeping equal ones in order, and writes where each one came from.
    void sort(Span<std::uint64_t> keys, Span<std::uint32_t> origins);

    /// Replaces each count by the sum of those before it, and waits to return the last, whose own count is ignored.
    std::uint64_t sum_before(Span<std::uint64_t> counts);

    std::size_t held_bytes() const { return scratch_.held_bytes(); }

private:
    std::size_t select_on_cuda(Span<const std::uint8_t> flags, Span<std::uint32_t> positions);
    void sort_on_cuda(Span<std::uint64_t> keys, Span<std::uint32_t> origins);

    void sum_before_on_cuda(Span<std::uint64_t> counts);

    Backend& backend_;
    Buffer<char> scratch_;
};

}  // namespace lucerna
