// The PMT model in transport, against its scans and against closed forms.
#include <fmt/format.h>

#include "pmt/scan.hpp"
#include "run/load.hpp"
#include "source/plan.hpp"
#include "tests/support/cell.hpp"

namespace lucerna::test {
namespace {

constexpr std::uint64_t kPhotons = 40'000;
constexpr const char* kTube = "[[pmt.category]]\ntube = 'r12860'\nglass = 1.5\nqe = 0.3\nqe_scale = 1.1\n";

/// A 200 mm cube of glass, tube 5, with a 180 mm cube of air for its vacuum. It faces +z, unless `rotation` turns it.
std::string boxed_tube(const std::string& surface, const char* attach = "skin", const char* rotation = "") {
    const std::string border = R"(<bordersurface name="{0}" surfaceproperty="{2}">
        <physvolref ref="{0}"/><physvolref ref="{1}"/></bordersurface>)";
    const std::string attached =
        attach == std::string("skin")
            ? fmt::format(R"(<skinsurface name="s" surfaceproperty="{}"><volumeref ref="Vacuum"/></skinsurface>)",
                          surface)
            : fmt::format(fmt::runtime(border), "tube", "vacuum", surface) +
                  fmt::format(fmt::runtime(border), "vacuum", "tube", surface);
    return gdml_with(fmt::format(R"(<box name="w" x="2000" y="2000" z="2000"/><box name="g" x="200" y="200" z="200"/>
            <box name="v" x="180" y="180" z="180"/>
            <opticalsurface name="{}" model="glisur" finish="polished" type="dielectric_metal">
            <property name="REFLECTIVITY" ref="some"/>{}</opticalsurface>)",
                                 surface, surface == "plain" ? R"(<property name="EFFICIENCY" ref="more"/>)" : ""),
                     fmt::format(R"(<volume name="Vacuum"><materialref ref="Air"/><solidref ref="v"/></volume>
            <volume name="Tube"><materialref ref="Glass"/><solidref ref="g"/>
              <physvol name="vacuum" copynumber="5"><volumeref ref="Vacuum"/></physvol></volume>
            <volume name="World"><materialref ref="Air"/><solidref ref="w"/>
              <physvol name="tube"><volumeref ref="Tube"/>{}</physvol></volume>{})",
                                 rotation, attached));
}

/// A disc of water in water, facing +z.
std::string bare_disc() {
    return gdml_with(
        R"(<box name="w" x="400" y="400" z="400"/><tube name="d" rmax="100" z="10" deltaphi="360" aunit="deg"/>)",
        R"(<volume name="Disc"><materialref ref="Water"/><solidref ref="d"/></volume>
        <volume name="World"><materialref ref="Water"/><solidref ref="w"/><physvol><volumeref ref="Disc"/></physvol></volume>)");
}

std::shared_ptr<const Scene> scene_of(const std::string& gdml, const std::string& toml) {
    return make_scene(std::make_shared<const Model>(parse_gdml(gdml, "test.gdml")),
                      parse_setup("geometry = 'test.gdml'\n" + toml, "test.toml").scene);
}

struct Outcomes {
    std::vector<Photon> photons;

    double fraction(std::initializer_list<Flag> flags) const {
        const auto count =
            std::ranges::count_if(photons, [&](const Photon& p) { return std::ranges::count(flags, p.flag()) > 0; });
        return double(count) / double(photons.size());
    }

    void expect(std::initializer_list<Flag> flags, double expected) const {
        EXPECT_NEAR(fraction(flags), expected,
                    4.5 * std::sqrt(expected * (1 - expected) / double(photons.size())) + 1e-4)
            << flag_names(bit(*flags.begin()));
    }
};

/// A thin beam of 440 nm that starts `distance` before `target`.
Outcomes shine(Backend& backend, const std::shared_ptr<const Scene>& scene, DVec3 target, DVec3 direction,
               std::optional<DVec3> polarisation = {}, std::uint32_t steps = 1, double distance = 0.01) {
    const LightSource beam{.kind = LightSource::Kind::beam,
                           .count = kPhotons,
                           .position = target - distance * direction,
                           .direction = direction,
                           .wavelength = 440,
                           .polarisation = polarisation};
    EventRunner runner(backend, scene);
    const EventInput input = SourcePlan({.sources = {beam}}, *scene, {}).make(1, 0);
    return {run_event(runner, input, {.max_bounce = steps, .save = {Array::photon}}).rows<Photon>(Array::photon)};
}

LUCERNA_BACKEND_SUITE(Cathode);

