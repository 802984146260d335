#include <algorithm>

#include "gdml/read.hpp"
#include "setup/settings.hpp"
#include "tests/support/cell.hpp"
#include "ui/render/camera.hpp"
#include "view/default_view.hpp"
#include "view/faces.hpp"
#include "view/filtered_tallies.hpp"
#include "view/geometry_pass.hpp"
#include "view/unroll.hpp"

namespace lucerna::ui {
namespace {

using namespace view;

constexpr double kRadius = 100, kIndex = 1.5;
constexpr int kSide = 96;

/// A glass ball in air, in a round world, with a detecting plate above it.
std::shared_ptr<const Scene> ball_scene() {
    constexpr const char* kGdml = R"(<gdml><define>
<matrix name="n" coldim="2" values="1*eV 1.5 6*eV 1.5"/><matrix name="one" coldim="2" values="1*eV 1 6*eV 1"/>
<matrix name="zero" coldim="2" values="1*eV 0 6*eV 0"/><matrix name="l" coldim="2" values="1*eV 300 6*eV 300"/></define>
<materials>
<material name="Air" Z="7"><property name="RINDEX" ref="one"/><D value="0.001"/><atom value="14"/></material>
<material name="Glass" Z="14"><property name="RINDEX" ref="n"/><property name="ABSLENGTH" ref="l"/>
<D value="2"/><atom value="28"/></material></materials>
<solids><orb name="world" r="500"/><orb name="ball" r="100"/><box name="plate" x="200" y="200" z="10"/>
<opticalsurface name="cathode" model="unified" finish="polished" type="dielectric_metal" value="0">
<property name="REFLECTIVITY" ref="zero"/><property name="EFFICIENCY" ref="one"/></opticalsurface></solids>
<structure><volume name="Ball"><materialref ref="Glass"/><solidref ref="ball"/></volume>
<volume name="Plate"><materialref ref="G4_Si"/><solidref ref="plate"/></volume>
<volume name="World"><materialref ref="Air"/><solidref ref="world"/><physvol><volumeref ref="Ball"/></physvol>
<physvol><volumeref ref="Plate"/><position z="300"/></physvol></volume>
<skinsurface name="skin" surfaceproperty="cathode"><volumeref ref="Plate"/></skinsurface></structure>
<setup name="Default" version="1"><world ref="World"/></setup></gdml>)";
    return std::make_shared<const Scene>(std::make_shared<const Model>(parse_gdml(kGdml, "ball.gdml", "")),
                                         SceneSettings{});
}

Shot opaque_ball(const Camera& camera) {
    const auto looks = std::make_shared<const std::vector<Look>>(std::vector<Look>{{{1, 1, 1}, 1, false}, {}, {}});
    return {Shot::Kind::solid, projection_of(camera, kSide, kSide), {{-500, -500, -500}, {500, 500, 500}}, looks};
}

/// Light from the middle in every direction.
Settings flash(std::uint32_t count) {
    const Torch torch{.centre = {0, 0, 0}, .radius = 0, .shape = TorchShape::sphere};
    return {.source = {{{.kind = LightSource::Kind::torch, .count = count, .torch = torch}}}};
}

TEST(DefaultView, TheFirstViewOfALoneSensorHoldsTheWholeLitVolume) {
    const DVec3 light{0, 0, 50};
    const Bounds focus = choose_default_view(*ball_scene(), {&light, 1}).focus;
    EXPECT_NEAR(focus.low.z, -kRadius, 1);
    EXPECT_NEAR(focus.high.z, 305, 1);
}

LUCERNA_BACKEND_SUITE(Picture);

TEST_P(Picture, DepthIsThatOfTheSphereAndACoarsePictureComesFirst) {
    const Camera camera{.distance = 900, .field_deg = 20};
    const Shot shot = opaque_ball(camera);
    GeometryPass geometry_pass(backend(), ball_scene());
    EXPECT_TRUE(geometry_pass.advance(shot, 1e-9));
    EXPECT_LT(geometry_pass.sharpness(), 0.1);
    while (!geometry_pass.is_final()) geometry_pass.advance(shot, 1e-4);
    EXPECT_FALSE(geometry_pass.advance(shot, 1));

    constexpr int kRays = 2 * kSide;
    std::vector<Texel> texels(std::size_t{kRays} * kRays);
    ASSERT_EQ(geometry_pass.texels().size, texels.size());
    backend().copy(texels.data(), geometry_pass.texels().data, texels.size() * sizeof(Texel));
    backend().finish();
    const double pitch = 2 * std::tan(10 * kPi / 180) / kRays;
    for (int i = 0; i < kRays * kRays; ++i) {
        const auto offset = [](int place) { return place + 0.5 - kRays / 2.0; };
        const double angle = std::atan(pitch * std::hypot(offset(i % kRays), offset(i / kRays)));
        const double half_chord2 = square(kRadius) - square(900 * std::sin(angle));
        if (half_chord2 < -10) {
            ASSERT_EQ(texels[i].depth, kInfinity) << i;
        } else if (half_chord2 > 10) {
            ASSERT_NEAR(texels[i].depth, (900 * std::cos(angle) - std::sqrt(half_chord2)) * std::cos(angle), 0.02) << i;
        }
    }
}

TEST_P(Picture, LightThatLivesLongIsRecordedForLonger) {
    const Settings setup = flash(200);
    Progress progress;
    const auto points_with = [&](double scattering_length) {
        const SceneSettings cloudy{
            .overrides = {{.name = "Glass", .property = "RAYLEIGH", .values = {scattering_length}}}};
        const auto scene = std::make_shared<const Scene>(ball_scene()->model(), cloudy);
        return Sampler({setup, scene, backend().sibling()}).run(setup, 0, progress).tracks->capacity;
    };
    // A photon is absorbed after 300 mm, and so scatters about once, or about a hundred times.
    EXPECT_EQ(points_with(300), 32U);
    EXPECT_EQ(points_with(3), 160U);
}

TEST_P(Picture, AnEventThatIsWatchedInPartsIsTheSameAsOneRunWhole) {
    const Settings setup = flash(backend().is_cuda() ? 9'000'001 : 110'001);
    Progress progress;
    Sampler sampler({setup, ball_scene(), backend().sibling()});
    const EventSample whole = sampler.run(setup, 10, progress);
    const EventSample watched = sampler.run(setup, 10, progress, [&](const EventSample& part) {
        std::uint64_t photons = 0;
        for (const Shard shard : part.parts_done) photons += shard.size(part.input->count());
        EXPECT_EQ(part.result.tallies.photons, photons);
    });
    EXPECT_GT(watched.result.launches, whole.result.launches);
    EXPECT_TRUE(watched.parts_done.empty());
    EXPECT_EQ(watched.result.tallies, whole.result.tallies);
    EXPECT_EQ(tally_filtered(backend(), watched, {}).tallies, tally_filtered(backend(), whole, {}).tallies);
}

TEST(DefaultView, ABoxLosesOnlyTheWallsBeforeTheCameraAndACylinderItsNearHalf) {
    DefaultView view{.room = {{-10, -20, -30}, {10, 20, 30}}};
    Clip box{};
    view.cut_away(box, {}, normalize(DVec3{1, -1, 0}), 100);
    EXPECT_EQ(box.planes, 2);
    for (const Vec3 kept : {Vec3{9, -19, 29}, {-11, 21, 31}}) EXPECT_FALSE(box.cuts(kept));
    for (const Vec3 gone : {Vec3{11, 0, 0}, {0, -21, 0}}) EXPECT_TRUE(box.cuts(gone));

    view.shape = DefaultView::Shape::cylinder;
    Clip round{};
    view.cut_away(round, {}, normalize(DVec3{1, 0, 1}), 100);
    for (const Vec3 kept : {Vec3{0, 0, 29}, {-9, 0, -40}}) EXPECT_FALSE(round.cuts(kept));
    for (const Vec3 gone : {Vec3{9, 0, -29}, {-9, 0, 31}}) EXPECT_TRUE(round.cuts(gone));
}

TEST_P(Picture, FiltersAndReplaysAgreeWithThePhotonsOfABatchRun) {
    const auto scene = ball_scene();
    Settings setup = flash(5000);
    setup.run = {.seed = 3, .max_slot = 700, .save = {Array::photon}};
    Progress progress;
    Simulation simulation(setup, scene, backend().sibling());
    const std::vector<Photon> photons = test::rows_from<Photon>(simulation.run().event(0).array("photon"));
    Sampler sampler(simulation.fork());
    const EventSample sample = sampler.run(setup, 100, progress);
    EXPECT_EQ(sample.tracks->outcomes.size(), 100U);
    EXPECT_EQ(tally_filtered(backend(), sample, {}).tallies.details, sample.result.tallies.details);

    const Filter early{.sensor = SensorRow(0), .time = {0, 1.2f}};
    std::vector<Photon> expected;
    std::ranges::copy_if(photons, std::back_inserter(expected),
                         [](const Photon& photon) { return photon.flag() == Flag::detect && photon.time <= 1.2f; });
    ASSERT_GT(expected.size(), 20U);
    EXPECT_EQ(tally_filtered(backend(), sample, early).tallies.photons, expected.size());
    EXPECT_EQ(sampler.find_tracks(sample, early, 10, progress)->outcomes.download().at(0).position,
              expected[0].position);
    const std::vector<Photon> life = sampler.life(sample, expected[7].index(), 100, progress);
    EXPECT_EQ(life.size(), 3U);
    EXPECT_EQ(life.back().position, expected[7].position);
}

TEST(Faces, TheSkinIsNamedAndABareFaceFollowsFresnel) {
    const auto scene = ball_scene();
    const std::vector<Face> faces = faces_along(*scene, {{{0, 0, -400}, {}}, {0, 0, 1}}, {0, 2000}, 10);
    ASSERT_EQ(faces.size(), 4U);
    EXPECT_EQ(faces[2].forward.reason, Crossing::Reason::skin_of_entered);
    EXPECT_EQ(faces[2].backward.reason, Crossing::Reason::skin_of_left);
    EXPECT_NEAR(faces[2].position.z, 295, 1e-6);

    const AngleScan scan = scan_angles(*scene, faces[0].forward, 420);
    for (std::size_t i = 0; i < scan.degrees.size(); ++i) {
        const double in = std::cos(scan.degrees[i] * kPi / 180), out = std::sqrt(1 - (1 - in * in) / square(kIndex));
        const double probability =
            (square((in - kIndex * out) / (in + kIndex * out)) + square((kIndex * in - out) / (kIndex * in + out))) / 2;
        EXPECT_NEAR(scan.reflected[i], probability, 4 * std::sqrt(probability * (1 - probability) / 3000) + 1e-3)
            << scan.degrees[i];
    }
}

TEST(Unroll, TheShapeThatThePointsLieOnIsFound) {
    std::vector<Vec3> sphere, barrel, walls;
    for (int i = 0; i < 400; ++i) {
        const float fraction = (float(i) + 0.5f) / 400, turns = 0.618034f * float(i);
        sphere.push_back(Vec3{5, 0, 0} + 70.0f * polar_direction(1 - 2 * fraction, turns));
        barrel.push_back({40 * unit_circle(turns).x, 200 * fraction, 40 * unit_circle(turns).y});
        walls.push_back({i % 2 == 0 ? -50.0f : 50.0f, 100 * fraction, 100 * std::fmod(turns, 1.0f)});
    }
    const Unroll globe = fit_unroll(sphere), tube = fit_unroll(barrel), flat = fit_unroll(walls);
    EXPECT_EQ(globe.shape, Unroll::Shape::sphere);
    EXPECT_NEAR(globe.radius, 70, 0.5);
    EXPECT_EQ(std::pair(tube.shape, tube.axis), std::pair(Unroll::Shape::cylinder, Axis::y));
    EXPECT_EQ(std::pair(flat.shape, flat.axis), std::pair(Unroll::Shape::plane, Axis::x));
    EXPECT_GT(flat({50, 0, 0}).x, flat({-50, 0, 100}).x);
}

TEST(Camera, WhatIsUnderTheCursorStaysThereAsItZooms) {
    Camera camera{.target = {10, 20, 30}, .distance = 500, .up = Axis::y};
    const Sightline ray = projection_of(camera, 400, 200).ray(330, 40);
    const Vec3 point =
        ray.origin.hi + (500 / dot(ray.direction, projection_of(camera, 400, 200).forward)) * ray.direction;
    camera.target = moved_centre(camera.target, basis_of(camera), height_of(camera), {}, {0.65, 0.3}, 0.4);
    camera.distance *= 0.4;
    const Projection projection = projection_of(camera, 400, 200);
    EXPECT_NEAR(projection.to_pixel(projection.to_view(point)).x, 330, 0.01);
    EXPECT_NEAR(projection.to_pixel(projection.to_view(point)).y, 40, 0.01);
}

}  // namespace
}  // namespace lucerna::ui
