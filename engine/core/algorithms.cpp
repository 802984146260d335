#include "core/algorithms.hpp"

#include <algorithm>

namespace lucerna {

std::size_t Algorithms::select(Span<const std::uint8_t> flags, Span<std::uint32_t> positions) {
#ifdef LUCERNA_CUDA
    if (backend_.is_cuda()) return select_on_cuda(flags, positions);
#endif
    std::size_t count = 0;
    for (std::uint32_t i = 0; i < flags.size; ++i) {
        if (flags[i] != 0) positions[count++] = i;
    }
    return count;
}

void Algorithms::sort(Span<std::uint64_t> keys, Span<std::uint32_t> origins) {
#ifdef LUCERNA_CUDA
    if (backend_.is_cuda()) return sort_on_cuda(keys, origins);
#endif
    std::vector<std::pair<std::uint64_t, std::uint32_t>> pairs(keys.size);
    for (std::uint32_t i = 0; i < keys.size; ++i) pairs[i] = {keys[i], i};
    std::ranges::sort(pairs);
    for (std::size_t i = 0; i < keys.size; ++i) std::tie(keys[i], origins[i]) = pairs[i];
}

}  // namespace lucerna