TEST_P(Cathode, TransportedFractionsEqualTheScansAtEachAnglePolarisationAndSide) {
    const auto scene = scene_of(boxed_tube("@cathode"), kTube);
    Scanner scanner(backend(), scene->cathodes().settings());
    const DVec3 place{80, 0, 90};
    for (const double angle : {0, 25, 40, 55, 80, 100, 125, 160}) {
        for (const float s_fraction : {0.0f, 1.0f}) {
            SCOPED_TRACE(fmt::format("{} degrees, S share {}", angle, s_fraction));
            const DVec3 direction{std::sin(angle * kPi / 180), 0, -std::cos(angle * kPi / 180)}, s{0, 1, 0};
            ScanSettings settings;
            settings.ids = {5};
            settings.mus = {float(direction.z)};
            settings.s_fraction = s_fraction;
            settings.cos_polar = float(normalize(place).z);
            const std::vector<float> art = scanner.run(ScanKind::art, settings),
                                     atqc = scanner.run(ScanKind::atqc, settings);

            const Outcomes found = shine(backend(), scene, place, direction, s_fraction > 0 ? s : cross(s, direction));
            found.expect({Flag::surface_absorb, Flag::collect, Flag::cull}, art[3]);
            found.expect({Flag::boundary_reflect}, art[7]);
            found.expect({Flag::transmit}, art[11]);
            found.expect({Flag::collect}, atqc[0] * atqc[2] * atqc[3]);
            found.expect({Flag::cull}, atqc[0] * atqc[2] * (1 - atqc[3]));
        }
    }
}

TEST_P(Cathode, CollectsQeTimesCeAtNormalIncidenceInATurnedTubeWithBorders) {
    const auto scene = scene_of(boxed_tube("@cathode", "border", R"(<rotation name="r" y="-90" unit="deg"/>)"), kTube);
    ASSERT_EQ(scene->sensors().list().size(), 1U);
    const Outcomes found = shine(backend(), scene, {90, 0, 0}, {-1, 0, 0});
    found.expect({Flag::collect}, 0.33 * 0.911);
    for (const Photon& photon : found.photons) {
        if (photon.flag() != Flag::collect) continue;
        ASSERT_EQ(photon.identity(), 6U);
    }
}

TEST_P(Cathode, SurvivorsObeySnellAndTheMirrorLaw) {
    const Outcomes found = shine(backend(), scene_of(boxed_tube("@cathode"), kTube), {0, 0, 90}, {0.6, 0, -0.8});
    EXPECT_GT(found.fraction({Flag::transmit}) * found.fraction({Flag::boundary_reflect}), 0);
    for (const Photon& photon : found.photons) {
        if (photon.flag() != Flag::transmit && photon.flag() != Flag::boundary_reflect) continue;
        const bool through = photon.flag() == Flag::transmit;
        ASSERT_NEAR(photon.direction.x, through ? 0.9 : 0.6, 1e-5);
        ASSERT_EQ(photon.direction.z < 0, through);
        ASSERT_NEAR(length(photon.polarisation), 1, 1e-5);
        ASSERT_NEAR(dot(photon.polarisation, photon.direction), 0, 1e-5);
    }
}

TEST_P(Cathode, TheBackHalfIsAnOrdinarySurfaceOrAMirror) {
    const std::string gdml = boxed_tube("plain"), chosen = "[pmt]\nsurfaces = 'pl*'\n";
    const Outcomes ordinary = shine(backend(), scene_of(gdml, chosen), {0, 0, -90}, {0, 0, 1});
    ordinary.expect({Flag::specular_reflect}, 0.25);
    ordinary.expect({Flag::detect}, 0.75 * 0.75);
    const Outcomes mirror =
        shine(backend(), scene_of(gdml, chosen + "back_reflectivity = 0.6"), {0, 0, -90}, {0, 0, 1});
    mirror.expect({Flag::specular_reflect}, 0.6);
    mirror.expect({Flag::surface_absorb}, 0.4);
}

TEST_P(Cathode, TurnedOffItLeavesGeant4sRuleAndTheCommonKernel) {
    const auto scene = scene_of(boxed_tube("plain"), "[pmt]\nsurfaces = 'plain'\nenabled = false");
    EXPECT_EQ(scene->physics(), Physics::basic);
    shine(backend(), scene, {0, 0, 90}, {0, 0, -1}).expect({Flag::detect}, 0.75 * 0.75);
}

TEST_P(Cathode, AHashSurfaceDetectsEverythingOnItsFrontHalf) {
    const auto scene = scene_of(boxed_tube("#ideal"), "");
    EXPECT_EQ(shine(backend(), scene, {0, 0, 90}, {0.6, 0, -0.8}).fraction({Flag::detect}), 1);
    EXPECT_EQ(shine(backend(), scene, {0, 0, -90}, {0.6, 0, 0.8}).fraction({Flag::detect}), 0);
}

