// Each source against its closed form.
#include <fmt/format.h>

#include "source/step_light.hpp"
#include "tests/support/loaded_setup.hpp"

namespace lucerna::test {
namespace {

LUCERNA_BACKEND_SUITE(Lamps);
LUCERNA_BACKEND_SUITE(Torches);
LUCERNA_BACKEND_SUITE(Particles);

using Photons = std::vector<Photon>;

/// A 100 mm cube of water at z = -200 and one of glass at z = 0; and two glass shells, radii 20 to 40 mm, at
/// x = 300 mm and 20 m.
std::string room() {
    return gdml_with(box("world", 5e4, 5e4, 5e4) + box("cube", 100, 100, 100) +
                         R"(<orb name="outer" r="40"/><orb name="inner" r="20"/>)",
                     volume("Bubble", "Air", "inner") + volume("Shell", "Glass", "outer", placed("Bubble")) +
                         volume("Wet", "Water", "cube") + volume("Hard", "Glass", "cube") +
                         volume("World", "Air", "world",
                                placed("Wet", {0, 0, -200}) + placed("Hard") + placed("Shell", {300, 0, 0}, 1) +
                                    placed("Shell", {2e4, 0, 0}, 2, {10, 20, 30})));
}

constexpr const char* kScintillators = R"(
[material.Water]
SCINTILLATIONYIELD = 1000
RESOLUTIONSCALE = 2
SCINTILLATIONCOMPONENT1 = { energy_ev = [3, 3.5], value = [1, 1] }
SCINTILLATIONCOMPONENT2 = { energy_ev = [2, 2.5], value = [1, 1] }
SCINTILLATIONYIELD1 = 3
SCINTILLATIONYIELD2 = 1
SCINTILLATIONTIMECONSTANT1 = 5
SCINTILLATIONTIMECONSTANT2 = 100
SCINTILLATIONRISETIME1 = 2
[material.Glass]
FASTCOMPONENT = { energy_ev = [4, 5], value = [1, 1] }
FASTTIMECONSTANT = 30
SCINTILLATIONYIELD = 200
)";

double turns(double x, double y) { return std::atan2(y, x) / kTwoPi + 0.5; }
double energy(const Photon& photon) { return kHc / photon.wavelength; }

Photons checked(const Photons& photons) {
    EXPECT_TRUE(has_fraction(photons, 1, [](const Photon& p) {
        return std::fabs(length(p.direction) - 1) < 1e-5 && std::fabs(length(p.polarisation) - 1) < 1e-5 &&
               std::fabs(dot(p.direction, p.polarisation)) < 1e-5;
    }));
    return photons;
}

Photons shine(Backend& backend, const std::string& keys) {
    return checked(LoadedSetup(room(), "[[source]]\ncount = 20000\n" + keys).born(backend));
}

void expect_isotropic_and_unpolarised(const Photons& photons) {
    EXPECT_TRUE(is_uniform(photons, [](const Photon& p) { return (p.direction.z + 1) / 2; }));
    EXPECT_TRUE(is_uniform(photons, [](const Photon& p) { return turns(p.direction.x, p.direction.y); }));
    EXPECT_TRUE(is_uniform(
        photons, [](const Photon& p) { return turns(p.polarisation.z, cross(p.direction, p.polarisation).z); }));
}

TEST_P(Lamps, APointIsIsotropic) {
    const Photons photons = shine(backend(), "position = [1, 2, 3]\ntime = 7");
    expect_isotropic_and_unpolarised(photons);
    EXPECT_TRUE(has_fraction(photons, 1, [](const Photon& p) {
        return p.position == Vec3{1, 2, 3} && p.time == 7 && p.wavelength == 420 && p.flag() == Flag::torch;
    }));
}

TEST_P(Lamps, ABeamFillsItsDiscAndKeepsItsPolarisation) {
    const Photons photons =
        shine(backend(), "kind = 'beam'\ndirection = [2, 0, 0]\nradius = 5\npolarisation = [1, 0, 1]");
    EXPECT_TRUE(is_uniform(photons, [](const Photon& p) { return dot(p.position, p.position) / 25; }));
    EXPECT_TRUE(is_uniform(photons, [](const Photon& p) { return turns(p.position.y, p.position.z); }));
    EXPECT_TRUE(has_fraction(photons, 1, [](const Photon& p) {
        return p.position.x == 0 && p.direction == Vec3{1, 0, 0} && p.polarisation.z > 0.99999;
    }));
}

TEST_P(Lamps, AConeIsUniformInSolidAngleHoweverNarrow) {
    for (const double degrees : {0.001, 30.0, 150.0}) {
        const Photons photons =
            shine(backend(), fmt::format("kind = 'cone'\ndirection = [0, 0, -1]\nhalf_angle_deg = {}", degrees));
        EXPECT_TRUE(is_uniform(photons, [&](const Photon& p) {
            const double angle = std::atan2(std::hypot(double(p.direction.x), p.direction.y), -p.direction.z);
            return square(std::sin(angle / 2) / std::sin(degrees * kPi / 360));
        }));
    }
}

TEST_P(Lamps, ADiscIsLambertianAndASphereGlowsThroughout) {
    const Photons disc = shine(backend(), "kind = 'disc'\ndirection = [0, 1, 0]\nradius = 2");
    EXPECT_TRUE(is_uniform(disc, [](const Photon& p) { return p.direction.y * std::fabs(p.direction.y); }));
    EXPECT_TRUE(is_uniform(disc, [](const Photon& p) { return dot(p.position, p.position) / 4; }));
    const Photons ball = shine(backend(), "kind = 'sphere'\nradius = 10");
    expect_isotropic_and_unpolarised(ball);
    EXPECT_TRUE(is_uniform(ball, [](const Photon& p) { return std::pow(length(p.position) / 10, 3); }));
    EXPECT_TRUE(is_uniform(ball, [](const Photon& p) { return (dot(normalize(p.position), p.direction) + 1) / 2; }));
}

TEST_P(Lamps, AVolumeIsFilledInEveryCopyButNotInItsBubbles) {
    const Photons photons = shine(backend(), "kind = 'volume'\nvolume = 'Sh*'");
    expect_isotropic_and_unpolarised(photons);
    EXPECT_TRUE(has_fraction(photons, 0.5, [](const Photon& p) { return p.position.x > 1e4; }));
    EXPECT_TRUE(is_uniform(photons, [](const Photon& p) {
        return (std::pow(length(p.position - Vec3{p.position.x > 1e4 ? 2e4f : 300, 0, 0}) / 20, 3) - 1) / 7;
    }));
    const double shell = 4 * kPi / 3 * (64e3 - 8e3);
    EXPECT_TRUE(has_fraction(shine(backend(), "kind = 'volume'\nvolume = 'Shell:1'"), 1,
                             [](const Photon& p) { return p.position.x > 250 && p.position.x < 350; }));
    EXPECT_TRUE(has_fraction(shine(backend(), "kind = 'volume'\nvolume = 'Hard,Shell'"), 1e6 / (1e6 + 2 * shell),
                             [](const Photon& p) { return p.position.x < 100; }));
}

TEST_P(Lamps, SpectraAndPulsesHaveTheirShapes) {
    const Photons ramp =
        shine(backend(),
              "spectrum = { wavelength = [300, 600], value = [0, 2] }\npulse = 'gaussian'\npulse_width = 2\ntime = 10");
    EXPECT_TRUE(is_uniform(ramp, [](const Photon& p) { return square((p.wavelength - 300) / 300); }));
    EXPECT_TRUE(is_uniform(ramp, [](const Photon& p) { return std::erfc((10 - p.time) / std::sqrt(8.0)) / 2; }));
    EXPECT_TRUE(
        is_uniform(shine(backend(), "pulse = 'flat'\npulse_width = 4"), [](const Photon& p) { return p.time / 4; }));

    const Photons glow = shine(
        backend(), std::string("position = [0, 0, -200]\npulse = 'exponential'\npulse_width = 3") + kScintillators);
    EXPECT_TRUE(is_uniform(glow, [](const Photon& p) { return std::exp(-p.time / 3); }));
    EXPECT_TRUE(is_uniform(
        glow, [](const Photon& p) { return energy(p) < 2.75 ? (energy(p) - 2) / 2 : 0.25 + 1.5 * (energy(p) - 3); }));
}

/// After another genstep, so that indices must count within their own.
Photons torch(Backend& backend, const std::string& keys, int count) {
    const std::string toml = fmt::format(
        "[[source]]\ncount = 3\n[[source]]\nkind = 'torch'\nposition = [0, 0, 100]\ncount = {}\n{}", count, keys);
    const Photons photons = checked(LoadedSetup(room(), toml).born(backend));
    return {photons.begin() + 3, photons.end()};
}

void expect_ray(const Photon& photon, Vec3 position, Vec3 direction) {
    EXPECT_LT(length(photon.position - position), 1e-4);
    EXPECT_LT(length(photon.direction - direction), 1e-6);
}

TEST_P(Torches, RandomShapesAreAsInOpticks) {
    const Photons disc = torch(backend(), "shape = 'disc'\nradius = 10\nazimuth = [0, 0.5]", 20000);
    EXPECT_TRUE(is_uniform(disc, [](const Photon& p) { return std::hypot(p.position.x, p.position.y) / 10; }));
    EXPECT_TRUE(is_uniform(disc, [](const Photon& p) { return std::atan2(p.position.y, p.position.x) / kPi; }));
    EXPECT_TRUE(has_fraction(disc, 1, [](const Photon& p) {
        return std::fabs(p.polarisation.x * p.position.x + p.polarisation.y * p.position.y) < 1e-4;
    }));
    for (const std::string shape : {"sphere", "sphere_marsaglia"}) {
        const Photons sphere = torch(backend(), "radius = -20\nshape = '" + shape + "'", 20000);
        EXPECT_TRUE(is_uniform(sphere, [](const Photon& p) { return (p.direction.z + 1) / 2; }));
        EXPECT_TRUE(is_uniform(sphere, [](const Photon& p) { return turns(p.direction.x, p.direction.y); }));
        EXPECT_TRUE(has_fraction(sphere, 1, [](const Photon& p) {
            return length(p.position + 20.0f * p.direction - Vec3{0, 0, 100}) < 1e-4;
        }));
    }
}

TEST_P(Torches, RegularShapesAndCarriersCountWithinTheirGenstep) {
    expect_ray(torch(backend(), "shape = 'point'\ndirection = [0, 3, 4]", 2)[1], {0, 0, 100}, {0, 0.6f, 0.8f});
    expect_ray(torch(backend(), "shape = 'line'\nradius = 8", 4)[1], {-4, 0, 100}, {0, 0, 1});
    expect_ray(torch(backend(), "shape = 'circle'\nradius = -8", 4)[1], {0, 0, 108}, {0, 0, -1});
    const Photons outline = torch(backend(), "shape = 'rectangle'\nzenith = [-2, 2]\nazimuth = [-6, 6]", 8);
    expect_ray(outline[1], {-6, 0, 100}, {1, 0, 0});
    expect_ray(outline[6], {-6, 0, 102}, {0, 0, -1});

    EventInput input = flash({5});
    input.add(make_genstep(Gencode::carrier, 0, Carrier{{}, {{1, 2, 3}, 4, {1, 0, 0}, 0, {0, 1, 0}, 500}}), 3);
    const Photon last = LoadedSetup(room(), "").rows(backend(), input, Array::inphoton).at(7);
    expect_ray(last, {1, 22, 3}, {1, 0, 0});
    EXPECT_TRUE(last.time == 4 && last.wavelength == 500 && last.polarisation == (Vec3{0, 1, 0}));
}

/// n = 1.1 + 0.1 E, so a particle of beta 0.7 radiates from 3.286 eV up.
constexpr const char* kDispersive = "\n[material.Glass]\nRINDEX = { energy_ev = [2, 5], value = [1.3, 1.6] }";

/// Frank and Tamm's photons per mm below an energy, summed in small steps.
double frank_tamm(double beta, double energy_ev) {
    constexpr int kSteps = 300;
    const double width = (energy_ev - 2) / kSteps, alpha_over_hbar_c = 1 / 137.036 / 197.327e-6;
    double sum = 0;
    for (int i = 0; i < kSteps; ++i)
        sum += width * max(0.0, 1 - 1 / square(beta * (1.1 + 0.1 * (2 + (i + 0.5) * width))));
    return alpha_over_hbar_c * sum;
}

TEST_P(Particles, ATrackRadiatesByFrankAndTamm) {
    const double beta = 0.7, momentum = 3727.379 * beta / std::sqrt(1 - beta * beta);
    const LoadedSetup loaded(room(), fmt::format("[[source]]\nkind = 'track'\nparticle = 'alpha'\nmomentum_mev = "
                                                 "{}\ndedx_mev_mm = 0\nposition = [0, 0, -300]\nyield_scale = 10{}",
                                                 momentum, kDispersive));
    const Photons photons = checked(loaded.born(backend()));
    const double mean = 10 * 4 * 100 * frank_tamm(beta, 5);  // none in the water, whose index is 1.25
    EXPECT_NEAR(double(photons.size()), mean, 4 * std::sqrt(mean));
    EXPECT_TRUE(
        is_uniform(photons, [&](const Photon& p) { return frank_tamm(beta, energy(p)) / frank_tamm(beta, 5); }));
    EXPECT_TRUE(is_uniform(photons, [](const Photon& p) { return p.position.z / 100 + 0.5; }));
    EXPECT_TRUE(is_uniform(photons, [](const Photon& p) { return turns(p.direction.x, p.direction.y); }));
    EXPECT_TRUE(has_fraction(photons, 1, [&](const Photon& p) {
        return std::fabs(p.direction.z * beta * (1.1 + 0.1 * energy(p)) - 1) < 1e-5 &&
               std::fabs(cross(p.direction, p.polarisation).z) < 1e-5 &&
               std::fabs(p.time - (p.position.z + 300) / (beta * kLightSpeed)) < 1e-5 && p.flag() == Flag::cerenkov;
    }));
}

TEST_P(Particles, ASlowingStepRadiatesMoreAtItsStart) {
    const LoadedSetup loaded(room(), kDispersive);
    const CerenkovStep step{{{0, 0, -40}, 1, {0, 0, 80}, 100, 11, -1, 1, 280}, 1.1f, 250, 600, 0, 0.53f, 30, 10, 240};
    EventInput input;
    const auto& materials = loaded.scene->detector().materials;
    input.add(make_genstep(Gencode::cerenkov, 0, step), 20000,
              GenstepSite{.start = StartTime::at(1),
                          .material = std::uint32_t(std::ranges::find(materials, "Glass", &Material::name) -
                                                    materials.begin())});
    const Photons photons = checked(loaded.rows(backend(), input, Array::inphoton));
    const auto fraction = [](const Photon& p) { return p.position.z / 80 + 0.5; };
    EXPECT_TRUE(is_uniform(photons, [&](const Photon& p) { return fraction(p) * (30 - 10 * fraction(p)) / 20; }));
    EXPECT_TRUE(has_fraction(photons, 1, [&](const Photon& p) {
        return std::fabs(p.time - 1 - 100 * fraction(p) / (280 - 20 * fraction(p))) < 1e-5;
    }));
}

TEST_P(Particles, EachScintillatorAndComponentHasItsOwnLight) {
    const LoadedSetup loaded(
        room(),
        std::string(
            "[[source]]\nkind = 'track'\ncerenkov = false\nposition = [0, 0, -250]\ndedx_mev_mm = 0.2\nlength = 250") +
            kScintillators);
    const Photons photons = checked(loaded.born(backend()));
    expect_isotropic_and_unpolarised(photons);
    const auto decays_in = [](double time) {
        return [time](const Photon& p) { return std::exp(-(p.time - (p.position.z + 250) / kLightSpeed) / time); };
    };

    const Photons water = those(photons, [](const Photon& p) { return p.position.z < -100; });
    EXPECT_NEAR(double(water.size()), 20000, 4 * 2 * std::sqrt(20000));
    EXPECT_TRUE(has_fraction(water, 0.75, [](const Photon& p) { return energy(p) > 2.75; }));
    EXPECT_TRUE(is_uniform(those(water, [](const Photon& p) { return energy(p) > 2.75; }), decays_in(5)));
    EXPECT_TRUE(is_uniform(those(water, [](const Photon& p) { return energy(p) < 2.75; }), decays_in(100)));

    const Photons glass = those(photons, [](const Photon& p) { return p.position.z > -100; });
    EXPECT_NEAR(double(glass.size()), 2000, 4 * std::sqrt(2000));
    EXPECT_TRUE(is_uniform(glass, [](const Photon& p) { return energy(p) - 4; }));
    EXPECT_TRUE(is_uniform(glass, [](const Photon& p) { return -p.position.z / 50; }));
    EXPECT_TRUE(is_uniform(glass, decays_in(30)));
}

TEST_P(Particles, ADepositFluctuatesByTheResolutionScaleAndRisesWhenAsked) {
    const LoadedSetup loaded(room(),
                             std::string("physics.scintillation_rise = true\n[[source]]\nkind = 'deposit'\nposition = "
                                         "[0, 0, -200]\nenergy_mev = 10") +
                                 kScintillators);
    constexpr int kEvents = 2000;
    double sum = 0, squares = 0;
    for (int event = 0; event < kEvents; ++event) {
        const double pull = (double(loaded.series.make(event).count()) - 10000) / 200;
        sum += pull;
        squares += pull * pull;
    }
    EXPECT_NEAR(sum / kEvents, 0, 4 / std::sqrt(kEvents));
    EXPECT_NEAR(squares / kEvents, 1, 4 * std::sqrt(2.0 / kEvents));

    const double both = 1 / (1 / 5.0 + 1 / 2.0);
    EXPECT_TRUE(is_uniform(
        those(loaded.born(backend()), [](const Photon& p) { return energy(p) > 2.75; }),
        [&](const Photon& p) { return (5 * std::exp(-p.time / 5) - both * std::exp(-p.time / both)) / (5 - both); }));
    EXPECT_TRUE(is_refused([] { LoadedSetup(room(), "[[source]]\nkind = 'deposit'"); }, "makes no light in Glass"));
}

TEST_P(Particles, ATrackEndsWhereItsEnergyIsSpent) {
    const double kinetic = std::hypot(100, 938.2721) - 938.2721;
    const Photons photons =
        LoadedSetup(
            room(),
            std::string(
                "[[source]]\nkind = 'track'\nparticle = 'proton'\nmomentum_mev = 100\nposition = [0, 0, -240]") +
                kScintillators)
            .born(backend());
    EXPECT_TRUE(is_uniform(photons, [&](const Photon& p) { return (p.position.z + 240) / (kinetic / 0.2); }));
}

}  // namespace
}  // namespace lucerna::test
