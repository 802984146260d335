// Light maps against closed forms, and the statistics of the studies against tables.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "gdml/read.hpp"
#include "run/load.hpp"
#include "study/comparison.hpp"
#include "study/map/map_file.hpp"
#include "study/map/mapper.hpp"
#include "study/map/voxel_survey.hpp"
#include "tests/support/backends.hpp"

namespace lucerna {
namespace {

LUCERNA_BACKEND_SUITE(LightMaps);

constexpr double kIndex = 1.25, kAbsorption = 300, kRadius = 70;
constexpr const char* kBall = R"(<physvol name="ball"><volumeref ref="Ball"/></physvol>)";

/// A 400 mm cube of liquid in black rock, with these daughters. Ball is a black detector, and Twin one of the liquid.
std::shared_ptr<const Scene> cube_with(const std::string& daughters, SceneSettings settings = {}) {
    const std::string text = fmt::format(R"(<gdml><define>
<matrix name="n" coldim="2" values="1*eV {0} 9*eV {0}"/><matrix name="L" coldim="2" values="1*eV {1} 9*eV {1}"/>
<matrix name="one" coldim="2" values="1*eV 1 9*eV 1"/><matrix name="nil" coldim="2" values="1*eV 0 9*eV 0"/>
</define><materials>
<material name="Liquid" Z="1"><property name="RINDEX" ref="n"/><property name="ABSLENGTH" ref="L"/><D value="1"/><atom value="1"/></material>
<material name="Glass" Z="1"><property name="RINDEX" ref="n"/><D value="1"/><atom value="1"/></material>
<material name="Rock" Z="1"><D value="1"/><atom value="1"/></material>
</materials><solids>
<box name="world" x="900" y="900" z="900"/><box name="cube" x="400" y="400" z="400"/><orb name="ball" r="{2}"/>
<orb name="bead" r="12"/><tube name="pipe" rmin="19" rmax="20" z="100" deltaphi="360" aunit="deg"/>
<opticalsurface name="Cathode" model="unified" finish="polished" type="dielectric_metal">
<property name="REFLECTIVITY" ref="nil"/><property name="EFFICIENCY" ref="one"/></opticalsurface>
</solids><structure>
<volume name="Ball"><materialref ref="Glass"/><solidref ref="ball"/></volume>
<volume name="Twin"><materialref ref="Liquid"/><solidref ref="ball"/></volume>
<volume name="Bead"><materialref ref="Liquid"/><solidref ref="bead"/></volume>
<volume name="Pipe"><materialref ref="Glass"/><solidref ref="pipe"/></volume>
<volume name="Cube"><materialref ref="Liquid"/><solidref ref="cube"/>{3}</volume>
<volume name="World"><materialref ref="Rock"/><solidref ref="world"/><physvol><volumeref ref="Cube"/></physvol></volume>
<skinsurface name="a" surfaceproperty="Cathode"><volumeref ref="Ball"/></skinsurface>
<skinsurface name="b" surfaceproperty="Cathode"><volumeref ref="Twin"/></skinsurface>
</structure><setup name="Default" version="1"><world ref="World"/></setup></gdml>)",
                                         kIndex, kAbsorption, kRadius, daughters);
    return make_scene(std::make_shared<const Model>(parse_gdml(text, "cube.gdml")), std::move(settings));
}

std::string placed(const char* volume, DVec3 at, double turn_deg = 0) {
    return fmt::format(R"(<physvol><volumeref ref="{}"/><position name="p" x="{}" y="{}" z="{}"/>
<rotation name="r" x="{}" unit="deg"/></physvol>)",
                       volume, at.x, at.y, at.z, turn_deg);
}

LightMap map_of(Backend& backend, const std::shared_ptr<const Scene>& scene, const MapSettings& settings,
                const RunSettings& run = {}) {
    Progress progress;
    Simulation simulation(Settings{.geometry = "/cube.gdml", .run = run}, scene, backend.sibling());
    Mapper mapper(simulation, settings, progress);
    while (!mapper.finished()) mapper.advance();
    return mapper.collect();
}

Arrivals sums_of(const LightMap& map, std::size_t row, std::size_t channel = 0, LightKind kind = LightKind::all) {
    return map.pick(map.channel(channel), kind, row);
}

