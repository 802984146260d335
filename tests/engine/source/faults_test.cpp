// Whole runs on the cases that other optical engines have been reported to get wrong.
#include <fmt/format.h>

#include "tests/support/loaded_setup.hpp"

namespace lucerna::test {
namespace {

LUCERNA_BACKEND_SUITE(KnownFaults);

using Photons = std::vector<Photon>;

constexpr const char* kSurfaces = R"(
    <opticalsurface name="cathode" model="unified" finish="polished" type="dielectric_metal">
      <property name="REFLECTIVITY" ref="zero"/><property name="EFFICIENCY" ref="one"/></opticalsurface>
    <opticalsurface name="mirror" model="unified" finish="polished" type="dielectric_metal">
      <property name="REFLECTIVITY" ref="more"/></opticalsurface>)";

std::string skin(std::string_view name, std::string_view surface) {
    return fmt::format(R"(<skinsurface name="s{0}" surfaceproperty="{1}"><volumeref ref="{0}"/></skinsurface>)", name,
                       surface);
}

std::string beam(DVec3 from, DVec3 along, int count = 20000) {
    return fmt::format("[[source]]\nkind = 'beam'\nposition = [{}, {}, {}]\ndirection = [{}, {}, {}]\ncount = {}\n",
                       from.x, from.y, from.z, along.x, along.y, along.z, count);
}

bool detected(const Photon& photon) { return photon.flag() == Flag::detect; }
bool has(const Photon& photon, Flag flag) { return (photon.flag_mask & bit(flag)) != 0; }

TEST_P(KnownFaults, TouchingBarsHaveNoFilmOfAirBetweenThem) {
    // At 60 degrees a film of air would reflect everything. The second bar covers only part of the first.
    for (const double degrees : {0.0, 37.0}) {
        const DVec3 centre{degrees > 0 ? 2e4 : 0, 0, 0};
        const Affine turn = Affine::rotation(1, -degrees * kPi / 180);
        const auto at = [&](DVec3 local) { return centre + turn.vector(local); };
        const std::string gdml =
            gdml_with(box("world", 5e4, 5e4, 5e4) + box("bar", 200, 50, 20) + box("plate", 200, 50, 2) + kSurfaces,
                      volume("Bar", "Glass", "bar") + volume("Plate", "Glass", "plate") +
                          volume("World", "Air", "world",
                                 placed("Bar", at({0, 0, -10}), 1, {0, degrees, 0}) +
                                     placed("Bar", at({70, 9, 10}), 2, {0, degrees, 0}) +
                                     placed("Plate", at({70, 9, 21}), 0, {0, degrees, 0})) +
                          skin("Plate", "cathode"));
        const Photons photons =
            LoadedSetup(gdml, beam(at({0, 0, -10}), turn.vector({std::sqrt(3.0), 0, 1})) + "radius = 5")
                .ended(backend());
        EXPECT_TRUE(
            has_fraction(photons, 1, [](const Photon& p) { return detected(p) && !has(p, Flag::boundary_reflect); }));
    }
}

TEST_P(KnownFaults, NoPhotonLeaksFromAScatteringBall) {
    const std::string gdml =
        gdml_with(box("world", 100, 100, 100) + R"(<orb name="ball" r="15"/><orb name="case" r="15.5"/>)" + kSurfaces,
                  volume("Ball", "Water", "ball") + volume("Case", "Glass", "case", placed("Ball")) +
                      volume("World", "Air", "world", placed("Case")) + skin("Case", "cathode"));
    const int count = backend().is_cuda() ? 100'000'000 : 50'000;
    const LoadedSetup loaded(gdml, fmt::format("[[source]]\nkind = 'volume'\nvolume = 'Ball'\ncount = "
                                               "{}\n[material.Water]\nRAYLEIGH = 2\nABSLENGTH = 1e30",
                                               count));
    EventRunner runner(backend(), loaded.scene);
    const Tallies tallies =
        run_event(runner, loaded.series.make(0), {.max_bounce = 100'000, .save = {}}).result.tallies;
    EXPECT_EQ(tallies.fate(Fate::detected), std::uint64_t(count));
}

/// Along z, from 0: 20 mm of water, a gap, 30 mm of glass; then `End` at z = 100, and `Back` at z = -50.
std::string slabs(double gap, const std::string& surfaces) {
    return gdml_with(box("world", 1000, 1000, 1000) + box("wet", 400, 400, 20) + box("hard", 400, 400, 30) +
                         box("plate", 400, 400, 2) + kSurfaces,
                     volume("Wet", "Water", "wet") + volume("Hard", "Glass", "hard") + volume("End", "Glass", "plate") +
                         volume("Back", "Glass", "plate") +
                         volume("World", "Air", "world",
                                placed("Wet", {0, 0, 10}) + placed("Hard", {0, 0, 35 + gap}) +
                                    placed("End", {0, 0, 101}) + placed("Back", {0, 0, -51})) +
                         surfaces);
}

constexpr const char* kClearWater = "[material.Water]\nRAYLEIGH = 1e30\nABSLENGTH = 1e30\n";

TEST_P(KnownFaults, TimeIsTheSumOfEachMediumsOwnGroupDelay) {
    // With n = a + b ln E, the group index is n + b.
    const auto index = [](double a, double b) {
        return fmt::format("RINDEX = {{ energy_ev = [2.9, 3, 3.1], value = [{}, {}, {}] }}\n",
                           a + b * std::log(2.9 / 2.95), a + b * std::log(3 / 2.95), a + b * std::log(3.1 / 2.95));
    };
    const std::string toml = beam({0, 0, -10}, {0, 0, 1}) + fmt::format("wavelength = {}\n", kHc / 2.95) + kClearWater +
                             index(1.33, 0.2) + "[material.Glass]\n" + index(1.6, 0.5);
    const Photons hits =
        those(LoadedSetup(slabs(0, skin("End", "mirror") + skin("Back", "cathode")), toml).ended(backend()),
              [](const Photon& p) { return detected(p) && !has(p, Flag::boundary_reflect); });
    EXPECT_GT(hits.size(), 5000U);
    const double time = (60 + 100 + 2 * 20 * 1.53 + 2 * 30 * 2.1) / kLightSpeed;
    EXPECT_TRUE(has_fraction(hits, 1, [&](const Photon& p) { return std::fabs(p.time / time - 1) < 1e-4; }));
}

TEST_P(KnownFaults, AStackWithAThinGapFollowsFresnel) {
    // Aerogel, 10 um of air, acrylic, then a mirror. Between lossless faces, R / T adds up.
    const auto odds = [](double n) { return square(n - 1) / (4 * n); };
    const double through = 1 / (1 + 2 * odds(1.03) + 2 * odds(1.5)), back = 1 - through;
    const LoadedSetup loaded(slabs(0.01, skin("End", "mirror") + skin("Back", "cathode")),
                             beam({0, 0, -10}, {0, 0, 1}, 200'000) + kClearWater + "RINDEX = 1.03");
    EXPECT_TRUE(has_fraction(loaded.ended(backend()), back + square(through) * 0.75 / (1 - 0.75 * back), detected));
}

TEST_P(KnownFaults, ASkinActsFromBothSidesAndABorderFromOne) {
    const auto border = [](const char* from, const char* to) {
        return fmt::format(
            R"(<bordersurface name="b" surfaceproperty="mirror"><physvolref ref="p{}"/><physvolref ref="p{}"/></bordersurface>)",
            from, to);
    };
    const auto mirrored = [&](const std::string& surfaces, double from_z, double along) {
        const LoadedSetup loaded(slabs(0, surfaces),
                                 "run.max_bounce = 1\n" + beam({0, 0, from_z}, {0, 0, along}) + kClearWater);
        const Photons photons = loaded.ended(backend());
        const auto reflected = [](const Photon& p) { return has(p, Flag::specular_reflect); };
        const bool acts = has_fraction(photons, 0.75, reflected);
        EXPECT_TRUE(acts || has_fraction(photons, 0, reflected));
        return acts;
    };
    EXPECT_TRUE(mirrored(skin("Hard", "mirror"), 10, 1) && mirrored(skin("Hard", "mirror"), 30, -1));
    EXPECT_TRUE(mirrored(border("Wet", "Hard"), 10, 1) && !mirrored(border("Wet", "Hard"), 30, -1));
    EXPECT_TRUE(!mirrored(border("Hard", "Wet"), 10, 1) && mirrored(border("Hard", "Wet"), 30, -1));
}

TEST_P(KnownFaults, ABeamThatCrossesOnlyTheGlassMakesNoHit) {
    const std::string gdml =
        gdml_with(box("world", 500, 500, 500) + box("glass", 100, 100, 100) + box("vacuum", 90, 90, 90) + kSurfaces,
                  volume("Vacuum", "Air", "vacuum") + volume("Tube", "Glass", "glass", placed("Vacuum")) +
                      volume("World", "Air", "world", placed("Tube")) + skin("Vacuum", "cathode"));
    EXPECT_TRUE(has_fraction(LoadedSetup(gdml, beam({47, 0, -100}, {0, 0, 1})).ended(backend()), 0, detected));
    EXPECT_TRUE(has_fraction(LoadedSetup(gdml, beam({43, 0, -100}, {0, 0, 1})).ended(backend()), 0.96, detected));
}

TEST_P(KnownFaults, ASensorWithNoIndexDetectsByItsGroupsCurve) {
    const std::string gdml =
        gdml_with(box("world", 500, 500, 500) + box("chip", 10, 10, 1),
                  volume("Chip", "G4_Si", "chip") + volume("World", "Air", "world", placed("Chip")));
    const std::string toml =
        beam({0, 0, -100}, {0, 0, 1}) + fmt::format("wavelength = {}\n", kHc / 2.5) +
        "[[sensors.group]]\nvolumes = 'Chip'\nefficiency = { energy_ev = [2, 4], value = [0.2, 0.6] }";
    EXPECT_TRUE(has_fraction(LoadedSetup(gdml, toml).ended(backend()), 0.3,
                             [](const Photon& p) { return fate_of(p.flag()) == Fate::detected; }));
}

}  // namespace
}  // namespace lucerna::test
