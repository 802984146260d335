// Cases that have broken other navigators, each against a closed form.
#include "builder.hpp"
#include "geometry/search.hpp"
#include "geometry/trace.hpp"
#include "tests/support/backends.hpp"

namespace lucerna::test {
namespace {

using Operation = Builder::Operation;

struct Entry {
    double distance;
    std::uint32_t volume;
};

LUCERNA_BACKEND_SUITE(KnownFaults);

/// Where floats are 2 um apart, and rotated so that no face is parallel to an axis.
Affine far_away() {
    return Affine::translation({17000.3, -9000.7, 5000.1}) * Affine::rotation(0, 0.4) * Affine::rotation(2, 1.1);
}

Trace trace_one(Backend& backend, const Geometry& geometry, const Affine& site, DVec3 origin, DVec3 direction) {
    const Ray ray{site.point(origin), site.vector(normalize(direction))};
    return trace_rays(backend, geometry, {&ray, 1}, 2000).front();
}

/// `entries` are all the crossings between the start and the way out of the world.
testing::AssertionResult passes(const Trace& trace, const std::vector<Entry>& entries, double tolerance = 1e-4) {
    bool right = trace.recoveries == 0 && trace.crossings.size() == entries.size() + 2;
    for (std::size_t i = 0; right && i < entries.size(); ++i) {
        const Crossing& crossing = trace.crossings[i + 1];
        right = crossing.volume == entries[i].volume && std::fabs(crossing.distance - entries[i].distance) < tolerance;
    }
    testing::AssertionResult result(right && trace.crossings.back().volume == kNone);
    for (const Crossing& crossing : trace.crossings) result << crossing.volume << " at " << crossing.distance << ", ";
    return result << trace.recoveries << " recoveries";
}

TEST_P(KnownFaults, GrazingRaysEndInTheRightVolume) {
    for (const Affine& site : {Affine{}, Affine::translation(far_away().shift)}) {
        Builder build;
        const std::uint32_t slab = build.volume(build.box(100, 100, 10)), world = build.world({{slab, site}});
        const Geometry geometry(build.detector);
        for (int power = 3; power <= 9; ++power) {
            // The ray meets the top face 100 mm on. Its height is good to a float's 1e-6 mm and, where that leaves the
            // ambiguous crossing, to a few times the 1e-9 mm within which a point is on a face.
            const double angle = std::pow(10.0, -power), tolerance = min(1e-6 / angle, 1.0) + 8e-9 / angle;
            const auto shoot = [&](double height, double slope) {
                return trace_one(backend(), geometry, site, {-90, 3, 10 + height}, {1, 0, slope});
            };
            EXPECT_TRUE(passes(shoot(100 * angle, -angle), {{100, slab}, {190, world}}, tolerance)) << angle;
            EXPECT_TRUE(passes(shoot(-100 * angle, angle), {{100, world}}, tolerance)) << angle;
            EXPECT_TRUE(passes(shoot(100 * angle, angle), {})) << angle;
            EXPECT_TRUE(passes(shoot(-100 * angle, -angle), {{190, world}}, 1e-3)) << angle;
        }
    }
}

/// A part of a turn keeps the solid in pieces, so this is the work of Piece::joints.
TEST(Seams, ARayPassesBetweenSectionsWithoutAPreciseSearch) {
    Builder build;
    const std::vector<DVec2> outline{{0, -30}, {10, -30}, {20, 0}, {30, 0}, {30, 40}, {0, 40}};
    build.volume(build.solid(shapes::Revolution{outline, {-1, 2}}));
    const Geometry geometry(build.detector);
    const GeometryView view = geometry.host_view();
    const auto search = [&](Vec3 from, Vec3 direction) {
        return Search<false, false>(view, kInfinity, false).run(view.world, {from, {}}, direction);
    };
    for (const auto& [nearest, distance] :
         {std::pair{search({5, 0, -20}, {0, 0, 1}), 60.0f}, {search({5, 0, 30}, {0, 0, -1}), 60.0f}}) {
        EXPECT_FALSE(nearest.is_ambiguous());
        EXPECT_NEAR(nearest.t, distance, 1e-4);
    }
    EXPECT_NEAR(search({25, 0, 30}, {0, 0, -1}).t, 30, 1e-4);  // the shoulder beside the seam is still a face
}

TEST_P(KnownFaults, EverySlantingWireOfAPlaneIsMet) {
    // The wires run along the z of `slant`, 3 mm apart in its x. Their tree of boxes is rotated likewise.
    const Affine slant = Affine::rotation(1, 0.62);
    Builder build;
    const std::uint32_t wire = build.volume(build.tube(0.075, 3000));
    std::vector<Builder::Daughter> wires;
    wires.reserve(200);
    for (int i = 0; i < 200; ++i) wires.push_back({wire, slant * Affine::translation({3.0 * i, 0, 0})});
    const std::uint32_t world = build.world(wires);
    const Geometry geometry(build.detector);
    ASSERT_NE(geometry.host_view().volumes[world].tree_frame, kNone);

    // Half a chord at 0.045 mm from the axis is 0.06 mm. The ray starts within the first wire.
    std::vector<Entry> entries{{0.06, world}};
    for (int i = 1; i < 200; ++i) entries.insert(entries.end(), {{3.0 * i - 0.06, wire}, {3.0 * i + 0.06, world}});
    EXPECT_TRUE(passes(trace_one(backend(), geometry, slant, {0, 0.045, 2900}, {1, 0, 0}), entries));
}

TEST_P(KnownFaults, RaysPassThroughEdgesAndCorners) {
    for (const Affine& site : {Affine{}, far_away()}) {
        Builder build;
        const std::uint32_t cube = build.volume(build.box(10, 10, 10)), world = build.world({{cube, site}});
        const Geometry geometry(build.detector);
        for (const DVec3 way : {DVec3{1, 1, 0}, DVec3{0, -1, 1}, DVec3{1, 1, 1}, DVec3{-1, 1, -1}}) {
            EXPECT_TRUE(passes(trace_one(backend(), geometry, site, -30.0 * way, way),
                               {{20 * length(way), cube}, {40 * length(way), world}}));
        }
    }
}

TEST_P(KnownFaults, AFlushDaughterThreeLevelsDeepIsOneBoundary) {
    Builder build;
    const Affine shift = Affine::translation({-10, 0, 0});
    const std::uint32_t inner = build.volume(build.box(10, 10, 10));
    const std::uint32_t middle = build.volume(build.box(20, 20, 20), {{inner, shift}});
    const std::uint32_t outer = build.volume(build.box(30, 30, 30), {{middle, shift}});
    const std::uint32_t world = build.world({{outer, far_away()}});
    const Geometry geometry(build.detector);
    EXPECT_TRUE(passes(trace_one(backend(), geometry, far_away(), {-50, 1, 2}, {1, 0, 0}),
                       {{20, inner}, {40, middle}, {60, outer}, {80, world}}));
    EXPECT_TRUE(passes(trace_one(backend(), geometry, far_away(), {50, 1, 2}, {-1, 0, 0}),
                       {{20, outer}, {40, middle}, {60, inner}, {80, world}}));
}

TEST_P(KnownFaults, ACoatingOnAVastSphereKeepsItsThickness) {
    for (const double thickness : {1e-3, 1e-5}) {
        Builder build;
        const std::uint32_t ball = build.volume(build.ball(17700));
        const std::uint32_t coat = build.volume(build.ball(17700 + thickness), {{ball, {}}});
        const std::uint32_t world = build.world({{coat, {}}});
        const Geometry geometry(build.detector);
        for (int i = 0; i < 200; ++i) {
            const DVec3 way = to_double(polar_direction(float(i) / 100 - 0.995f, 0.618f * float(i)));
            const Trace trace = trace_one(backend(), geometry, {}, {}, way);
            ASSERT_TRUE(passes(trace, {{17700, coat}, {17700, world}}, 1e-2));
            EXPECT_NEAR(trace.crossings[2].distance - trace.crossings[1].distance, thickness, 1e-3 * thickness);
        }
    }
}

TEST_P(KnownFaults, AUnionHasNoWallInsideAndAFlushCutNoSkin) {
    for (const double overlap : {0.0, 1e-3}) {
        Builder build;
        const std::uint32_t cube = build.box(10, 10, 10);
        const std::uint32_t bar =
            build.boolean(Operation::unite, cube, cube, Affine::translation({20 - overlap, 0, 0}));
        const std::uint32_t part = build.volume(build.boolean(Operation::subtract, bar, build.tube(2, 10)));
        const std::uint32_t world = build.world({{part, far_away()}});
        const Geometry geometry(build.detector);
        EXPECT_TRUE(passes(trace_one(backend(), geometry, far_away(), {-20, 5, 1}, {1, 0, 0}),
                           {{10, part}, {50 - overlap, world}}));
        EXPECT_TRUE(passes(trace_one(backend(), geometry, far_away(), {1, 0, -20}, {0, 0, 1}), {}));
    }
}

TEST_P(KnownFaults, APlateOf500SubtractionsHasEveryHole) {
    constexpr int kHoles = 500;
    Builder build;
    std::uint32_t solid = build.box(2510, 10, 1);
    const std::uint32_t drill = build.tube(2, 1);
    for (int i = 0; i < kHoles; ++i) {
        solid = build.boolean(Operation::subtract, solid, drill, Affine::translation({10.0 * i - 2495, 0, 0}));
    }
    const std::uint32_t plate = build.volume(solid), world = build.world({{plate, {}}});
    std::vector<Entry> entries{{10, plate}};
    for (int i = 0; i < kHoles; ++i) entries.insert(entries.end(), {{23.0 + 10 * i, world}, {27.0 + 10 * i, plate}});
    entries.push_back({5030, world});
    EXPECT_TRUE(passes(trace_one(backend(), Geometry(build.detector), {}, {-2520, 0, 0}, {1, 0, 0}), entries, 1e-3));
}

TEST_P(KnownFaults, AHundredMillionVolumesTakeTwoRows) {
    constexpr int kCells = 10'000;
    Builder build;
    const auto row = [](std::uint32_t volume, DVec3 pitch) {
        std::vector<Builder::Daughter> cells(kCells);
        for (int i = 0; i < kCells; ++i) cells[i] = {volume, Affine::translation((i - 0.5 * (kCells - 1)) * pitch)};
        return cells;
    };
    const std::uint32_t cell = build.volume(build.box(0.5, 0.5, 0.5));
    const std::uint32_t strip = build.volume(build.box(kCells / 2.0, 0.5, 0.5), row(cell, {1, 0, 0}));
    const std::uint32_t world = build.world(row(strip, {0, 1, 0}));
    const Geometry geometry(build.detector);
    EXPECT_EQ(geometry.copies(cell), 1e8);
    EXPECT_LT(geometry.arena().size(), 10'000'000U);
    const Trace trace = trace_one(backend(), geometry, {}, {1234.5, -4321.5, -10}, {0, 0, 1});
    ASSERT_TRUE(passes(trace, {{9.5, cell}, {10.5, world}}));
    EXPECT_EQ(trace.crossings[1].placement, 6234U);
}

TEST_P(KnownFaults, ARayThatLiesInAFaceNeverEntersAMotherThatIsFull) {
    Builder build;
    const std::uint32_t cell = build.volume(build.box(10, 10.0 / 3, 7.1));
    const auto at = [](double x, double z) { return Affine::translation({x, 0, z}); };
    const std::uint32_t row =
        build.volume(build.box(30, 10.0 / 3, 7.1), {{cell, at(-20, 0)}, {cell, {}}, {cell, at(20, 0)}});
    const std::uint32_t block =
        build.volume(build.box(30, 10.0 / 3, 14.2), {{row, at(0, -7.1) * Affine::rotation(0, kPi)}, {row, at(0, 7.1)}});
    const std::uint32_t world = build.world({{block, {}}});
    const Trace trace =
        trace_one(backend(), Geometry(build.detector), {}, {-1.85, -10.0 / 3 - 3.5e-10, -3.55}, {0.86, 1.3e-10, 0.51});
    ASSERT_GT(trace.crossings.size(), 2U);
    for (const Crossing& crossing : trace.crossings)
        EXPECT_TRUE(crossing.volume == cell || crossing.volume == world || crossing.volume == kNone);
}

TEST_P(KnownFaults, InAnOverlapARayKeepsItsVolumeUntilItLeavesIt) {
    Builder build;
    const std::uint32_t left = build.volume(build.box(10, 10, 10)), right = build.volume(build.ball(10));
    const std::uint32_t world = build.world({{left, {}}, {right, Affine::translation({15, 0, 0})}});
    const Geometry geometry(build.detector);
    EXPECT_TRUE(
        passes(trace_one(backend(), geometry, {}, {-20, 0, 0}, {1, 0, 0}), {{10, left}, {30, right}, {45, world}}));
    EXPECT_TRUE(
        passes(trace_one(backend(), geometry, {}, {35, 0, 0}, {-1, 0, 0}), {{10, right}, {30, left}, {45, world}}));
}

}  // namespace
}  // namespace lucerna::test