/// The probability of reaching a ball at the origin from outside it within a box, and the mean time that it takes.
std::pair<double, double> closed_form(const Bounds& box) {
    constexpr int kSteps = 24, kAngles = 24;
    double points = 0, probability = 0, path = 0;
    for (int i = 0; i < kSteps * kSteps * kSteps; ++i) {
        const auto along = [&](int axis, int step) {
            return box.low[axis] + box.size()[axis] * (step % kSteps + 0.5) / kSteps;
        };
        const double distance = length(DVec3{along(0, i), along(1, i / kSteps), along(2, i / kSteps / kSteps)});
        if (distance < kRadius) continue;
        ++points;
        const double cone = 1 - std::sqrt(1 - square(kRadius / distance));
        for (int k = 0; k < kAngles; ++k) {
            // Steps that close up towards the rim, where the path changes fastest.
            const double u = (k + 0.5) / kAngles, cosine = 1 - cone * (1 - u * u);
            const double flight =
                distance * cosine - std::sqrt(square(kRadius) - square(distance) * (1 - cosine * cosine));
            const double weight = cone * u / kAngles * std::exp(-flight / kAbsorption);
            probability += weight;
            path += weight * flight;
        }
    }
    return {probability / points, path / probability * kIndex / kLightSpeed};
}

void expect_closed_form(const LightMap& map) {
    double probability_squares = 0, time_squares = 0;
    for (std::size_t row = 0; row < map.voxels.size(); ++row) {
        const auto [probability, time] = closed_form(map.grid.bounds_of(map.voxels[row]));
        const Estimate found = probability_of(sums_of(map, row).count, map.emitted[row]),
                       when = mean_time_of(sums_of(map, row));
        EXPECT_EQ(map.emitted[row], map.count);
        EXPECT_NEAR(found.value, probability, 4.5 * found.error) << row;
        EXPECT_NEAR(when.value, time, 4.5 * when.error) << row;
        probability_squares += square((found.value - probability) / found.error);
        time_squares += square((when.value - time) / when.error);
    }
    // Neither too large nor too small, so the errors are right too.
    for (const double squares : {probability_squares, time_squares}) {
        EXPECT_GT(chi_square_tail(squares, map.voxels.size()), 1e-4);
        EXPECT_LT(chi_square_tail(squares, map.voxels.size()), 1 - 1e-4);
    }
}

