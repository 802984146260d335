// Derivatives and fits, against closed forms.
#include <fstream>
#include <ranges>

#include "io/output_file.hpp"
#include "lucerna/lucerna.hpp"
#include "tests/support/loaded_setup.hpp"

namespace lucerna::test {
namespace {

class Fits : public OnBackend {
protected:
    /// `toml` is a setup without its geometry.
    Simulation load(const std::string& solids, const std::string& structure, const std::string& toml) const {
        std::filesystem::create_directory(folder_.path());
        std::ofstream(folder_.path() / "test.gdml") << gdml_with(solids, structure);
        std::ofstream(folder_.path() / "test.toml")
            << fmt::format("geometry = 'test.gdml'\nrun.backend = '{}'\n{}", GetParam(), toml);
        return Simulation(lucerna::Setup::open(folder_.path() / "test.toml"));
    }

    /// Light from the middle of 450 mm of water, in a shell that detects all that reaches it.
    Simulation ball(const std::string& toml, const std::string& source = "kind = 'point'\ncount = 1e5") const {
        return load(box("world", 2000, 2000, 2000) +
                        R"(<sphere name="shell" rmin="450" rmax="500" deltaphi="7" deltatheta="4"/>)",
                    volume("Shell", "Water", "shell") + volume("World", "Water", "world", placed("Shell", {}, 5)),
                    fmt::format("sensors.rule = 'Shell'\n{}\n[[source]]\nposition = [0, 0, 0]\n{}\n", toml, source));
    }

