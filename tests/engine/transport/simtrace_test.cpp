#include "run/simtrace.hpp"

#include "tests/support/cell.hpp"
#include "transport/simtrace_kernel.hpp"

namespace lucerna::test {
namespace {

LUCERNA_BACKEND_SUITE(Simtrace);

const RunSettings kRays{.save = {Array::simtrace, Array::seed}};

/// Its frame takes x to y, y to z and z to x, and moves (1, 2, 3) to (-120, 120, 130): in the water, near a corner.
Genstep fan(std::uint32_t plane, std::uint32_t count) {
    constexpr float kBody[20] = {1, 2, 3, 1, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, -123, 119, 128, 1};
    Genstep genstep = make_genstep(Gencode::frame, count, kBody);
    genstep.track = plane;
    return genstep;
}

TEST_P(Simtrace, InputRaysMeetTheFirstBoundary) {
    const auto scene = cell();
    EventRunner runner(backend(), scene);
    const std::vector<Ray> rays{{{0, 5, 0}, {1, 0, 0}},   {{0, 0, 0}, {-0.8, 0.6, 0}}, {{0, 0, 190}, {0, 0, -1}},
                                {{0, 0, 190}, {0, 0, 1}}, {{0, 0, 100}, {0, 0, 1}},    {{0, 0, 500}, {0, 0, 1}}};
    const Event event = run_event(runner, input_from(rays, "rays.csv"), kRays);
    const auto found = event.rows<RayHit>(Array::simtrace);
    const struct {
        float distance;
        Vec3 normal;
        const char* volume;
        std::uint32_t identity;
    } expected[] = {{90, {-1, 0, 0}, "Tile", 8},
                    {187.5, {-1, 0, 0}, "Tank", 0},
                    {40, {0, 0, 1}, "Tank", 0},
                    {10, {0, 0, 1}, "World", 0},
                    {10, {0, 0, 1}, "Tile", 4}};
    for (std::size_t i = 0; i < std::size(expected); ++i) {
        EXPECT_NEAR(found.at(i).distance, expected[i].distance, 1e-4) << i;
        EXPECT_LT(length(found[i].normal - expected[i].normal), 1e-6) << i;
        EXPECT_LT(length(found[i].point - to_float(rays[i].origin + double(expected[i].distance) * rays[i].direction)),
                  1e-4);
        EXPECT_EQ(scene->detector().volumes.at(found[i].primitive_boundary >> 16).name, expected[i].volume);
        EXPECT_EQ(found[i].instance_identity & 0xffff, expected[i].identity);
    }
    EXPECT_EQ(scene->boundary_names().at(found[2].primitive_boundary & 0xffff), "Air///Water");
    EXPECT_EQ(found.at(5).primitive_boundary, 0xffffffff);
    EXPECT_EQ(found[5].instance_identity, 0xffffffff);
    EXPECT_EQ(found[5].distance, 1);
    EXPECT_EQ(event.result.tallies.rays, 6U);
    EXPECT_EQ(event.result.tallies.rays_missed, 1U);
}

TEST_P(Simtrace, FramesFanRaysOutInTheirPlanes) {
    EventRunner runner(backend(), cell());
    const EventInput input{.gensteps = {fan(0, 500), fan(1, 500), fan(2, 0), fan(2, 500), fan(3, 500)}};
    const Event event = run_event(runner, input, kRays);
    const auto found = event.rows<RayHit>(Array::simtrace);
    const auto seeds = event.rows<std::uint32_t>(Array::seed);
    for (std::size_t plane = 0; plane < 4; ++plane) {
        DVec3 sum{}, squares{};
        for (std::size_t i = 500 * plane; i < 500 * (plane + 1); ++i) {
            const RayHit& ray = found.at(i);
            ASSERT_EQ(seeds.at(i), plane < 2 ? plane : plane + 1);
            ASSERT_EQ(length(ray.origin - Vec3{-120, 120, 130}), 0);
            ASSERT_LT(length(ray.origin + ray.distance * ray.direction - ray.point), 1e-3);
            if (ray.instance_identity == 0) {
                ASSERT_NEAR(dot(ray.point, ray.normal), 150, 1e-3);
            }
            sum = sum + to_double(ray.direction);
            for (int axis = 0; axis < 3; ++axis) squares[axis] += ray.direction[axis] * ray.direction[axis];
        }
        EXPECT_LT(max_abs(sum) / 500, 0.13);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const bool across = plane > 0 && axis == plane % 3;
            EXPECT_NEAR(squares[int(axis)] / 500, across ? 0 : plane == 0 ? 1.0 / 3 : 0.5, across ? 0 : 0.07);
        }
    }
    RunSettings split = kRays;
    split.max_slot = 77;
    EXPECT_TRUE(run_event(runner, input, split).bytes == event.bytes);
}

TEST_P(Simtrace, RaysAndPhotonsDoNotMix) {
    EventRunner runner(backend(), cell()), large_ids(backend(), cell(70000));
    EventInput mixed = flash({5});
    EXPECT_THROW(run_event(runner, mixed, kRays), InputError);
    mixed.gensteps.push_back(fan(0, 5));
    EXPECT_THROW(run_event(runner, mixed, {}), InputError);
    EXPECT_THROW(run_event(runner, {.gensteps = {fan(0, 5)}}, {.save = {Array::hit}}), InputError);
    EXPECT_THROW(run_event(runner, {.gensteps = {fan(4, 5)}}, kRays), InputError);
    EXPECT_THROW(run_event(runner, {.gensteps = {Genstep{Gencode::frame, 0, 0, 5, {}}}}, kRays), InputError);
    EXPECT_THROW(run_event(large_ids, {.gensteps = {fan(0, 5)}}, kRays), InputError);
}

}  // namespace
}  // namespace lucerna::test
