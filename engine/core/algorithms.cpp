#include "core/algorithms.hpp"

#include <algorithm>
#include <numeric>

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

std::uint64_t Algorithms::sum_before(Span<std::uint64_t> counts) {
#ifdef LUCERNA_CUDA
    if (backend_.is_cuda()) sum_before_on_cuda(counts);
#endif
    if (!backend_.is_cuda()) std::exclusive_scan(counts.data, counts.data + counts.size, counts.data, std::uint64_t{0});
    std::uint64_t total = 0;
    backend_.copy(&total, counts.data + counts.size - 1, sizeof total);
    backend_.finish();
    return total;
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
