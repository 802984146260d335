// Photons neither stop at faces that touch nor slip through walls.
#include <fmt/format.h>

#include "tests/support/cell.hpp"

namespace lucerna::test {
namespace {

LUCERNA_BACKEND_SUITE(Leaks);

Override constant(const char* material, const char* property, double value) {
    return {.name = material, .property = property, .values = {value}};
}

Tallies shine(Backend& backend, Detector detector, const SceneSettings& scene, const Torch& torch,
              std::uint64_t count) {
    EventRunner runner(backend,
                       std::make_shared<const Scene>(std::make_shared<const Model>(std::move(detector)), scene));
    EventInput input;
    input.add(make_genstep(Gencode::torch, 0, torch), count);
    return run_event(runner, input, {.max_bounce = 100'000, .save = {}}).result.tallies;
}

TEST_P(Leaks, TouchingBarsHaveNoFilmBetweenThem) {
    // At 60 degrees a film of air would turn back every photon. The bars meet in the plane x = 0.
    const std::string gdml = gdml_with(
        R"(<box name="world" x="6e4" y="6e4" z="6e4"/><box name="bar" x="20" y="200" z="40"/>
           <box name="end" x="2" y="200" z="40"/>)",
        R"(<volume name="End"><materialref ref="Glass"/><solidref ref="end"/></volume>
           <volume name="First"><materialref ref="Glass"/><solidref ref="bar"/></volume>
           <volume name="Second"><materialref ref="Glass"/><solidref ref="bar"/>
             <physvol><volumeref ref="End"/></physvol></volume>
           <volume name="World"><materialref ref="Air"/><solidref ref="world"/>
             <physvol><volumeref ref="First"/></physvol><physvol><volumeref ref="Second"/></physvol></volume>)");
    const Affine turn = Affine::rotation(0, 0.4) * Affine::rotation(2, 1.1);
    for (const Affine& site : {Affine{}, turn, Affine::translation({17000.3, -9000.7, 5000.1}) * turn}) {
        for (const double offset : {0.0, 12.5}) {
            Detector detector = parse_gdml(gdml, "test.gdml");
            const std::uint32_t first = detector.volumes[detector.world].first_placement;
            detector.placements[first].pose = site * Affine::translation({-10, 0, 0});
            detector.placements[first + 1].pose = site * Affine::translation({10, offset, offset});
            const Torch beam{.centre = to_float(site.point({-8, -20, 0})),
                             .direction = to_float(site.vector({0.5, std::sqrt(0.75), 0})),
                             .radius = 3,
                             .shape = TorchShape::disc};
            const SceneSettings scene{.sensors = {"End"}, .overrides = {constant("Glass", "RINDEX", 1.47)}};
            const Tallies tallies = shine(backend(), std::move(detector), scene, beam, 5000);
            EXPECT_EQ(tallies.hits, 5000U);
            EXPECT_EQ(tallies.steps, 2 * 5000U);
        }
    }
}

/// A 15 mm ball that scatters every 2 mm, in a closed detector whose inner face is the ball's own or just clear of it.
TEST_P(Leaks, NoPhotonLeavesAClosedDetector) {
    const std::uint64_t count = backend().is_cuda() ? 100'000'000 : 50'000;
    for (const char* room : {R"(<orb name="room" r="15"/>)", R"(<box name="room" x="30" y="30" z="30"/>)"}) {
        Detector detector = parse_gdml(
            gdml_with(std::string(room) + R"(<box name="world" x="6e4" y="6e4" z="6e4"/><orb name="ball" r="15"/>
                <orb name="outer" r="30"/>
                <subtraction name="wall"><first ref="outer"/><second ref="room"/></subtraction>)",
                      R"(<volume name="Ball"><materialref ref="Water"/><solidref ref="ball"/></volume>
                <volume name="Wall"><materialref ref="Glass"/><solidref ref="wall"/></volume>
                <volume name="World"><materialref ref="Air"/><solidref ref="world"/>
                  <physvol><volumeref ref="Ball"/><position name="a" x="17000" y="-9000"/></physvol>
                  <physvol><volumeref ref="Wall"/><position name="b" x="17000" y="-9000"/></physvol></volume>)"),
            "test.gdml");
        const SceneSettings scene{
            .sensors = {"Wall"}, .overrides = {constant("Water", "RAYLEIGH", 2), constant("Water", "ABSLENGTH", 1e20)}};
        const Torch flash{.centre = {17000, -9000, 0}, .radius = 1, .shape = TorchShape::sphere};
        const Tallies tallies = shine(backend(), std::move(detector), scene, flash, count);
        EXPECT_EQ(tallies.hits, count);
        EXPECT_EQ(tallies.recoveries, 0U);
        EXPECT_GT(tallies.steps, 20 * count);
    }
}

/// These two have corners enough to be searched by their walls.
std::string bellows() {
    std::string planes;
    for (int i = 0; i < 24; ++i)
        planes += fmt::format(R"(<zplane z="{}" rmin="{}" rmax="{}"/>)", 3 * (i - i / 3) - 20, i % 4, 20 + i % 2 * 4);
    return R"(<polycone name="can" deltaphi="7">)" + planes + "</polycone>";
}

std::string cog() {
    std::string corners;
    for (int i = 0; i < 40; ++i) {
        const double angle = kTwoPi * i / 40, radius = i % 4 < 2 ? 20 : 25;
        corners += fmt::format(R"(<twoDimVertex x="{}" y="{}"/>)", radius * std::cos(angle), radius * std::sin(angle));
    }
    return R"(<xtru name="can">)" + corners + R"(<section zOrder="0" zPosition="-20" scalingFactor="1"/>
        <section zOrder="1" zPosition="20" xOffset="3" scalingFactor="0.8"/></xtru>)";
}

/// Every kind of edge, lit from within by photons that bounce about a hundred times.
TEST_P(Leaks, NoPhotonLeavesAClosedMirror) {
    const std::uint64_t count = backend().is_cuda() ? 1'000'000 : 2000;
    for (const std::string& can : std::vector<std::string>{
             R"(<box name="can" x="50" y="40" z="30"/>)", bellows(), cog(),
             R"(<polycone name="can" startphi="-2.5" deltaphi="5"><zplane z="-20" rmin="3" rmax="20"/>
               <zplane z="10" rmax="30"/><zplane z="10" rmax="15"/><zplane z="30" rmax="0"/></polycone>)",
             R"(<orb name="a" r="20"/><tube name="b" rmax="8" z="60" deltaphi="7"/>
             <union name="can"><first ref="a"/><second ref="b"/><position name="p" x="14"/></union>)",
             R"(<torus name="can" rtor="12" rmax="8" startphi="-1" deltaphi="4"/>)",
             R"(<twistedbox name="can" x="40" y="20" z="30" PhiTwist="1"/>)"}) {
        const std::string gdml =
            gdml_with(can + R"(<box name="world" x="1e3" y="1e3" z="1e3"/>
            <opticalsurface name="white" model="unified" finish="groundfrontpainted" type="dielectric_dielectric">
              <property name="REFLECTIVITY" ref="most"/></opticalsurface>)",
                      R"(<volume name="Can"><materialref ref="Glass"/><solidref ref="can"/></volume>
            <volume name="World"><materialref ref="Air"/><solidref ref="world"/>
              <physvol><volumeref ref="Can"/></physvol></volume>
            <skinsurface name="skin" surfaceproperty="white"><volumeref ref="Can"/></skinsurface>)");
        const Torch flash{.centre = {12, 0, 0}, .radius = 1, .shape = TorchShape::sphere};
        const Tallies tallies = shine(backend(), parse_gdml(gdml, "test.gdml"), {}, flash, count);
        EXPECT_EQ(tallies.fate(Fate::surface_absorbed), count) << can;
        EXPECT_NEAR(double(tallies.steps) / double(count), 100, 400 / std::sqrt(double(count))) << can;
    }
}

}  // namespace
}  // namespace lucerna::test
