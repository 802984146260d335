#include "core/error.hpp"
#include "tests/engine/optics/fixtures.hpp"
#include "tests/support/backends.hpp"

namespace lucerna::test {
namespace {

constexpr Vec3 kAhead{0.6f, 0, 0.8f}, kField{0.8f, 0, -0.6f};

std::vector<Medium> media(Backend& backend, const Detector& detector, const std::vector<float>& energies_ev) {
    const Loaded loaded(backend, detector);
    const Buffer<float> energies(backend, energies_ev);
    Buffer<Medium> found(backend, energies.size());
    const auto last = std::uint32_t(detector.materials.size() - 1);
    backend.for_each(energies.size(), LookUpMedia{loaded.view, last, energies.span(), found.span()});
    return found.download();
}

template <bool FullPhysics = true>
Trials interact(Backend& backend, Properties properties, const OpticsOptions& options = {}, double energy_ev = 3) {
    const Loaded loaded(backend, one_material(std::move(properties)), options);
    const Trial start{.light = {kAhead, kField, float(kHc / energy_ev)}, .time = 10};
    return run_trials(backend, EndFlight<FullPhysics>{loaded.view, 0}, Trials(kTrials, start));
}

double energy(const Trial& trial) { return trial.light.energy_ev(); }
double onward(const Trial& trial) { return dot(trial.light.direction, kAhead); }
double uniform_cosine(double cosine) { return 0.5 * (1 + cosine); }

/// The new polarisation is the old one's transverse part, with either sign.
void expect_projected(const Trials& scattered) {
    EXPECT_LT(worst(scattered, length_error), 1e-6);
    EXPECT_LT(worst(scattered, transverse_error), 1e-5);
    const auto out_of_plane = [](const Trial& t) {
        return dot(t.light.polarisation, cross(t.light.direction, kField));
    };
    EXPECT_LT(worst(scattered, out_of_plane), 1e-6);
    const auto kept_sign = [](const Trial& trial) { return dot(trial.light.polarisation, kField) > 0; };
    EXPECT_TRUE(is_binomial(std::ranges::count_if(scattered, kept_sign), scattered.size(), 0.5));
}

LUCERNA_BACKEND_SUITE(Media);

TEST_P(Media, TablesAreLinearInEnergyAndConstantBeyond) {
    // A long uneven table with steps, merged with a short one.
    Property index{"RINDEX"};
    Random random(1, 0, 0);
    for (double at = 1.7; index.energies.size() < 500;) {
        index.energies.push_back(float(at));
        index.values.push_back(1.2 + 0.5 * random.uniform());
        if (index.energies.size() % 50 != 25) at += 0.03 * square(random.uniform());
    }
    const Property absorption{"ABSLENGTH", {2, 3, 3, 15}, {5000, 100, 20, 3}}, rayleigh{"RAYLEIGH", {1, 4}, {90, 40}};
    Detector detector = one_material({{"RINDEX", {1, 2, 3, 4, 5}, {1, 2, 1, 2, 1}}});
    detector.materials.push_back({.properties = {index, absorption, rayleigh}});

    std::vector<float> energies{1e-3f, 3, std::nextafter(3.0f, 4.0f), 1e9f};
    energies.insert(energies.end(), index.energies.begin(), index.energies.end());
    for (int i = 0; i < 5000; ++i) energies.push_back(std::exp(3 * random.uniform()));
    const std::vector<Medium> found = media(backend(), detector, energies);
    for (std::size_t i = 0; i < energies.size(); ++i) {
        // Between the table's points lie the group velocity's, whose energies are rounded to float.
        const bool at_a_point = std::ranges::binary_search(index.energies, double(energies[i]));
        const double one_ulp = std::abs(index.at(std::nextafter(energies[i], kInfinity)) - index.at(energies[i]));
        ASSERT_NEAR(found[i].index, index.at(energies[i]), 1e-6 + (at_a_point ? 0 : one_ulp)) << energies[i];
        const double rate = 1 / absorption.at(energies[i]) + 1 / rayleigh.at(energies[i]);
        ASSERT_NEAR(found[i].attenuation / rate, 1, 3e-6) << energies[i];
    }
}

TEST_P(Media, MaterialWithoutPropertiesIsVoid) {
    const Medium none = media(backend(), one_material({}), {3})[0];
    EXPECT_EQ(none.index, 0);
    EXPECT_EQ(none.attenuation, 0);
    EXPECT_FLOAT_EQ(none.inverse_speed, 1 / kLightSpeed);
}

TEST_P(Media, ExtremeValuesStayFinite) {
    const Detector detector = one_material({{"RINDEX", {-1e6, 2, 2, 1e60}, {0, -1, 1.5, 6e223}},
                                            {"ABSLENGTH", {1, 2, 3, 4, 5, 6}, {6e223, 1e30, 10, 10, 0, -5}},
                                            flat("RAYLEIGH", 6e223),
                                            flat("GROUPVEL", 0)});
    const std::vector<Medium> found = media(backend(), detector, {0.5, 1.5, 2, 2.999f, 3, 3.5, 5, 5.5, 1e30f});
    for (const Medium& medium : found) {
        EXPECT_TRUE(medium.index > 0 && std::isfinite(medium.index));
        EXPECT_TRUE(medium.inverse_speed > 0 && std::isfinite(medium.inverse_speed));
        EXPECT_TRUE(medium.attenuation >= 0 && std::isfinite(medium.attenuation));
    }
    EXPECT_LT(found[3].attenuation, 1e-20);
    EXPECT_FLOAT_EQ(found[4].attenuation, 0.1f);
    EXPECT_GT(found[6].attenuation, 1e9);
    EXPECT_GT(found[7].attenuation, 1e9);
    const Optics optics(detector, {});
    for (const char* name : {"RINDEX", "ABSLENGTH", "GROUPVEL"}) EXPECT_TRUE(mentions(optics.material_notes(0), name));
}

TEST_P(Media, GroupVelocityIsDerivedAsGeant4Does) {
    const Property index{"RINDEX", {2, 3, 4, 5}, {1.4, 1.5, 1.45, 1.6}};
    const double first = 1.4 + 0.1 / std::log(1.5), last = 1.6 + 0.15 / std::log(1.25);
    // The second interval is anomalous, and the third has no middle point, so the speed runs straight from 3.5 to 5 eV.
    const std::vector<double> group_indices{first, first + 0.05, 1.475, 3 / (1 / 1.475 + 2 / last), last};
    const std::vector<Medium> found =
        media(backend(), one_material({flat("GROUPVEL", 99), index}), {2, 2.5, 3.5, 4.5, 5});
    for (std::size_t i = 0; i < found.size(); ++i) {
        EXPECT_NEAR(found[i].inverse_speed * kLightSpeed, group_indices[i], 2e-6) << i;
    }
    EXPECT_FLOAT_EQ(media(backend(), one_material({index, flat("GROUPVEL", 99)}), {3})[0].inverse_speed, 1 / 99.0f);
}

TEST_P(Media, RayleighIsDerivedFromCompressibility) {
    // Einstein and Smoluchowski, in SI units.
    const auto per_mm = [](double pascals_inverse, double kelvin) {
        const double metres = 1239.841984e-9 / 3, n2 = square(1.34);
        return 1e-3 * 8 * std::pow(kPi, 3) / (27 * std::pow(metres, 4)) * 1.380649e-23 * kelvin * pascals_inverse *
               square((n2 - 1) * (n2 + 2));
    };
    constexpr double kPerPascal = 1e-9 / 1.602176634e-13;  // 1 mm^3/MeV
    const Property index{"RINDEX", {2, 3, 4}, {1.33, 1.34, 1.36}};
    const auto rate = [](const Detector& detector) { return media(backend(), detector, {3})[0].attenuation; };
    const double water = per_mm(7.658e-14 * kPerPascal, 283.15);
    EXPECT_NEAR(rate(one_material({index}, "Water0x12ab")) / water, 1, 1e-5);
    EXPECT_NEAR(rate(one_material({constant("RINDEX", 1.34)}, "Water")) / water, 1, 1e-3);
    const Detector brine =
        one_material({index, constant("ISOTHERMAL_COMPRESSIBILITY", 7e-14), constant("RS_SCALE_FACTOR", 3)});
    EXPECT_NEAR(rate(brine) / per_mm(21e-14 * kPerPascal, 293.15), 1, 1e-5);
    EXPECT_EQ(rate(one_material({index}, "G4_WATER")), 0);
    EXPECT_FLOAT_EQ(rate(one_material({index, flat("RAYLEIGH", 50)}, "Water")), 0.02f);
}

TEST_P(Media, SpectraAreFlatBetweenTheirPoints) {
    const Loaded loaded(backend(), one_material({{"SCINTILLATIONCOMPONENT1", {2.5}, {1}},
                                                 {"SCINTILLATIONCOMPONENT3", {1, 2, 3, 5, 6}, {0, 0, 2, 1, -1}}}));
    const auto draw = [&](std::uint32_t component) {
        Buffer<float> energies(backend(), kTrials);
        backend().for_each(kTrials, Scintillate{loaded.view, 0, component, energies.span()});
        Trials photons;
        for (const float value : energies.download()) photons.push_back({.light = {.wavelength = float(kHc) / value}});
        return photons;
    };
    EXPECT_LT(worst(draw(1), [](const Trial& trial) { return energy(trial) - 2.5; }), 1e-6);
    for (const std::uint32_t absent : {0, 2, 4}) EXPECT_EQ(worst(draw(absent), energy), 0);
    const Property integral{"", {2, 3, 5, 6}, {0, 1 / 4.5, 4 / 4.5, 1}};
    EXPECT_TRUE(follows(draw(3), energy, [&](double at) { return integral.at(at); }));
}

TEST(Tables, FlatOnesTakeOneRowAndBrokenOnesAreNamed) {
    const Optics optics(one_material({{"RINDEX", {1, 2, 3}, {1.5, 1.5, 1.5}}, flat("ABSLENGTH", 7)}), {});
    EXPECT_EQ(optics.view(optics.arena().data()).curves.segments.size, 1U);
    EXPECT_TRUE(optics.material_notes(0).empty());
    EXPECT_THROW(Optics(one_material({flat("RINDEX", std::nan(""))}), {}), InputError);
    EXPECT_THROW(Optics(one_material({{"RINDEX", {3, 2}, {1, 1}}}), {}), InputError);
}

LUCERNA_BACKEND_SUITE(Bulk);

TEST_P(Bulk, RayleighRadiatesAsADipole) {
    const Properties properties{flat("ABSLENGTH", 30), flat("RAYLEIGH", 10)};
    const Trials out = interact<false>(backend(), properties);
    expect_same(out, interact<true>(backend(), properties));
    EXPECT_TRUE(has_fraction(out, Flag::bulk_absorb, 0.25));
    const Trials scattered = with_flag(out, Flag::scatter);
    EXPECT_TRUE(follows(
        scattered, [](const Trial& trial) { return dot(trial.light.direction, kField); },
        [](double mu) { return 0.5 + 0.75 * mu - 0.25 * mu * mu * mu; }));
    EXPECT_TRUE(follows(scattered, onward, [](double c) { return 0.5 + (3 * c + c * c * c) / 8; }));
    expect_projected(scattered);
    EXPECT_TRUE(has_fraction(interact<false>(backend(), {flat("ABSLENGTH", 30)}), Flag::bulk_absorb, 1));
}

TEST_P(Bulk, MieHasTwoHenyeyGreensteinLobes) {
    const Trials out = interact(backend(), {flat("MIEHG", 5), constant("MIEHG_FORWARD", 0.85),
                                            constant("MIEHG_BACKWARD", 0.5), constant("MIEHG_FORWARD_RATIO", 0.8)});
    EXPECT_TRUE(has_fraction(out, Flag::scatter, 1));
    const auto lobe = [](double g, double c) {
        return (1 - g * g) / (2 * g) * (1 / std::sqrt(1 + g * g - 2 * g * c) - 1 / (1 + g));
    };
    EXPECT_TRUE(follows(out, onward, [&](double c) { return 0.8 * lobe(0.85, c) + 0.2 * lobe(-0.5, c); }));
    expect_projected(out);
}

TEST_P(Bulk, ShiftersEmitBelowTheOldEnergyAfterTheirDelay) {
    const Properties dye{flat("WLSABSLENGTH", 1), {"WLSCOMPONENT", {2, 4}, {0, 1}}, constant("WLSTIMECONSTANT", 2.5)};
    const auto delay = [](const Trial& trial) { return trial.time - 10.0; };
    const Trials out = interact(backend(), dye);
    EXPECT_TRUE(has_fraction(out, Flag::reemit, 1));
    EXPECT_TRUE(follows(out, energy, [](double at) { return at - 2; }));
    EXPECT_EQ(worst(out, [&](const Trial& trial) { return delay(trial) - 2.5; }), 0);
    EXPECT_TRUE(follows(out, onward, uniform_cosine));
    EXPECT_TRUE(follows(out, [](const Trial& trial) { return trial.light.polarisation.z; }, uniform_cosine));
    EXPECT_LT(worst(out, transverse_error), 1e-6);

    const Trials decaying = interact(backend(), dye, {.exponential_wls_delay = true});
    EXPECT_TRUE(follows(decaying, delay, [](double t) { return 1 - std::exp(-t / 2.5); }));
    EXPECT_TRUE(has_fraction(interact(backend(), dye, {}, 2.001), Flag::reemit, 1));
    EXPECT_TRUE(has_fraction(interact(backend(), dye, {}, 1.9), Flag::bulk_absorb, 1));
}

TEST_P(Bulk, ProcessesCompeteByTheirRates) {
    // Rates of 0.1, 0.05, 0.2, 0.25 and 0.4 a millimetre.
    const Properties properties{flat("ABSLENGTH", 10),
                                flat("RAYLEIGH", 20),
                                flat("MIEHG", 5),
                                {"WLSABSLENGTH", {2, 4}, {2, 6}},
                                {"WLSCOMPONENT", {2.5}, {1}},
                                constant("WLSMEANNUMBERPHOTONS", 0.6),
                                flat("WLSABSLENGTH2", 2.5),
                                {"WLSCOMPONENT2", {2}, {1}},

                                constant("WLSTIMECONSTANT2", 4)};
    EXPECT_NEAR(media(backend(), one_material(properties), {3})[0].attenuation, 1, 1e-6);
    const Trials out = interact(backend(), properties);
    EXPECT_TRUE(has_fraction(out, Flag::bulk_absorb, 0.1 + 0.25 * std::exp(-0.6)));
    EXPECT_TRUE(has_fraction(out, Flag::scatter, 0.25));
    const auto by_second = [](const Trial& trial) { return energy(trial) < 2.1 && trial.time == 14; };
    EXPECT_TRUE(is_binomial(std::ranges::count_if(out, by_second), kTrials, 0.4));

    const Optics optics(one_material(properties), {});

    EXPECT_EQ(optics.physics_needed({true}, {}), Physics::extended);
    EXPECT_EQ(optics.physics_needed({false}, {}), Physics::basic);
}

TEST_P(Bulk, ScintillatorsReemitOnlyWhenAsked) {
    const Properties properties{
        flat("ABSLENGTH", 10), {"REEMISSIONPROB", {2, 4}, {0.6, 1}}, {"FASTCOMPONENT", {2, 4}, {1, 1}}};
    EXPECT_TRUE(has_fraction(interact(backend(), properties), Flag::bulk_absorb, 1));
    EXPECT_EQ(Optics(one_material(properties), {}).physics_needed({true}, {}), Physics::basic);
    const Trials out = interact(backend(), properties, {.reemission = true});
    EXPECT_TRUE(has_fraction(out, Flag::reemit, 0.8));
    EXPECT_TRUE(follows(with_flag(out, Flag::reemit), energy, [](double at) { return 0.5 * at - 1; }));
    EXPECT_EQ(worst(out, [](const Trial& trial) { return trial.time - 10; }), 0);
}

}  // namespace
}  // namespace lucerna::test
