// Thin films in float, against a Parratt recursion in double: another method, which needs no matrices.
#include <algorithm>
#include <complex>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include <fmt/format.h>

#include "pmt/scan.hpp"
#include "tests/support/backends.hpp"

namespace lucerna {
namespace {

using Exact = std::complex<double>;
using Stack = std::vector<Film>;

struct Amplitudes {
    Exact r, t;
    double reflected, transmitted;
};

/// For P, `t` is that of the magnetic field.
Amplitudes parratt(const Stack& stack, double wavelength, double cosine, bool s) {
    const auto index = [&](std::size_t j) { return Exact(stack[j].index.re, stack[j].index.im); };
    const auto normal = [&](std::size_t j) {
        const Exact q = std::sqrt(index(j) * index(j) - std::norm(index(0)) * (1 - cosine * cosine));
        return q.imag() < 0 ? -q : q;
    };
    const auto admittance = [&](std::size_t j) { return s ? normal(j) : normal(j) / (index(j) * index(j)); };
    Exact r = 0, t = 1;
    for (std::size_t j = stack.size() - 1; j > 0; --j) {
        const Exact face = (admittance(j - 1) - admittance(j)) / (admittance(j - 1) + admittance(j));
        const Exact across = std::exp(Exact(0, kTwoPi * stack[j].thickness / wavelength) * normal(j));
        const Exact echo = r * across * across;
        t *= (1.0 + face) * across / (1.0 + face * echo);
        r = (face + echo) / (1.0 + face * echo);
    }
    return {r, t, std::norm(r), std::norm(t) * admittance(stack.size() - 1).real() / admittance(0).real()};
}

PolarisedPowers solve(Backend& backend, const Stack& stack, float wavelength, float cosine) {
    return scan_film(backend, stack, {&wavelength, 1}, {&cosine, 1}).at(0);
}

Stack hamamatsu() { return {{{1.48426f}}, {{1.94133f}, 36.49f}, {{2.27348f, 1.40706f}, 21.13f}, {{1}}}; }
Stack reversed(const Stack& stack) { return {stack.rbegin(), stack.rend()}; }

std::vector<Stack> awkward_stacks() {
    Stack mirror{{{1}}};
    for (int pair = 0; pair < 12; ++pair) mirror.insert(mirror.end(), {{{2.3f}, 45.7f}, {{1.38f}, 76.1f}});
    mirror.push_back({{1.52f}});
    return {hamamatsu(),
            reversed(hamamatsu()),
            {{{1.5f}}, {{1}}},
            {{{1.48f}}, {{1.92f, 0.3f}, 1000}, {{2.4f, 1.4f}, 10000}, {{1}}},
            {{{1.52f}}, {{1.2f}, 150}, {{2.6f, 1}, 20}, {{1}}},
            {{{1.5f}}, {{1}, 120}, {{1.5f}}},
            {{{1}}, {{1.46f}, 80}, {{0.49f, 4.86f}}},
            mirror};
}

LUCERNA_BACKEND_SUITE(ThinFilm);

TEST_P(ThinFilm, MatchesARecursionInDouble) {
    std::vector<float> cosines{1e-3f, 1e-5f};
    for (int angle = 0; angle < 90; ++angle) cosines.push_back(float(std::cos(angle * kPi / 180)));
    const float wavelength = 420;
    for (const Stack& stack : awkward_stacks()) {
        const std::vector<PolarisedPowers> found = scan_film(backend(), stack, {&wavelength, 1}, cosines);
        for (std::size_t i = 0; i < cosines.size(); ++i) {
            for (const bool s : {true, false}) {
                const Amplitudes expected = parratt(stack, wavelength, cosines[i], s);
                const Powers powers = s ? found[i].s : found[i].p;
                ASSERT_NEAR(powers.reflected, expected.reflected, 5e-5) << stack.size() << " layers, " << cosines[i];
                ASSERT_NEAR(powers.transmitted, expected.transmitted, 5e-5)
                    << stack.size() << " layers, " << cosines[i];
            }
        }
    }
}

TEST_P(ThinFilm, MatchesThePowersThatJunosCodePrints) {
    const PolarisedPowers found = solve(backend(), reversed(hamamatsu()), 420, std::sqrt(1 - square(0.54322f)));
    EXPECT_NEAR(found.s.reflected, 0.43197, 2e-5);
    EXPECT_NEAR(found.p.reflected, 0.29305, 2e-5);
    EXPECT_NEAR(found.s.transmitted, 0.29025, 2e-5);
    EXPECT_NEAR(found.p.transmitted, 0.35132, 2e-5);
}

TEST_P(ThinFilm, ReflectsEverythingAtGrazingIncidence) {
    for (const Stack& stack : awkward_stacks()) {
        const PolarisedPowers found = solve(backend(), stack, 420, 0);
        EXPECT_NEAR(found.s.reflected, 1, 1e-5);
        EXPECT_NEAR(found.p.reflected, 1, 1e-5);
    }
}

TEST_P(ThinFilm, IsSmoothThroughTheCriticalAngleOfAFilm) {
    // From 1.25 into 1, the critical cosine is 0.6.
    const Stack gap{{{1.25f}}, {{1}, 200}, {{1.25f}}};
    const PolarisedPowers found = solve(backend(), gap, 420, 0.6f);
    EXPECT_NEAR(found.s.transmitted, parratt(gap, 420, 0.600001, true).transmitted, 5e-5);
    EXPECT_NEAR(found.p.transmitted, parratt(gap, 420, 0.600001, false).transmitted, 5e-5);
}

TEST_P(ThinFilm, StaysFiniteThroughHundredsOfLayers) {
    Stack mirror{{{1}}};
    for (int pair = 0; pair < 300; ++pair) mirror.insert(mirror.end(), {{{2.3f}, 45.65f}, {{1.38f}, 76.09f}});
    mirror.push_back({{1.52f}});
    EXPECT_NEAR(solve(backend(), mirror, 420, 1).s.reflected, 1, 1e-5);
}

/// LUCERNA_SHARED names the folder of reference data.
TEST_P(ThinFilm, MatchesTheReferenceTable) {
    const char* const shared = std::getenv("LUCERNA_SHARED");
    std::ifstream table(std::string(shared != nullptr ? shared : "") + "/reference/thin-film.csv");
    std::string line;
    if (!std::getline(table, line)) GTEST_SKIP() << "the reference data is not here";
    double worst[2]{};
    int rows = 0;
    for (; std::getline(table, line); ++rows) {
        std::ranges::replace(line, ',', ' ');
        std::istringstream cells(line);
        float v[16];
        for (float& cell : v) cells >> cell;
        const auto [s, p] =
            solve(backend(), {{{v[1]}}, {{v[2], v[3]}, v[4]}, {{v[5], v[6]}, v[7]}, {{v[8]}}}, v[0], v[9]);
        const bool critical = v[1] > v[8] && std::fabs(v[9] - std::sqrt(1 - square(v[8] / v[1]))) < 5e-4;
        const float found[]{s.reflected, p.reflected, s.transmitted, p.transmitted, s.absorbed(), p.absorbed()};
        for (int k = 0; k < 6; ++k) {
            ASSERT_NEAR(found[k], v[10 + k], critical ? 1e-3 : 5e-5) << line;
            worst[critical] = std::max(worst[critical], double(std::fabs(found[k] - v[10 + k])));
        }
    }
    EXPECT_GT(rows, 0);
    fmt::print("{} rows: within {:.1e}, and {:.1e} beside the critical angle\n", rows, worst[0], worst[1]);
}

PmtCategory category_of(const Stack& stack, const char* ids) {
    PmtCategory category{
        .name = ids, .qe = {{2, 4}, {0.1, 0.3}}, .ce_theta = {{0, 90}, {1, 0.7}}, .ids = parse_ids(ids)};
    for (const Film& film : stack)
        category.layers.push_back(
            {"", PmtCurve::constant(film.index.re), PmtCurve::constant(film.index.im), film.thickness});
    return category;
}

/// Stacks of two, one and three films, so that the shorter ones are padded.
std::vector<Stack> tube_stacks() {
    return {hamamatsu(),
            {{{1.5f}}, {{2.7f, 1.5f}, 26}, {{1}}},
            {{{1.47f}}, {{1.7f}, 50}, {{2.1f, 0.05f}, 10}, {{1.9f, 1.7f}, 19}, {{1}}}};
}

PmtSettings three_tubes() {
    const std::vector<Stack> stacks = tube_stacks();
    PmtSettings model{.categories = {{.name = "small", .qe = PmtCurve::constant(0.25), .ids = parse_ids("50-59")},
                                     category_of(stacks[0], "0"),
                                     category_of(stacks[1], "1"),
                                     category_of(stacks[2], "2")}};
    model.categories[2].qe_scale = 1.5;
    return model;
}

LUCERNA_BACKEND_SUITE(Scans);

TEST_P(Scans, PowersAndAmplitudesMatchTheRecursionFromBothSides) {
    Scanner scanner(backend(), three_tubes());
    ScanSettings settings;
    settings.ids = {0, 1, 2};
    settings.mus = {-1, -0.9f, -0.5f, -0.1f, 0.1f, 0.5f, 0.9f};
    settings.s_fraction = 0.25f;
    const std::vector<float> art = scanner.run(ScanKind::art, settings), comp = scanner.run(ScanKind::comp, settings),
                             atqc = scanner.run(ScanKind::atqc, settings);
    for (std::size_t i = 0; i < 3 * settings.mus.size(); ++i) {
        const std::size_t tube = i / settings.mus.size();
        const float mu = settings.mus[i % settings.mus.size()];
        const Stack forward = tube_stacks()[tube], stack = mu < 0 ? forward : reversed(forward);
        const Amplitudes s = parratt(stack, 440, std::fabs(mu), true), p = parratt(stack, 440, std::fabs(mu), false);
        const double reflected = 0.25 * s.reflected + 0.75 * p.reflected;
        const double transmitted = 0.25 * s.transmitted + 0.75 * p.transmitted;
        EXPECT_NEAR(art[16 * i + 4], s.reflected, 1e-5);
        EXPECT_NEAR(art[16 * i + 9], p.transmitted, 1e-5);
        EXPECT_NEAR(art[16 * i + 3], 1 - reflected - transmitted, 1e-5);

        const auto amplitude = [&](int k) { return Exact(comp[32 * i + 8 + 2 * k], comp[32 * i + 9 + 2 * k]); };
        EXPECT_LT(std::abs(amplitude(0) - s.r), 2e-5);
        EXPECT_LT(std::abs(amplitude(1) - p.r), 2e-5);
        EXPECT_LT(std::abs(amplitude(2) - s.t), 2e-5);
        EXPECT_LT(std::abs(amplitude(3) - p.t * double(stack.front().index.re / stack.back().index.re)), 2e-5);

        const Amplitudes normal = parratt(forward, 440, 1, true);
        const double qe = (tube == 1 ? 1.5 : 1) * (0.1 * kHc / 440 - 0.1);
        EXPECT_NEAR(atqc[4 * i + 1], transmitted / (reflected + transmitted), 1e-4);
        EXPECT_NEAR(atqc[4 * i + 2], mu < 0 ? qe / (1 - normal.reflected - normal.transmitted) : 0, 1e-5);
        EXPECT_NEAR(atqc[4 * i + 3], 0.8, 1e-5);
    }
}

TEST_P(Scans, AreFiniteAtGrazingAndCriticalAnglesAndInThickFilms) {
    PmtSettings model = three_tubes();
    model.categories.push_back(category_of({{{1.25f}}, {{1}, 100}, {{2.4f, 1.4f}, 1e5}, {{1}}}, "3"));
    Scanner scanner(backend(), model);
    ScanSettings settings;
    settings.ids = {0, 1, 2, 3};
    settings.small_ids = {50};
    settings.mus = {-1, -0.6f, -std::sqrt(1 - 1 / 2.25f), -1e-8f, -0.0f, 0, 1e-8f, 1};
    for (const ScanTraits& traits : scan_kinds()) {
        const std::vector<float> values = scanner.run(traits.kind, settings);
        EXPECT_FALSE(values.empty());
        EXPECT_TRUE(std::ranges::all_of(values, [](float x) { return std::isfinite(x); })) << traits.name;
    }
}

TEST_P(Scans, RefuseAnIdOutsideTheModelOrOfTheOtherSize) {
    const Scanner scanner(backend(), three_tubes());
    EXPECT_THROW(scanner.tubes({3}, false), InputError);
    EXPECT_THROW(scanner.tubes({50}, false), InputError);
    EXPECT_THROW(scanner.tubes({0}, true), InputError);
    EXPECT_EQ(scanner.tubes({59}, true).at(0).category, 3U);
}

}  // namespace
}  // namespace lucerna