TEST_P(Cathode, ASmallTubeCollectsWhatItsSurfaceDetectsWithItsQe) {
    const std::string small = "[[pmt.category]]\nsmall = true\nqe = 0.2\nqe_scale = 1.5\nids = ";
    const Outcomes found = shine(backend(), scene_of(boxed_tube("plain"), small + "5"), {0, 0, 90}, {0, 0, -1});
    found.expect({Flag::collect}, 0.75 * 0.75 * 0.3);
    found.expect({Flag::cull}, 0.75 * 0.75 * 0.7);
    shine(backend(), scene_of(boxed_tube("plain"), small + "6"), {0, 0, 90}, {0, 0, -1})
        .expect({Flag::detect}, 0.75 * 0.75);
}

TEST_P(Cathode, AQeMeasuredInAirIsReturnedByABeamInAirHoweverTheGlassAbsorbs) {
    const auto converted = [&](const char* where) {
        const std::string toml = fmt::format(
            "[material.Glass]\nABSLENGTH = 40\n[pmt]\nback_reflectivity = 0\n{}qe_measured = '{}'", kTube, where);
        return shine(backend(), scene_of(boxed_tube("@cathode"), toml), {0, 0, 90}, {0, 0, -1}, {}, 100, 50);
    };
    converted("air").expect({Flag::collect, Flag::cull}, 0.33);
    converted("cathode").expect({Flag::collect, Flag::cull}, 0.33 * 0.96 * std::exp(-0.25));
}

TEST_P(Cathode, ABeamThatCrossesOnlyTheGlassMakesNoHits) {
    const Outcomes found =
        shine(backend(), scene_of(boxed_tube("@cathode"), kTube), {0, 0, 95}, {1, 0, 0}, {}, 100, 150);
    EXPECT_EQ(found.fraction({Flag::miss}), 1);
}

TEST_P(Cathode, ABareDiscIsATubeBehindGlassFromItsFrontAndBlackElsewhere) {
    // With glass of the water's index, the disc shows the films alone.
    const auto scene =
        scene_of(bare_disc(), "[pmt]\nvolumes = 'Disc'\n[[pmt.category]]\ntube = 'r12860'\nglass = 1.25");
    Scanner scanner(backend(), scene->cathodes().settings());
    ScanSettings settings;
    settings.ids = {0};
    settings.mus = {-0.8f};
    settings.s_fraction = 1;
    settings.cos_polar = 1;
    const std::vector<float> art = scanner.run(ScanKind::art, settings), atqc = scanner.run(ScanKind::atqc, settings);
    const Outcomes found = shine(backend(), scene, {70, 0, 5}, {0.6, 0, -0.8}, DVec3{0, 1, 0});
    found.expect({Flag::collect}, atqc[0] * atqc[2] * atqc[3]);
    found.expect({Flag::boundary_reflect}, art[7]);
    EXPECT_EQ(found.fraction({Flag::transmit}), 0);
    // A few photons meet their end in the water before the disc.
    for (const Outcomes& elsewhere :
         {shine(backend(), scene, {0, 0, -5}, {0, 0, 1}), shine(backend(), scene, {100, 0, 2}, {-1, 0, 0})}) {
        EXPECT_EQ(elsewhere.fraction({Flag::surface_absorb, Flag::bulk_absorb, Flag::scatter}), 1);
        EXPECT_GT(elsewhere.fraction({Flag::surface_absorb}), 0.999);
    }
}

TEST_P(Cathode, TheNotionalGlassReflectsAsAThickPlate) {
    const auto scene = scene_of(bare_disc(),
                                "[pmt]\nvolumes = 'Disc'\nfront = '-z'\n[[pmt.category]]\ntube = 'r12860'\n"
                                "glass = 2.5\nthickness = { arc = 0, phc = 0 }");
    const double outer = square(1.25 / 3.75), inner = square(1.5 / 3.5);
    shine(backend(), scene, {0, 0, -5}, {0, 0, 1})
        .expect({Flag::boundary_reflect}, outer + square(1 - outer) * inner / (1 - outer * inner));
}

TEST(CathodeSetup, ASensorWithNoTubeIsAnError) {
    EXPECT_THROW(scene_of(boxed_tube("@cathode"), std::string(kTube) + "ids = '0-4'"), InputError);
    EXPECT_THROW(scene_of(boxed_tube("plain"), "[pmt]\nsurfaces = 'plane'"), InputError);
    EXPECT_TRUE(scene_of(boxed_tube("@cathode"), "")->cathodes().acts());
}

}  // namespace
}  // namespace lucerna::test
