#include <algorithm>
#include <random>

#include "core/affine.hpp"
#include "core/buffer.hpp"
#include "core/random_lanes.hpp"
#include "tests/engine/core/kernels.hpp"
#include "tests/support/backends.hpp"

namespace lucerna::test {
namespace {

LUCERNA_BACKEND_SUITE(Arithmetic);

TEST(Philox, GivesThePublishedAnswer) {
    const RandomBlock block = philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822);
    EXPECT_EQ((std::array{block.a, block.b, block.c, block.d}),
              (std::array<std::uint32_t, 4>{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST(Philox, LanesAgreeWithSingleBlocks) {
    const auto counter = [](std::uint32_t lane) { return RandomBlock{lane, ~lane, lane * 0x9e3779b1U, lane << 26}; };
    const auto words = [](RandomBlock block) { return std::array{block.a, block.b, block.c, block.d}; };
    constexpr std::uint64_t kKey = 0xf99f31d0a4093822;
    Lanes<RandomBlock> blocks;
    for (std::uint32_t lane = 0; lane < kLaneCount; ++lane) blocks.set(lane, counter(lane));
    philox_lanes(blocks, kKey);
    for (std::uint32_t lane = 0; lane < kLaneCount; ++lane) {
        EXPECT_EQ(words(blocks[lane]), words(philox(counter(lane), kKey)));
    }
}

TEST_P(Arithmetic, DrawsAreUniform) {
    Buffer<float> buffer(backend(), 80000);
    backend().for_each(buffer.size(), DrawUniform{buffer.span()});
    std::vector<float> draws = buffer.download();
    std::ranges::sort(draws);
    double gap = 0;
    const auto n = double(draws.size());
    for (std::size_t i = 0; i < draws.size(); ++i) gap = max(gap, std::fabs(draws[i] - double(i) / n));
    EXPECT_LT(gap * std::sqrt(n), 1.95);  // Kolmogorov's statistic at p = 0.001
    EXPECT_GT(draws.front(), 0);
    EXPECT_LT(draws.back(), 1);
}

TEST_P(Arithmetic, FloatPairsKeepFortyFiveBits) {
    std::mt19937_64 random(1);
    std::uniform_real_distribution<double> coordinate(-2e4, 2e4);
    std::vector<WideVec> points(10000);
    for (WideVec& p : points) p = to_wide(DVec3{coordinate(random), coordinate(random), coordinate(random)});
    const Buffer<WideVec> input(backend(), points);
    Buffer<Wide> output(backend(), points.size());
    backend().for_each(points.size(), AdvanceAndMeasure{input.span(), output.span()});
    const std::vector<Wide> distances = output.download();
    for (std::size_t i = 0; i < points.size(); ++i) {
        const double expected = length(to_double(points[i]) + 1234.5 * to_double(Vec3{0.6f, 0, 0.8f}));
        ASSERT_NEAR(to_double(distances[i]), expected, 0x1p-45 * 4e4);
    }
}

TEST(Affine, RotationsTurnAnticlockwiseAndInvert) {
    const Affine pose = Affine::translation({1, 2, 3}) * Affine::rotation(2, kPi / 2) * Affine::scaling({2, 1, -1});
    EXPECT_LT(length(pose.point({1, 0, 1}) - DVec3{1, 4, 2}), 1e-15);
    EXPECT_LT(length(pose.inverse().point({1, 4, 2}) - DVec3{1, 0, 1}), 1e-15);
}

}  // namespace
}  // namespace lucerna::test
