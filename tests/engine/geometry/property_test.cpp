// The float navigator against the double one, on random detectors. For a longer hunt, set for example
// RC_PARAMS="seed=7 max_success=2000".
#include <rapidcheck.h>

#include <cstdlib>

#include "builder.hpp"
#include "geometry/navigator.hpp"
#include "random_shapes.hpp"
#include "reference.hpp"
#include "tests/support/backends.hpp"

namespace lucerna::test {
namespace {

using Operation = Builder::Operation;

constexpr std::size_t kRays = 40;  // for each detector
constexpr std::uint32_t kMaxCrossings = 200;

template <class Property>
void expect_always(int cases, const Property& property) {
    rc::detail::TestParams params{.seed = 1, .maxSuccess = cases, .disableShrinking = true};
    if (std::getenv("RC_PARAMS") != nullptr) params = rc::detail::configuration().testParams;
    const rc::detail::TestResult result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, params);
    rc::detail::FailureResult failure{};
    result.match(failure);
    EXPECT_TRUE(result.is<rc::detail::SuccessResult>())
        << "after " << failure.numSuccess << ": " << failure.description;
}

/// Near the origin, or 20 m from it where floats are 2 um apart.
Affine draw_site() {
    const DVec3 far{17000.3, -9000.7, 5000.1};
    return Affine::translation(draw(0, 1) * far) * draw_pose(0);
}

std::uint32_t draw_solid(Builder& build) {
    // Boxes, tubes and spheres are what most booleans are made of.
    const int kind = draw(0, 1) == 0 ? std::array{0, 0, 3, 5}[draw(0, 3)] : draw(0, kShapeKinds - 1);
    return build.solid(draw_shape(kind));
}

std::uint32_t draw_boolean(Builder& build, int operations) {
    if (operations == 0) return draw_solid(build);
    const int on_left = draw(0, operations - 1);
    const std::uint32_t first = draw_boolean(build, on_left);
    const std::uint32_t second = draw(0, 7) == 7 ? first : draw_boolean(build, operations - 1 - on_left);
    return build.boolean(Operation(draw(0, 2)), first, second, draw_pose(20));
}

/// Puts the volume in a world, and aims rays at it.
template <class Judge>
void shoot(Backend& backend, Builder& build, std::uint32_t volume, double radius, const Judge& judge,
           Ray (Reference::*choose)(std::mt19937&) const = &Reference::aim) {
    const Affine site = draw_site();
    const std::uint32_t speck = build.volume(build.solid(shapes::Torus{0, 1e-3, 2e-3}));
    // With a complex solid anywhere, even the smallest polycones and extrusions are searched by their walls.
    Builder with_walls = build;
    with_walls.world({{volume, site}, {speck, Affine::translation({-39000.1, 38000.2, -37000.3})}});
    build.world({{volume, site}});
    const Reference reference(build.detector, site.shift, radius);
    std::mt19937 random(draw(0, 1 << 30));
    std::vector<Ray> rays(kRays);
    for (Ray& ray : rays) ray = (reference.*choose)(random);
    for (const Detector* detector : {&build.detector, &with_walls.detector}) {
        const std::vector<Trace> traces = trace_rays(backend, Geometry(*detector), rays, kMaxCrossings);
        for (std::size_t i = 0; i < kRays; ++i) {
            const std::string fault = judge(reference, rays[i], traces[i]);
            if (!fault.empty()) RC_FAIL(describe(*detector) + fault);
        }
    }
}

void compare(Backend& backend, Builder& build, std::uint32_t volume, double radius) {
    shoot(backend, build, volume, radius, std::mem_fn(&Reference::judge));
}

LUCERNA_BACKEND_SUITE(Navigation);

TEST_P(Navigation, EverySolid) {
    for (int kind = 0; kind < kShapeKinds; ++kind) {
        expect_always(40, [&] {
            Builder build;
            const Shape shape = draw_shape(kind);
            RC_ASSERT(shape.index() == std::size_t(kind));
            compare(backend(), build, build.volume(build.solid(shape)), kShapeRadius);
        });
    }
}

TEST_P(Navigation, ScaledSolids) {
    expect_always(100, [] {
        Builder build;
        const Affine scale = Affine::scaling({draw(1, 6) / 4.0, draw(1, 6) / -4.0, draw(1, 6) / 4.0});
        const std::uint32_t solid = build.solid(shapes::Boolean{Operation::unite, {{draw_solid(build), scale}}});
        compare(backend(), build, build.volume(solid), 1.5 * kShapeRadius);
    });
}

TEST_P(Navigation, Booleans) {
    expect_always(300, [] {
        Builder build;
        compare(backend(), build, build.volume(draw_boolean(build, draw(1, 3))), 2 * kShapeRadius);
    });
}

TEST_P(Navigation, RoundSolidsOnOneAxis) {
    expect_always(200, [] {
        // They abut, overlap and share faces. A part of a turn among them keeps the solid in pieces, with joints.
        Builder build;
        const auto draw_round = [&] {
            auto round = std::get<shapes::Revolution>(draw_shape(3));
            return build.solid(shapes::Revolution{round.outline, draw(0, 5) == 0 ? round.phi : shapes::PhiRange{}});
        };
        std::uint32_t solid = draw_round();
        for (int more = draw(0, 2); more > 0; --more) {
            const Affine pose = Affine::translation({0, 0, 10.0 * draw(-2, 2)}) * Affine::rotation(0, draw(0, 1) * kPi);
            solid = build.boolean(Operation(draw(0, 1) * draw(0, 2)), solid, draw_round(), pose);
        }
        compare(backend(), build, build.volume(solid), 2 * kShapeRadius);
    });
}

TEST_P(Navigation, OutlinesOfManyCorners) {
    expect_always(40, [] {
        const int corners = draw(25, 60);
        const double ripple = draw(0, 1) * 0.2;
        std::vector<DVec2> outline;
        for (int i = 0; i < corners; ++i) {
            const double angle = kTwoPi * i / corners, radius = 15 * (1 + ripple * std::cos(5 * angle));
            outline.push_back({20 + radius * std::cos(angle), radius * std::sin(angle)});
        }
        Builder build;
        const shapes::Extrusion extrusion{outline, {{-10, {}, 1}, {20, {}, draw(1, 2) / 2.0}}};
        const std::uint32_t solid = draw(0, 1) == 0 ? build.solid(extrusion) : build.solid(shapes::Revolution{outline});
        compare(backend(), build, build.volume(solid), kShapeRadius);
    });
}

TEST_P(Navigation, PolyhedraAndPartTurnsOfManyPlanes) {
    expect_always(60, [] {
        auto solid = std::get<shapes::Revolution>(draw_shape(3));
        solid.outline.clear();
        std::vector<DVec2> inner;
        const int planes = draw(8, 16), has_bore = draw(0, 1);
        for (int plane = 0; plane < planes; ++plane) {
            // Some pairs of planes share a height, and so make a step.
            const double z = plane % 3 == 2 && draw(0, 1) == 0 ? inner.back().y : 4.0 * plane - 30;
            solid.outline.push_back({5.0 * draw(3, 6), z});
            inner.push_back({5.0 * has_bore * draw(0, 2), z});
        }
        solid.outline.insert(solid.outline.end(), inner.rbegin(), inner.rend());
        Builder build;
        compare(backend(), build, build.volume(build.solid(solid)), kShapeRadius);
    });
}

TEST_P(Navigation, TouchingBoxes) {
    expect_always(100, [] {
        // Rows within rows, each flush with its neighbours and its mother, or narrower and so in partial contact.
        Builder build;
        DVec3 half{10, 10.0 / 3, 7.1};
        std::uint32_t volume = build.volume(build.box(half.x, half.y, half.z));
        for (int level = draw(1, 3); level > 0; --level) {
            const int axis = draw(0, 2), count = draw(1, 3), across = (axis + 1) % 3, slack = draw(0, 1);
            std::vector<Builder::Daughter> row;
            for (int i = 0; i < count; ++i) {
                Affine pose = Affine::rotation(draw(0, 2), draw(0, 1) * kPi);
                pose.shift[axis] = (2 * i + 1 - count) * half[axis];
                pose.shift[across] = slack * draw(-1, 1);
                row.push_back({volume, pose});
            }
            half[axis] *= count;
            half[across] += slack;
            volume = build.volume(build.box(half.x, half.y, half.z), row);
        }
        compare(backend(), build, volume, 1.01 * length(half));
    });
}

TEST_P(Navigation, VolumesThatShareCurvedFaces) {
    expect_always(100, [] {
        // A solid is cut in two by another, and the parts are placed in it.
        Builder build;
        const std::uint32_t whole = draw_solid(build), knife = draw_solid(build);
        const Affine pose = draw_pose(20);
        std::vector<Builder::Daughter> parts{{build.volume(build.boolean(Operation::intersect, whole, knife, pose))}};
        if (draw(0, 1) == 1) parts.push_back({build.volume(build.boolean(Operation::subtract, whole, knife, pose))});
        compare(backend(), build, build.volume(whole, parts), kShapeRadius);
    });
}

TEST_P(Navigation, LayersThatAbut) {
    expect_always(100, [] {
        // Each is what is left of a solid beside the earlier ones, so that they share parts of faces of all kinds. It
        // is ordinary rays that go by the FaceRecords.
        Builder build;
        std::vector<Builder::Daughter> layers;
        std::vector<shapes::Boolean::Operand> earlier;
        for (int count = draw(2, 3); count > 0; --count) {
            const Affine pose = draw_pose(20);
            const std::uint32_t whole = build.solid(draw_shape(std::array{0, 0, 3, 5}[draw(0, 3)]));
            std::uint32_t left = whole;
            for (const auto& [solid, its_pose] : earlier)
                left = build.boolean(Operation::subtract, left, solid, pose.inverse() * its_pose);
            layers.push_back({build.volume(left), pose});
            earlier.push_back({whole, pose});
        }
        shoot(backend(), build, build.volume(build.box(200, 200, 200), layers), 1.5 * kShapeRadius,
              std::mem_fn(&Reference::judge), &Reference::any_ray);
    });
}

/// Daughters overlap each other and stick out of their mothers.
std::uint32_t draw_overlaps(Builder& build) {
    std::uint32_t volume = build.volume(draw_solid(build));
    for (int level = 0; level < 2; ++level) {
        const std::uint32_t other = build.volume(draw_solid(build));
        volume = build.volume(draw_solid(build), {{volume, draw_pose(20)}, {other, draw_pose(20)}});
    }
    return volume;
}

TEST(Locating, ABallChangesNothing) {
    expect_always(200, [] {
        Builder build;
        const Affine site = draw_site();
        build.world({{draw_overlaps(build), site}});
        const Geometry geometry(build.detector);
        const GeometryView view = geometry.host_view();
        const auto draw_point = [](double step) {
            return step * DVec3{1.0 * draw(-4, 4), 1.0 * draw(-4, 4), 1.0 * draw(-4, 4)};
        };
        for (int balls = 0; balls < 10; ++balls) {
            const DVec3 centre = site.point(draw_point(5));
            const double radius = draw(0, 3) * 2.5;
            const LocatedBall ball = locate_ball(view, to_wide(centre), float(radius));
            const WideVec point = to_wide(centre + site.vector(draw_point(radius / 6)));
            const auto located = [&](const LocatedBall* near) {
                Path path{};
                Navigator<true> navigator(view, path);
                Vec3 carried{0, 1, 0};
                navigator.locate(point, {0.6f, 0, 0.8f}, carried, near);
                return std::tuple(std::to_array(path.placements), navigator.volume, navigator.position.hi,
                                  navigator.position.lo, navigator.direction, carried);
            };
            if (located(&ball) != located(nullptr)) RC_FAIL(describe(build.detector));
        }
    });
}

TEST_P(Navigation, OverlapsNeverHang) {
    expect_always(100, [] {
        Builder build;
        const std::uint32_t volume = draw_overlaps(build);
        shoot(backend(), build, volume, kShapeRadius, [](const Reference&, const Ray&, const Trace& trace) {
            return std::string(trace.crossings.back().volume == kNone ? "" : "a ray did not leave the world");
        });
    });
}

}  // namespace
}  // namespace lucerna::test
