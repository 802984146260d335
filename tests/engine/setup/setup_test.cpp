#include <fmt/format.h>

#include "setup/settings.hpp"

#include "io/assets.hpp"
#include "source/plan.hpp"
#include "tests/support/loaded_setup.hpp"

namespace lucerna::test {
namespace {

constexpr std::string_view kEverything = R"(
format = 1
geometry = "../detectors/a \"b\".gdml"
gdml_setup = "Second"

[[source]]
name = "la\\ser\n"
kind = "Beam"
aim = "sensor:7"
distance = 12.5
radius = 0.1
polarisation = [0, 1, 0]
spectrum = { wavelength = [400, 410.5, 450], value = [0, 1, 0.25] }
pulse = "gaussian"
pulse_width = 1e-3
count = 1e8

[[source]]
name = "muon"
kind = "track"
position = [1, -2.5, 3e4]
dedx_mev_mm = 0.2
cerenkov = false

[[source]]
kind = "torch"
shape = "sphere"
zenith = [0.1, 0.7]
unused_weight = 3

[sensors]
rule = "PMT*"
[[sensors.group]]
volumes = "A*,B"
efficiency = { wavelength = [300, 433.3, 600], value = [0.1, 0.3, 0] }

[physics]
wls_delay = "exponential"

[[material.Water]]
RAYLEIGH = 2e4
ABSLENGTH = { energy_ev = [2, 3], value = [1e4, 2e4] }
[surface."Wall.*"]
finish = "ground"
REFLECTIVITY.scale = 0.9
[[material.Water]]
RAYLEIGH.scale = { wavelength = [300, 600], value = [1, 2] }

[run]
seed = 9007199254740993
save = ["hit", "seq", "tallies"]
hit_mask = "SD,SC"
backend = "cpu"
)";

Settings everything() { return parse_setup(kEverything, "/lab/setups/all.toml"); }

TEST(Setups, HoldWhatTheFileSays) {
    const auto setup = everything();
    EXPECT_EQ(setup.geometry, "/lab/detectors/a \"b\".gdml");
    ASSERT_EQ(setup.source.sources.size(), 3U);
    EXPECT_EQ(setup.source.sources[0].kind, LightSource::Kind::beam);
    EXPECT_EQ(setup.source.sources[0].count, 100'000'000U);
    EXPECT_EQ(setup.source.sources[1].position, (DVec3{1, -2.5, 3e4}));
    EXPECT_EQ(setup.source.sources[2].torch.shape, TorchShape::sphere);
    EXPECT_EQ(setup.run.seed, 9007199254740993U);
    EXPECT_TRUE(setup.run.details && setup.scene.optics.exponential_wls_delay);
    const SensorGroup& group = setup.scene.sensors.groups.at(0);
    EXPECT_NEAR(group.energies.at(0), 2.0664, 1e-4);
    EXPECT_EQ(group.efficiencies, (std::vector{0.0, 0.3, 0.1}));

    std::string order;
    for (const Override& change : setup.scene.overrides)
        order += change.property + (change.action == Override::Action::scale ? "* " : " ");
    EXPECT_EQ(order, "RAYLEIGH ABSLENGTH finish REFLECTIVITY* RAYLEIGH* ");
}

TEST(Setups, ComeBackEqualFromAnyFolder) {
    const auto setup = everything();
    for (const std::filesystem::path folder : {"/lab/results/run1", "/elsewhere", ""}) {
        const std::string text = to_toml(setup, folder);
        EXPECT_TRUE(parse_setup(text, folder / "setup.toml") == setup) << text;
    }
    const std::string text = to_toml(setup, "/lab/results/run1");
    EXPECT_NE(text.find(R"(geometry = "../../detectors/)"), std::string::npos);
    EXPECT_NE(text.find("wavelength = [300, 433.3, 600]"), std::string::npos);

    auto long_curve = setup;
    SensorGroup& group = long_curve.scene.sensors.groups[0];
    for (int i = 0; i < 200; ++i) {
        group.energies.push_back(5 + i / 7.0);
        group.efficiencies.push_back(i / 300.0);
    }
    EXPECT_TRUE(parse_setup(to_toml(long_curve, ""), "setup.toml") == long_curve);
}

TEST(Setups, OfEveryExampleComeBackEqual) {
    for (const char* name : {"tank", "muon", "crystal", "fibre", "rich", "rainbow"}) {
        const auto setup = open_setup(std::string(kExamplePrefix) + name);
        EXPECT_TRUE(parse_setup(to_toml(setup, "/lab"), "/lab/copy.toml") == setup) << name;
    }
}

TEST(Setups, MistakesAreNamedWithTheirLine) {
    constexpr std::pair<std::string_view, std::string_view> kCases[] = {
        {"format = 2\nnovelty = 1", "a.toml:2: format is 2"},
        {"[run]\nsed = 1", "a.toml:3: run.sed is not a key; did you mean 'seed'?"},
        {"[rnu]\nseed = 1", "did you mean 'run'?"},
        {"[run]\nseed = '1'", "a.toml:3: run.seed must be a number"},
        {"[run]\nseed = 1.5", "whole number"},
        {"[run]\nseed = -1", "the least is 0"},
        {"[run]\nmerge_window = nan", "must be a number"},
        {"[run]\nmerge_window = 1,5", "decimal point"},
        {"[run]\nsave = ['hits']", "did you mean 'hit'?"},
        {"[[source]]\nkind = 'point'\nradius = 3", "a.toml:4: source.radius does not apply"},
        {"[[source]]\nkind = 'volume'\nvolum = 'a'", "did you mean 'volume'?"},
        {"[[source]]\nkind = 'volume'", "a.toml:2: source.volume is missing"},
        {"[[source]]\nkind = 'beam'\ndirection = [0, 0, 0]", "a.toml:4: source.direction is zero"},
        {"[[source]]\nkind = 'beam'\npolarisation = [0, 0, 2]", "along the beam"},
        {"[[source]]\nposition = [1, 2]", "list of 3 numbers"},
        {"[[source]]\npulse = 'flat'", "pulse_width must be given"},
        {"[[source]]\nspectrum = { wavelength = [2, 3], value = [1, 1] }", "the least is 30"},
        {"[[source]]\nkind = 'track'\nparticle = 'quark'", "choose from e-"},
        {"[input]\nsteps = 'a.csv'\n[[source]]", "source has no effect"},
        {"[[sensors.group]]\nvolumes = 'a'\nefficiency = 25", "the most is 1"},
        {"[material.A]\nRINDEX = { wavelength = [300, 400], value = [1] }", "2 wavelengths and 1 values"},
        {"[material]\nRINDEX = 1", "material.NAME.PROPERTY"},
    };
    for (const auto& [text, message] : kCases) {
        const std::string whole = fmt::format("geometry = 'a.gdml'\n{}", text);
        EXPECT_TRUE(is_refused([&] { parse_setup(whole, "a.toml"); }, message));
    }
    EXPECT_TRUE(is_refused([] { parse_setup("", "a.toml"); }, "geometry is missing"));
}

TEST(Setups, TakeOneKeyAtATime) {
    auto setup = everything();
    for (const char* assignment :
         {"source.muon.position.z=.5", "source.1.wavelength=405", "source.4.position=1,2,3", "run.save=photon,seq",
          "sensors.rule=12,a", "surface.'Wall.*'.REFLECTIVITY.scale=0.5", "material.Glass.RINDEX=1.5",
          "sensors.group.efficiency=0.5"}) {
        set_key(setup, assignment);
    }
    const std::vector<LightSource>& sources = setup.source.sources;
    EXPECT_EQ(sources[1].position, (DVec3{1, -2.5, 0.5}));
    EXPECT_TRUE(sources[0].wavelength == 405 && sources[0].spectrum_wavelengths.empty());
    EXPECT_TRUE(sources.at(3) == (LightSource{.kind = LightSource::Kind::point, .position = {1, 2, 3}}));
    EXPECT_TRUE(setup.run.save == (ArraySet{Array::photon, Array::seq}) && !setup.run.details);
    EXPECT_EQ(setup.scene.sensors.rule, "12,a");
    EXPECT_TRUE(setup.scene.sensors.groups[0].energies.empty());
    ASSERT_EQ(setup.scene.overrides.size(), 6U);
    EXPECT_EQ(setup.scene.overrides[3].values, std::vector{0.5});

    const auto before = setup;
    EXPECT_TRUE(is_refused([&] { set_key(setup, "source.count=5"); }, "occurs 4 times"));
    EXPECT_TRUE(is_refused([&] { set_key(setup, "source.9.count=5"); }, "has no number 9"));
    EXPECT_TRUE(is_refused([&] { set_key(setup, "source.1.radius=-1"); }, "source.1.radius=-1: source.radius is -1"));
    EXPECT_TRUE(setup == before);
}

TEST(Setups, EveryNumericKeyTakesItsOwnValue) {
    for (const auto& setup : {everything(), open_setup(kMainExample)}) {
        const std::vector<NumericKey> keys = numeric_keys(setup);
        EXPECT_GT(keys.size(), 10U);
        for (const NumericKey& key : keys) {
            auto changed = setup;
            set_key(changed, fmt::format("{}={}", key.key, key.value));
            EXPECT_TRUE(changed == setup || key.key == "run.seed") << key.key;  // that seed needs 54 bits
        }
    }
    EXPECT_EQ(std::ranges::count(numeric_keys(everything()), "source.2.position.y", &NumericKey::key), 1);
}

/// A tank of water in a steel wall, in far more air. Its tiles face the water; a glass block inside a steel can does
/// not.
std::string tank() {
    return gdml_with(
        box("world", 9e4, 9e4, 9e4) + box("wall", 1100, 1100, 1100) + box("tank", 1000, 1000, 1000) +
            box("can", 320, 320, 320) + box("block", 300, 300, 300) + box("tile", 10, 100, 100),
        volume("Block", "Glass", "block") + volume("Can", "G4_Fe", "can", placed("Block")) +
            volume("Tile", "Glass", "tile") +
            volume("Tank", "Water", "tank",
                   placed("Can") + placed("Tile", {495, 0, 0}, 1) + placed("Tile", {0, 495, 0}, 2, {0, 0, 90})) +
            volume("Wall", "G4_Fe", "wall", placed("Tank")) +
            volume("World", "Air", "world", placed("Wall", {2e4, 0, 0})));
}

LightSource placed_source(const std::string& toml) {
    const LoadedSetup loaded(tank(), toml);
    return place_sources(loaded.setup.source, *loaded.scene).at(0);
}

TEST(Placing, TheAutomaticSourceIsInTheWaterWithOrWithoutSensors) {
    for (const char* toml : {"sensors.rule = 'Tile'", ""}) {
        const double from_centre = max_abs(placed_source(toml).position - DVec3{2e4, 0, 0});
        EXPECT_TRUE(from_centre > 200 && from_centre < 470) << from_centre;
    }
}

TEST(Placing, HeedsAStop) {
    Progress stopped;
    stopped.stop();
    for (const char* toml : {"", "source = {kind = 'volume', volume = 'World'}"}) {
        const LoadedSetup loaded(tank(), toml);
        EXPECT_THROW(plan_events(loaded.setup, *loaded.scene, stopped), Interrupted);
    }
}

TEST(Placing, AnAimedSourceFacesItsTargetFromTheOpenSide) {
    const auto expect_near = [](DVec3 a, DVec3 b) { EXPECT_LT(length(a - b), 1e-9); };
    const std::string start = "sensors.rule = 'Tile'\n[[source]]\nkind = 'beam'\n";
    const LightSource before = placed_source(start + "aim = 'sensor:2'\ndistance = 50");
    expect_near(before.position, {2e4, 440, 0});
    expect_near(before.direction, {0, 1, 0});
    expect_near(placed_source(start + "aim = 'Tile:1'\nposition = [20195, 0, -400]").direction, {0.6, 0, 0.8});

    EXPECT_TRUE(is_refused([&] { placed_source(start + "aim = 'Tile'"); }, "fits several volumes"));
    EXPECT_TRUE(is_refused([&] { placed_source(start + "aim = 'Blokc'"); }, "did you mean 'Block'?"));
    EXPECT_TRUE(is_refused([&] { placed_source(start + "aim = 'sensor:3'"); }, "they run from 1 to 2"));
    EXPECT_TRUE(is_refused([&] { placed_source(start + "position = [0, 0, 1e5]"); }, "outside the world"));
}

}  // namespace
}  // namespace lucerna::test