    /// A beam in air that meets a slab of glass head on, with a sensor behind the source.
    Simulation slab(const std::string& toml) const {
        return load(box("world", 1000, 1000, 1000) + box("slab", 200, 200, 100),
                    volume("Slab", "Glass", "slab") + volume("Back", "Air", "slab") +
                        volume("World", "Air", "world", placed("Slab", {0, 0, 200}) + placed("Back", {0, 0, -200})),
                    toml + "\n[[source]]\nkind = 'beam'\nposition = [0, 0, 0]\ndirection = [0, 0, 1]\ncount = 2e5\n");
    }

private:
    Draft folder_{std::filesystem::temp_directory_path() / "lucerna-fit-test"};
};
INSTANTIATE_TEST_SUITE_P(On, Fits, testing::ValuesIn(backend_names()), [](const auto& named) { return named.param; });

Derivatives derivatives_by(const Simulation& simulation, const std::vector<Parameter>& parameters,
                           const TimeBins& times = {}) {
    Progress progress;
    return differentiate(simulation, parameters, times, progress);
}

/// For one photon: within four of its errors, which must be small enough to tell.
void expect_bin(const Derivatives& found, const Binned& of, double expected, std::size_t bin = 0,
                double largest_error = 0.05) {
    const auto photons = double(found.photons);
    EXPECT_NEAR(of.values.at(bin) / photons, expected, 4 * of.errors[bin] / photons);
    EXPECT_LT(of.errors[bin] / photons, largest_error * (expected != 0 ? std::fabs(expected) : 1));
}

constexpr const char* kNoScattering = "material.Water.RAYLEIGH = 1e12\n";

TEST_P(Fits, AnAbsorber) {
    const Derivatives found = derivatives_by(ball(kNoScattering), {{"material.Water.ABSLENGTH.scale"}});
    expect_bin(found, found.hits, std::exp(-0.5));
    expect_bin(found, found.by[0], 0.5 * std::exp(-0.5));
    EXPECT_TRUE(found.by[0].by_score);
}

TEST_P(Fits, AScattererMovesLightInTimeAndLosesNone) {
    // The first bin ends just after the light that was not scattered has come.
    const double direct = 450 * 1.25 / 299.792458;
    const Simulation simulation = ball("material.Water.ABSLENGTH = 1e12");
    const Derivatives found =
        derivatives_by(simulation, {{"material.Water.RAYLEIGH.scale"}}, {{0, direct * (1 + 2e-5), 1e6}});
    expect_bin(found, found.by[0], 1.5 * std::exp(-1.5));
    expect_bin(found, found.by[0], -1.5 * std::exp(-1.5), 1);
    const Derivatives total = derivatives_by(simulation, {{"material.Water.RAYLEIGH.scale"}});
    expect_bin(total, total.by[0], 0);
}

TEST_P(Fits, AnIntegratingSphere) {
    // The port has a hundredth of the area.
    const double port = std::acos(1 - 2 * 0.01);
    const Simulation simulation =
        load(box("world", 1000, 1000, 1000) +
                 fmt::format(R"(<sphere name="port" rmin="100" rmax="110" deltaphi="7" deltatheta="{0}"/>
            <sphere name="wall" rmin="100" rmax="110" deltaphi="7" starttheta="{0}" deltatheta="{1}"/>)",
                             port, kPi - port),
             volume("Port", "Air", "port") + volume("Wall", "Air", "wall") +
                 volume("World", "Air", "world", placed("Port") + placed("Wall")),
             "sensors.rule = 'Port'\n[surface.paint]\nskin = 'Wall'\nmodel = 'unified'\ntype = "
             "'dielectric_dielectric'\nfinish = 'groundfrontpainted'\nREFLECTIVITY = 0.99\n"
             "[[source]]\nkind = 'point'\nposition = [0, 0, 0]\ncount = 2e4\n");
    const Derivatives found = derivatives_by(simulation, {{"surface.paint.REFLECTIVITY.scale"}});
    const double x = 0.99 * 0.99;
    expect_bin(found, found.hits, 0.01 / (1 - x));
    expect_bin(found, found.by[0], 24.75);
}

TEST_P(Fits, AMetalSensor) {
    const Simulation simulation = slab(
        "sensors.rule = 'efficiency'\n[surface.cathode]\nskin = 'Slab'\ntype = 'dielectric_metal'\nREFLECTIVITY = "
        "0.3\nEFFICIENCY = 0.6\n");
    const Derivatives found = derivatives_by(simulation, {{"surface.cathode.REFLECTIVITY.scale"},
                                                          {"surface.cathode.EFFICIENCY.scale"},
                                                          {"surface.cathode.REFLECTIVITY"}});
    expect_bin(found, found.hits, 0.7 * 0.6);
    expect_bin(found, found.by[0], -0.3 * 0.6);
    expect_bin(found, found.by[1], 0.7 * 0.6);
    expect_bin(found, found.by[2], -0.6);
}

TEST_P(Fits, AShifter) {
    // Blue light is shifted to red, which the water passes. The direct light is told apart by the shifter's delay.
    const Simulation simulation = ball(std::string(kNoScattering) + R"(material.Water.ABSLENGTH = 1e12
        material.Water.WLSABSLENGTH = { wavelength = [300, 480, 490, 700], value = [600, 600, 1e12, 1e12] }
        material.Water.WLSCOMPONENT = { wavelength = [550, 600], value = [1, 1] }
        material.Water.WLSTIMECONSTANT = 100
        material.Water.WLSMEANNUMBERPHOTONS = 0.7)");
    const Derivatives found = derivatives_by(
        simulation, {{"material.Water.WLSABSLENGTH.scale"}, {"material.Water.WLSMEANNUMBERPHOTONS"}}, {{50, 1e3}});
    expect_bin(found, found.hits, 0.7 * (1 - std::exp(-0.75)));
    expect_bin(found, found.by[0], -0.7 * 0.75 * std::exp(-0.75));
    expect_bin(found, found.by[1], 1 - std::exp(-0.75));
}

TEST_P(Fits, ADecay) {
    const Simulation simulation = ball(std::string(kNoScattering) + R"(material.Water.ABSLENGTH = 1e12
        material.Water.SCINTILLATIONCOMPONENT1 = { wavelength = [400, 450], value = [1, 1] }
        material.Water.SCINTILLATIONYIELD = 1e4
        material.Water.SCINTILLATIONTIMECONSTANT1 = 20)",
                                       "kind = 'deposit'\nenergy_mev = 10");
    const Derivatives found = derivatives_by(simulation, {{"material.Water.SCINTILLATIONTIMECONSTANT1"}},
                                             {{30 + 450 * 1.25 / 299.792458, 1e6}});
    expect_bin(found, found.hits, std::exp(-1.5));
    expect_bin(found, found.by[0], 1.5 * std::exp(-1.5) / 20);
}

