// Counter-based random numbers: a draw depends on the seed, the event, the photon and its place in the photon's life.
#pragma once

#include "core/math.hpp"

namespace lucerna {

struct RandomBlock {
    std::uint32_t a, b, c, d;
};

inline constexpr int kPhiloxRounds = 10;
inline constexpr std::uint32_t kPhiloxFactorA = 0xD2511F53U, kPhiloxFactorC = 0xCD9E8D57U;
inline constexpr std::uint32_t kPhiloxStep0 = 0x9E3779B9U, kPhiloxStep1 = 0xBB67AE85U;

/// What a key becomes in each round. A kernel that is given them as a parameter need not work them out.
struct RoundKeys {
    std::uint32_t of[kPhiloxRounds][2]{};

    LUCERNA_HD explicit RoundKeys(std::uint64_t key) {
        LUCERNA_UNROLLED
        for (std::uint32_t round = 0; round < kPhiloxRounds; ++round) {
            of[round][0] = std::uint32_t(key) + round * kPhiloxStep0;
            of[round][1] = std::uint32_t(key >> 32) + round * kPhiloxStep1;
        }
    }
};

/// Left to itself, nvcc spends two instructions on this.
LUCERNA_HD std::uint64_t wide_product(std::uint32_t a, std::uint32_t b) {
#ifdef __CUDA_ARCH__
    std::uint64_t product = 0;
    asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
    return product;
#else
    return std::uint64_t{a} * b;
#endif
}

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, SC11).
LUCERNA_HD RandomBlock philox(RandomBlock x, const RoundKeys& keys) {
    LUCERNA_UNROLLED
    for (const auto& key : keys.of) {
        const std::uint64_t p = wide_product(x.a, kPhiloxFactorA), q = wide_product(x.c, kPhiloxFactorC);
        x = {std::uint32_t(q >> 32) ^ x.b ^ key[0], std::uint32_t(q), std::uint32_t(p >> 32) ^ x.d ^ key[1],
             std::uint32_t(p)};
    }
    return x;
}

LUCERNA_HD RandomBlock philox(RandomBlock x, std::uint64_t key) { return philox(x, RoundKeys(key)); }

/// One copy of the rounds for all the places that seldom need them.
LUCERNA_HD_COLD RandomBlock philox_shared(RandomBlock x, std::uint64_t key) { return philox(x, key); }

/// The stream of one photon.
class Random {
public:
    /// A photon's birth and its flight draw from separate halves of its stream.
    enum class Stage : std::uint32_t { flight = 0, birth = 1U << 31 };

    Random() = default;
    LUCERNA_HD Random(std::uint64_t seed, std::uint32_t event, std::uint64_t photon, Stage stage = Stage::flight)
        : seed_(seed), photon_(photon), event_(event), blocks_(std::uint32_t(stage)) {}

    /// Starts on a fresh block of four draws. Called once a step, it lets a warp's lanes make theirs together.
    LUCERNA_HD void refill() { refill(philox(counter(), seed_)); }

    /// `block` is what Philox makes of counter() with the seed.
    LUCERNA_HD void refill(RandomBlock block) {
        block_ = block;
        ++blocks_;
        left_ = 4;
    }
    LUCERNA_HD RandomBlock counter() const {
        return {blocks_, event_, std::uint32_t(photon_), std::uint32_t(photon_ >> 32)};
    }

    /// Uniform between 0 and 1, and never either.
    LUCERNA_HD float uniform() {
        if (left_ == 0) refill(philox_shared(counter(), seed_));
        const std::uint32_t bits = block_.a;
        block_ = {block_.b, block_.c, block_.d, 0};
        --left_;
        return min(float(bits) * 0x1p-32f + 0x1p-33f, 1.0f - 0x1p-24f);
    }

    /// Exponential, with mean 1.
    LUCERNA_HD float exponential() { return -std::log(uniform()); }

    /// Normal, with mean 0 and deviation 1.
    LUCERNA_HD float gaussian() {
        const float radius = std::sqrt(2.0f * exponential());
        return radius * unit_circle(uniform()).x;
    }

    LUCERNA_HD Vec3 isotropic() {
        const float cos_theta = 1.0f - 2.0f * uniform();
        return polar_direction(cos_theta, uniform());
    }

    /// A unit vector at right angles to the unit vector `axis`, at a uniform angle round it.
    LUCERNA_HD Vec3 transverse(Vec3 axis) {
        const Vec2 angle = rough_unit_circle(uniform());
        const Vec3 first = perpendicular(axis);
        return angle.x * first + angle.y * cross(axis, first);
    }

    LUCERNA_HD void skip_to_block(std::uint32_t block) {
        blocks_ = block;
        left_ = 0;
    }

    /// A stream put aside between blocks, or after the first draw of one.
    struct alignas(16) Paused {
        std::uint32_t blocks, a, b, c;
    };
    LUCERNA_HD Paused pause() const { return {blocks_, block_.a, block_.b, block_.c}; }
    LUCERNA_HD void resume(const Paused& paused) {
        blocks_ = paused.blocks;
        block_ = {paused.a, paused.b, paused.c, 0};
        left_ = 3;
    }

    LUCERNA_HD std::uint64_t photon() const { return photon_; }
    /// How far along its stream the next draw is.
    LUCERNA_HD std::uint32_t place() const { return 4 * blocks_ - std::uint32_t(left_); }

private:
    std::uint64_t seed_ = 0, photon_ = 0;
    std::uint32_t event_ = 0, blocks_ = 0;
    RandomBlock block_{};
    int left_ = 0;
};

}  // namespace lucerna
