// What is proved beforehand to spare the navigator work, in cases whose answers are plain. That it changes no result
// is among the properties.
#include <gtest/gtest.h>

#include <algorithm>

#include "builder.hpp"
#include "geometry/geometry.hpp"
#include "geometry/navigator.hpp"

namespace lucerna::test {
namespace {

constexpr std::uint32_t kLowX = 0, kHighX = 1, kHighY = 3;

Affine at(double x, double y = 0) { return Affine::translation({x, y, 0}); }

/// Of a placement whose solid is one piece.
FaceRecord beyond(const Geometry& geometry, std::uint32_t placement, std::uint32_t face) {
    const GeometryView view = geometry.host_view();
    const PlacementRecord& placed = view.placements[placement];
    return placed.outer_faces == kNone ? placed.beyond_any_face() : view.faces[placed.outer_faces + face];
}

/// Two boxes side by side, which fill their mother in y and z.
Geometry pair_of_boxes(double gap, const Affine& second = {}, double second_half_y = 10) {
    Builder build;
    const std::uint32_t left = build.volume(build.box(10, 10, 10)),
                        right = build.volume(build.box(10, second_half_y, 10));
    build.world({{build.volume(build.box(20 + gap, 10, 10), {{left, at(-10 - gap)}, {right, at(10) * second}})}});
    return Geometry(build.detector);
}

TEST(Walls, ALongOutlineHasOneForEachFace) {
    // A zigzag of 20 sections about the axis, with two ends.
    std::vector<DVec2> outline{{0, 20}, {0, 0}};
    for (int plane = 0; plane <= 20; ++plane) outline.push_back({5.0 + plane % 2, 1.0 * plane});
    const auto walls = [&](shapes::PhiRange phi, int sides) {
        Builder build;
        build.world({{build.volume(build.solid(shapes::Revolution{outline, phi, sides}))}});
        const Geometry geometry(build.detector);
        const Span<const Piece> pieces = geometry.host_view().pieces;
        return std::count_if(pieces.data, pieces.data + pieces.size,
                             [](const Piece& piece) { return piece.has(Piece::wall); });
    };
    EXPECT_EQ(walls({}, 0), 22);
    EXPECT_EQ(walls({}, 6), 6 * 22);
    EXPECT_EQ(walls({0, 2}, 0), 22 + 2 * 20);
    EXPECT_EQ(walls({0, 4}, 0), 2 * 22 + 2 * 20);
}

TEST(Adjacency, AFaceInAnotherIsKnownByItsNumber) {
    const Geometry flush = pair_of_boxes(0);
    EXPECT_EQ(beyond(flush, 0, kLowX).mother, kLowX);
    EXPECT_EQ(beyond(flush, 0, kHighY).mother, kHighY);
    const FaceRecord shared = beyond(flush, 0, kHighX);
    EXPECT_EQ(shared.mother, FaceRecord::kWithin);
    EXPECT_EQ(shared.candidates, 1 | kLeaf);
    EXPECT_EQ(shared.entry, kLowX);
    EXPECT_EQ(beyond(pair_of_boxes(0, Affine::rotation(2, kPi / 2)), 0, kHighX).entry, kHighY);
}

TEST(Adjacency, AGapOfANanometreIsNoContact) {
    const FaceRecord facing = beyond(pair_of_boxes(1e-6), 0, kHighX);
    EXPECT_EQ(facing.mother, FaceRecord::kWithin);
    EXPECT_EQ(facing.candidates, kNone);
}

TEST(Adjacency, PartialContactIsLeftToAPointTest) {
    const Geometry geometry = pair_of_boxes(0, {}, 9.999);
    EXPECT_EQ(beyond(geometry, 0, kHighX).candidates, 1 | kLeaf);
    EXPECT_EQ(beyond(geometry, 0, kHighX).entry, FaceRecord::kUnknown);
    EXPECT_EQ(beyond(geometry, 1, kLowX).entry, kHighX);
}

TEST(Adjacency, ARodInItsHoleMeetsThePlate) {
    Builder build;
    const std::uint32_t rod = build.tube(3, 5);
    const std::uint32_t plate = build.boolean(Builder::Operation::subtract, build.box(20, 20, 5), rod, at(4, 1));
    build.world({{build.volume(rod), at(4, 1)}, {build.volume(plate)}});
    const Geometry geometry(build.detector);
    EXPECT_EQ(beyond(geometry, 0, kCurvedFace).candidates, 1 | kLeaf);
    EXPECT_TRUE(FaceRecord::is_face(beyond(geometry, 0, kCurvedFace).entry));
    EXPECT_EQ(beyond(geometry, 0, kHighEnd).candidates, kNone);
}

TEST(LocatedBall, GoesAsDeepAsItSurelyLies) {
    Builder build;
    const std::uint32_t core = build.volume(build.ball(10));
    build.world({{build.volume(build.box(100, 100, 100), {{core, at(50)}}), at(1000)}});
    const Geometry geometry(build.detector);
    const auto found = [&](double x, float radius) {
        const LocatedBall ball = locate_ball(geometry.host_view(), to_wide(DVec3{x, 0, 0}), radius);
        return std::pair(int(ball.depth), ball.is_clear_of_daughters);
    };
    EXPECT_EQ(found(1050, 4), std::pair(2, true));
    EXPECT_EQ(found(1050, 11), std::pair(1, false));
    EXPECT_EQ(found(1060, 0), std::pair(1, false));
    EXPECT_EQ(found(1000, 30), std::pair(1, true));
    EXPECT_EQ(found(890, 20), std::pair(0, false));
    EXPECT_EQ(found(0, 800), std::pair(0, true));
    EXPECT_FALSE(locate_ball(geometry.host_view(), {{39990, 0, 0}, {}}, 20).holds({{39990, 0, 0}, {}}));
}

TEST(QuickSearch, CrossesAThinCoatOnALongFibre) {
    constexpr double kCoat = 150e-6;
    Builder build;
    const std::uint32_t core = build.volume(build.box(0.5, 0.5, 1000));
    build.world({{build.volume(build.box(0.5 + kCoat, 0.5 + kCoat, 1000), {{core}})}});
    const Geometry geometry(build.detector);
    const GeometryView view = geometry.host_view();
    Path path{};
    Navigator<false> navigator(view, path);
    Vec3 unused{};
    navigator.locate(to_wide(DVec3{0.5 + kCoat / 2, 0.1, 900}), {-0.6f, 0, 0.8f}, unused);
    StepSegment segment{kInfinity};
    EXPECT_EQ(navigator.search(segment), Ahead::face);
    EXPECT_NEAR(segment.nearest.t, kCoat / 2 / 0.6, 2e-7);
}

}  // namespace
}  // namespace lucerna::test