TEST_P(Fits, AnIndexGoesByDifferences) {
    const Derivatives found = derivatives_by(slab("sensors.rule = 'Back'\nmaterial.Glass.ABSLENGTH = 0.1\n"),
                                             {{.key = "material.Glass.RINDEX", .step = 0.05}});
    expect_bin(found, found.hits, 0.04);
    expect_bin(found, found.by[0], 0.128);
    EXPECT_FALSE(found.by[0].by_score);
}

TEST_P(Fits, TheErrorOfALengthFromOneCount) {
    // The depth is five lengths, so few photons come through.
    const double count = 3e5 * std::exp(-5.0);
    const FitOptions options{
        .free = {{"material.Water.ABSLENGTH.scale", 0.12}}, .data = {{"count", {{5, std::round(count)}}}}, .effort = 4};
    Progress progress;
    const FitResult result = fit(ball(kNoScattering, "kind = 'point'\ncount = 3e5"), options, progress);
    ASSERT_TRUE(result.converged);
    const FitResult::Value& length = result.parameters.at(0);
    // The simulation's part is alpha times that of the data, and it ran at least four times their light.
    const double of_data = std::sqrt(square(length.error) - square(length.simulation_error));
    EXPECT_NEAR(of_data / length.value, std::sqrt(1 / count) / 5, 0.05 * std::sqrt(1 / count) / 5);
    EXPECT_LE(square(length.simulation_error / of_data), 1.05 / 4);
    EXPECT_NEAR(length.value, 0.1, 4 * length.simulation_error);
}

TEST_P(Fits, ADerivativeThatWouldBeIncompleteIsRefused) {
    const Simulation black =
        slab("sensors.rule = 'Back'\n[surface.mirror]\nskin = 'Slab'\ntype = 'dielectric_metal'\nREFLECTIVITY = 0\n");
    EXPECT_TRUE(
        is_refused([&] { derivatives_by(black, {{"surface.mirror.REFLECTIVITY"}}); }, "surface.mirror.REFLECTIVITY"));
    EXPECT_TRUE(is_refused([&] { derivatives_by(black, {{"material.Air.RAYLEIGH.scale"}}); }, "RAYLEIGH"));
}

TEST_P(Fits, ScoresAgreeWithDifferencesUnderThePmtModel) {
    auto setup = lucerna::Setup::open("example:tank.toml");
    setup.set("run.backend", GetParam());
    setup.set_count(GetParam() == "cuda" ? 20'000'000 : 60'000);
    const Simulation simulation(setup);

    Progress progress;
    const Ranking ranking = rank_properties(simulation, false, progress);
    for (const Sensitivity& row : ranking.rows | std::views::take(3)) {
        const auto hits = [&](double factor) {
            auto changed = setup;
            changed.set(row.key, factor * row.value);
            Simulation other = simulation.fork();
            other.update(changed);
            return double(other.run({}).summary().hits);
        };
        const double step = row.key.find("REFLECTIVITY") != std::string::npos ? 0.03 : 0.1, above = hits(1 + step),
                     below = hits(1 - step);
        // The two runs share their random numbers, so the error of independent ones is an upper limit.
        const double difference = (above - below) / (above + below) / step,
                     error = std::sqrt(1 / (above + below)) / step;
        EXPECT_NEAR(row.change, difference, 3 * std::hypot(row.error, error) + square(step) * std::fabs(difference))
            << row.key;
        EXPECT_GT(std::fabs(row.change), 5 * row.error) << row.key;
    }
}

}  // namespace
}  // namespace lucerna::test
