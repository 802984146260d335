#include "core/random_lanes.hpp"

#include <immintrin.h>

namespace lucerna {
namespace {

/// By hand, since GCC spends more on shuffling the widened products than on making them. Each word has 64 bits to
/// itself here. The multiplications read the lower 32, and so the upper ones may hold anything.
[[gnu::target("avx2")]] void philox_avx2(Lanes<RandomBlock>& blocks, std::uint64_t key) {
    constexpr std::size_t kAtOnce = sizeof(__m256i) / sizeof(std::uint32_t);
    const __m256i factor_a = _mm256_set1_epi64x(kPhiloxFactorA), factor_c = _mm256_set1_epi64x(kPhiloxFactorC);
    for (std::size_t first = 0; first < kLaneCount; first += kAtOnce) {
        __m256i even[4], odd[4];
        LUCERNA_UNROLLED
        for (std::size_t i = 0; i < 4; ++i) {
            std::memcpy(&even[i], blocks.words(i) + first, sizeof(__m256i));
            odd[i] = _mm256_srli_epi64(even[i], 32);
        }
        auto key0 = std::uint32_t(key), key1 = std::uint32_t(key >> 32);
        LUCERNA_UNROLLED
        for (int round = 0; round < kPhiloxRounds; ++round, key0 += kPhiloxStep0, key1 += kPhiloxStep1) {
            LUCERNA_UNROLLED
            for (int half = 0; half < 2; ++half) {
                __m256i* const x = half == 0 ? even : odd;
                const __m256i p = _mm256_mul_epu32(x[0], factor_a), q = _mm256_mul_epu32(x[2], factor_c);
                x[0] = _mm256_srli_epi64(q, 32) ^ x[1] ^ _mm256_set1_epi32(int(key0));
                x[1] = q;
                x[2] = _mm256_srli_epi64(p, 32) ^ x[3] ^ _mm256_set1_epi32(int(key1));
                x[3] = p;
            }
        }
        LUCERNA_UNROLLED
        for (std::size_t i = 0; i < 4; ++i) {
            const __m256i both = _mm256_blend_epi32(even[i], _mm256_slli_epi64(odd[i], 32), 0b10101010);
            std::memcpy(blocks.words(i) + first, &both, sizeof both);
        }
    }
}

}  // namespace

void philox_lanes(Lanes<RandomBlock>& blocks, std::uint64_t key) {
    if (has_avx2()) return philox_avx2(blocks, key);
    for (std::size_t lane = 0; lane < kLaneCount; ++lane) blocks.set(lane, philox(blocks[lane], key));
}

}  // namespace lucerna