TEST_P(LightMaps, MatchSolidAngleWithAbsorptionAndKeepMirrorSymmetry) {
    // The ball cuts the eight inner voxels, and the bead is a daughter of the same liquid.
    const LightMap map = map_of(backend(), cube_with(kBall + placed("Bead", {150, 150, 150})),
                                {.volume = "Cube", .shape = {4, 4, 4}, .count = 20'011});
    ASSERT_EQ(map.voxels.size(), 64);
    expect_closed_form(map);
    for (std::size_t row = 0; row < 64; ++row) {
        for (const std::size_t mirror : {3, 12, 48})
            EXPECT_LT(
                std::fabs(pull_of(sums_of(map, row).count, map.count, sums_of(map, row ^ mirror).count, map.count)),
                4.5);
    }
}

TEST_P(LightMaps, BearNoPhotonInASensorEvenOfTheSameMaterial) {
    for (const char* sensor : {"Ball", "Twin"}) {
        // The middle voxel lies within the sensor, and its neighbours mostly do.
        const LightMap map = map_of(backend(), cube_with(placed(sensor, {})),
                                    {"Cube", {3, 3, 3}, Bounds{{-81, -81, -81}, {81, 81, 81}}, 5000});
        EXPECT_EQ(map.voxels.size(), 26);
        EXPECT_EQ(std::ranges::count(map.voxels, 13), 0);
        expect_closed_form(map);
    }
}

TEST_P(LightMaps, CoverEveryPlacementAndKeepSensorsApart) {
    const auto scene = cube_with(placed("Ball", {-100, 0, 0}) + placed("Ball", {100, 0, 0}) +
                                 placed("Bead", {-100, 0, 150}) + placed("Bead", {100, 0, 150}));
    const LightMap map = map_of(backend(), scene, {.volume = "Bead", .shape = {4, 1, 1}, .count = 40'000});
    EXPECT_EQ(map.grid.box.low, (DVec3{-112, -12, 138}));
    EXPECT_EQ(map.grid.box.high, (DVec3{112, 12, 162}));
    ASSERT_EQ(map.voxels, (std::vector<std::uint32_t>{0, 3}));
    // A bead is small enough to count as a point.
    const double near = closed_form({{0, 0, 150}, {0, 0, 150}}).first,
                 far = closed_form({{200, 0, 150}, {200, 0, 150}}).first;
    for (std::size_t row = 0; row < 2; ++row) {
        EXPECT_EQ(sums_of(map, row, 1).count + sums_of(map, row, 2).count, sums_of(map, row).count);
        for (std::size_t sensor = 0; sensor < 2; ++sensor) {
            const Estimate probability = probability_of(sums_of(map, row, 1 + sensor).count, map.emitted[row]);
            EXPECT_NEAR(probability.value, sensor == row ? near : far, 4 * probability.error);
        }
    }
}

TEST(VoxelSurvey, FitsThinPlacementsCloselyAndLosesNoneOfThem) {
    // The boxes of the two pipes overlap, and the pipes fill a twentieth of them.
    const auto scene = cube_with(placed("Pipe", {0, 150, 0}, 10) + placed("Pipe", {0, 105, 0}, 10) + kBall);
    const MapVolume volume(*scene, "Pipe");
    const MapGrid grid{{2, 3, 2}, volume.box};
    const VoxelSurvey survey = survey_voxels(*scene, volume, grid, 1, {});
    const Filling filling{{volume.chosen.data(), volume.chosen.size()}, volume.material};

    constexpr int kTries = 20'000;
    double boxed = 0, filled = 0;
    Random random(1, 0, 0);
    for (std::size_t row = 0; row < survey.voxels.size(); ++row) {
        const Span<const BirthBox> boxes{&survey.boxes[survey.first_boxes[row]],
                                         survey.first_boxes[row + 1] - survey.first_boxes[row]};
        double size = 0;
        for (std::size_t i = 0; i < boxes.size; ++i)
            size += double(boxes[i].size.x) * boxes[i].size.y * boxes[i].size.z;
        boxed += size;
        Vec3 point{};
        for (int i = 0; i < kTries; ++i)
            filled += filling.try_point<false>(scene->host_view(), boxes, random, point) ? size / kTries : 0;
    }
    const double exact = 2 * kPi * (20 * 20 - 19 * 19) * 100;
    EXPECT_NEAR(filled, exact, 0.015 * exact);
    EXPECT_LT(boxed, 4 * exact);
}

Override liquid(const char* property, std::vector<double> energies, std::vector<double> values) {
    return {.name = "Liquid", .property = property, .energies = std::move(energies), .values = std::move(values)};
}

TEST_P(LightMaps, UseTheScintillationSpectrumAndTellShiftedLightFromDirect) {
    // Light above 5 eV is shifted to 3 eV where other light is absorbed, 40 ns later. A quarter of the spectrum lies
    // there.
    const SceneSettings optics{
        .overrides = {liquid("WLSABSLENGTH", {1, 4.9, 5, 9}, {1e12, 1e12, kAbsorption, kAbsorption}),
                      liquid("ABSLENGTH", {1, 4.9, 5, 9}, {kAbsorption, kAbsorption, 1e12, 1e12}),
                      liquid("WLSCOMPONENT", {2.9, 3.1}, {1, 1}), liquid("WLSTIMECONSTANT", {}, {40}),
                      liquid("SCINTILLATIONCOMPONENT1", {7, 8}, {1, 1}),
                      liquid("SCINTILLATIONCOMPONENT2", {3, 4}, {1, 1}), liquid("SCINTILLATIONYIELD1", {}, {1}),
                      liquid("SCINTILLATIONYIELD2", {}, {3})}};
    const auto scene = cube_with(kBall, optics);
    const Bounds region{{90, -10, -10}, {110, 10, 10}};
    const auto run = [&](double wavelength) {
        return map_of(backend(), scene, {"Cube", {1, 1, 1}, region, 100'000, 0, wavelength});
    };
    const LightMap own = run(0), ultraviolet = run(160), blue = run(420);

    const auto [probability, time] = closed_form(region);
    for (const LightMap* map : {&own, &ultraviolet, &blue}) {
        const Arrivals direct = sums_of(*map, 0, 1, LightKind::direct);
        EXPECT_NEAR(probability_of(direct.count, map->count).value, probability,
                    4 * probability_of(direct.count, map->count).error);
        EXPECT_NEAR(mean_time_of(direct).value, time, 4 * mean_time_of(direct).error);
    }
    const auto shifted = [](const LightMap& map) { return sums_of(map, 0, 0, LightKind::shifted); };
    EXPECT_EQ(shifted(blue).count, 0);
    EXPECT_GT(shifted(ultraviolet).count, 1000);
    EXPECT_LT(std::fabs(pull_of(shifted(own).count, own.count / 4, shifted(ultraviolet).count, ultraviolet.count)), 4);
    EXPECT_NEAR(mean_time_of(shifted(ultraviolet)).value, 41, 0.9);
}

TEST_P(LightMaps, ReachATargetErrorWithoutOverspending) {
    const LightMap map = map_of(backend(), cube_with(kBall), {"Cube", {3, 3, 3}, {}, 1'000'000, 0.05});
    for (std::size_t row = 0; row < map.voxels.size(); ++row) {
        const Estimate probability = probability_of(sums_of(map, row).count, map.emitted[row]);
        EXPECT_LE(probability.error / probability.value, 0.05);
        EXPECT_GT(probability.error / probability.value, 0.05 / 1.6);
        EXPECT_NEAR(probability.value, closed_form(map.grid.bounds_of(map.voxels[row])).first, 4.5 * probability.error);
    }
    EXPECT_GT(map.emitted[0], 10 * map.emitted[13]);
}

TEST_P(LightMaps, DoNotDependOnLaunchesOrOnResuming) {
    const auto scene = cube_with(kBall);
    const MapSettings settings{"Cube", {3, 2, 2}, {}, 5003, 0.1};
    LightMap whole = map_of(backend(), scene, settings);

    Progress progress;
    const lucerna::Settings setup{.geometry = "/cube.gdml", .run = {.max_slot = 4001}};
    std::optional<LightMap> stage;
    for (int stages = 0; !stage || !stage->finished(); ++stages) {
        Simulation simulation(setup, scene, backend().sibling());
        Mapper mapper(simulation, settings, progress);
        ASSERT_TRUE(!stage || mapper.continues(*stage));
        if (stage) mapper.resume(*stage);
        mapper.advance();
        stage = mapper.collect();
        ASSERT_TRUE(stages > 3 || !stage->finished());
    }
    for (std::size_t i = 0; i < 4; ++i) EXPECT_TRUE(std::ranges::equal(whole.sums()[i], stage->sums()[i])) << i;
}

TEST(MapFiles, OfANewerFormatAreRefusedByName) {
    const std::filesystem::path file = testing::TempDir() + fmt::format("lucerna-{}.h5", getpid());
    Hdf5Writer writer(file);
    writer.set_attribute("/", "content", "Lucerna light map");
    writer.set_attribute("/", "format", kMapFormat + 1);
    writer.commit();
    try {
        const MapFile opened(file);
        ADD_FAILURE();
    } catch (const InputError& error) {
        EXPECT_NE(std::string(error.what()).find(fmt::format("has format {}", kMapFormat + 1)), std::string::npos);
    }
    std::filesystem::remove(file);
}

TEST(Statistics, ChiSquareTailMatchesTables) {
    EXPECT_NEAR(chi_square_tail(3.841, 1), 0.05, 1e-4);
    EXPECT_NEAR(chi_square_tail(13.816, 2), 0.001, 1e-6);
    EXPECT_NEAR(chi_square_tail(15.086, 5), 0.01, 1e-5);
    EXPECT_NEAR(chi_square_tail(124.342, 100), 0.05, 1e-4);
    EXPECT_NEAR(chi_square_tail(20'000 - 2.0 / 3, 20'000), 0.5, 1e-4);
}

TEST(Statistics, TimingOfAnExponential) {
    constexpr int kCount = 100'000;
    Timing timing;
    Random random(1, 0, 0);
    for (int i = 0; i < kCount; ++i) timing.add(5 + 10 * random.exponential());
    const double error = 10 / std::sqrt(kCount);
    for (const auto& [found, value, its_error] : {std::tuple{timing.mean(), 15.0, error},
                                                  {timing.spread(), 10.0, error * std::numbers::sqrt2},
                                                  {timing.median(), 5 + 10 * std::numbers::ln2, error}}) {
        EXPECT_NEAR(found.value, value, 4 * its_error);
        EXPECT_NEAR(found.error, its_error, 0.2 * its_error);
    }
}

TEST(Statistics, SamplesOfOneLightDifferNoMoreOftenThanTheLevelSays) {
    Random random(2, 0, 0);
    const auto sample = [&](int hits) {
        EventDistributions distributions{.of_hits = {.wavelengths = std::vector<std::uint64_t>(kWavelengthBins)}};
        for (int i = 0; i < hits; ++i) {
            ++distributions.sensor_hits[std::uint32_t(40 * random.exponential())];
            ++distributions.of_hits.wavelengths[std::size_t(420 + 20 * random.gaussian())];
            ++distributions.histories[std::to_string(int(3 * random.exponential()))];
        }
        return distributions;
    };
    int alarms = 0;
    for (int trial = 0; trial < 400; ++trial) alarms += compare(sample(500), sample(4000), 0.1).agrees() ? 0 : 1;
    EXPECT_LT(alarms, 55);
    EXPECT_GT(alarms, 10);
}

}  // namespace
}  // namespace lucerna
