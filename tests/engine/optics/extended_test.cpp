// Measured, dichroic and coated surfaces, against closed forms and small tables that are made here.
#include <zlib.h>

#include <complex>
#include <fstream>

#include <fmt/format.h>

#include "core/error.hpp"
#include "gdml/surface_words.hpp"
#include "tests/engine/optics/fixtures.hpp"
#include "tests/support/backends.hpp"

namespace lucerna::test {
namespace {

LUCERNA_BACKEND_SUITE(ExtendedSurfaces);

/// Comes down on the plane z = 0, going towards +x. S light has its field along y.
Trials light_at(double degrees, double wavelength = 400, bool s_light = true) {
    const DVec3 direction{std::sin(degrees * kPi / 180), 0, -std::cos(degrees * kPi / 180)}, s{0, 1, 0};
    return Trials(kTrials,
                  {{to_float(direction), to_float(s_light ? s : cross(direction, s)), float(wavelength)}, {0, 0, 1}});
}

Trials visit(Backend& backend, const OpticalSurface& surface, const Trials& start, float near_index = 1.5,
             float far_index = 1, const OpticsOptions& options = {}) {
    const Loaded loaded(backend, {.surfaces = {surface}}, options);
    return run_trials(backend, MeetBoundary<true>{loaded.view, {{}, near_index, far_index, false, 0}}, start);
}

OpticalSurface measured(OpticalSurface::Type type, const std::string& finish, Properties properties) {
    OpticalSurface surface{.name = "wrap", .type = type, .properties = std::move(properties)};
    set_finish(surface, std::ranges::find(surface_finish_words(), finish) - surface_finish_words().begin());
    return surface;
}

/// A folder of tables in Geant4's format.
class TableFolder {
public:
    TableFolder() { std::filesystem::create_directories(options.real_surface_data); }
    TableFolder(const TableFolder&) = delete;
    TableFolder& operator=(const TableFolder&) = delete;
    ~TableFolder() { std::filesystem::remove_all(options.real_surface_data); }

    void add(const std::string& name, std::size_t count, const std::function<double(std::size_t)>& number) const {
        std::string text;
        for (std::size_t i = 0; i < count; ++i) {
            const double value = number(i);
            text += value == 0 ? "0\n" : fmt::format("{}\n", value);
        }
        uLongf size = compressBound(text.size());
        std::string packed(size, '\0');
        compress2(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(text.data()),
                  text.size(), 1);
        std::ofstream(options.real_surface_data / name, std::ios::binary).write(packed.data(), std::streamsize(size));
    }

    OpticsOptions options{.real_surface_data =
                              std::filesystem::path(testing::TempDir()) / fmt::format("lucerna-tables-{}", getpid())};
};

TEST_P(ExtendedSurfaces, ALookUpTableGivesItsDirectionsAndTheSurfaceItsChances) {
    // At 30 degrees: the mirror direction has a quarter of the weight, and one out of the plane the rest. The rows
    // that Geant4 never draws, and the one along the surface, have weight too.
    const TableFolder folder;
    folder.add("PolishedTeflon.z", std::size_t{37} * 45 * 91, [](std::size_t i) {
        const std::size_t incidence = i % 91, polar = i / 91 % 45, azimuth = i / 91 / 45;
        if (polar == 0 || polar == 44 || azimuth == 36) return 1.0;
        return incidence != 30 ? 0 : polar == 15 && azimuth == 18 ? 0.25 : polar == 25 && azimuth == 24 ? 0.75 : 0;
    });
    const Trials ended =
        visit(backend(),
              measured(OpticalSurface::Type::lut, "polishedteflonair",
                       {flat("REFLECTIVITY", 0.8), flat("TRANSMITTANCE", 0.1), flat("EFFICIENCY", 0.5)}),
              light_at(29.6), 1.5, 1, folder.options);
    EXPECT_TRUE(has_fraction(ended, Flag::transmit, 0.1));
    EXPECT_TRUE(has_fraction(ended, Flag::detect, 0.05));
    const Trials reflected = with_flag(ended, Flag::specular_reflect);
    const double theta = 10 * kPi / 180, phi = 30 * kPi / 180;
    const DVec3 mirror{0.5, 0, std::sqrt(0.75)},
        aside{-std::cos(phi) * std::sin(theta), std::sin(phi), std::cos(phi) * std::cos(theta)};
    EXPECT_LT(worst(reflected,
                    [&](const Trial& t) {
                        return min(distance(t.light.direction, mirror), distance(t.light.direction, aside));
                    }),
              1e-5);
    const auto mirrored_count =
        std::ranges::count_if(reflected, [](const Trial& t) { return t.light.direction.x > 0; });
    EXPECT_TRUE(is_binomial(mirrored_count, ended.size(), 0.2));
    EXPECT_LT(worst(reflected, transverse_error), 1e-5);
}

TEST_P(ExtendedSurfaces, ADavisTableReflectsByTheBlockBeforeAndCrossesByItsOwn) {
    const TableFolder folder;
    folder.add("Rough_LUTR.z", 91, [](std::size_t degree) { return double(degree) / 100; });
    folder.add("Rough_LUT.z", std::size_t{182} * 40'000, [](std::size_t i) {
        const std::size_t block = i / 40'000, place = i % 40'000;
        return place > 1 ? 0 : place == 0 ? -0.5 : block < 91 ? 0.01 * double(block) : 3 - 0.01 * double(block - 91);
    });
    const auto direction = [](double beta) {
        return DVec3{std::sin(beta) * std::cos(0.5), -std::sin(beta) * std::sin(0.5), std::cos(beta)};
    };
    const Trials ended =
        visit(backend(), measured(OpticalSurface::Type::lut_davis, "Rough_LUT", {flat("REFLECTIVITY", 0)}),
              light_at(40.9), 1.5, 0, folder.options);
    EXPECT_TRUE(has_fraction(ended, Flag::specular_reflect, 0.4));
    EXPECT_LT(worst(with_flag(ended, Flag::specular_reflect),
                    [&](const Trial& t) {
                        return distance(t.light.direction, direction(0.39)) + distance(t.light.polarisation, {0, 1, 0});
                    }),
              1e-4);
    EXPECT_LT(worst(with_flag(ended, Flag::transmit),
                    [&](const Trial& t) { return distance(t.light.direction, direction(2.6)); }),
              1e-4);

    const Trials stopped =
        visit(backend(), measured(OpticalSurface::Type::lut_davis, "Rough_LUT", {flat("EFFICIENCY", 0.25)}),
              light_at(40.9), 1.5, 1, folder.options);
    EXPECT_TRUE(has_fraction(stopped, Flag::detect, 0.15));
    EXPECT_TRUE(has_fraction(stopped, Flag::surface_absorb, 0.45));
}

TEST_P(ExtendedSurfaces, AFinishWithNoTableIsRefusedWithItsRemedy) {
    const auto refusal = [](const OpticalSurface& surface, const char* folder) -> std::string {
        try {
            const Optics optics({.surfaces = {surface}}, {.real_surface_data = folder});
        } catch (const InputError& error) {
            return error.what();
        }
        return "";
    };
    EXPECT_TRUE(mentions({refusal(measured(OpticalSurface::Type::lut, "etchedair", {}), "/")}, "surface.wrap.finish"));
    EXPECT_TRUE(mentions({refusal(measured(OpticalSurface::Type::lut, "etchedtioair", {}), "/no/such")},
                         "geant4-data-realsurface"));
    EXPECT_TRUE(
        mentions({refusal(measured(OpticalSurface::Type::coated, "polished", {}), "")}, "surface.wrap.COATEDRINDEX"));
    EXPECT_NO_THROW(Optics({.surfaces = {measured(OpticalSurface::Type::lut, "etchedtioair", {})}},
                           {.real_surface_data = "/no/such"}, {false}));
}

TEST_P(ExtendedSurfaces, AFilterIsBilinearAndAbsorbsNothing) {
    OpticalSurface filter{.model = OpticalSurface::Model::dichroic,
                          .type = OpticalSurface::Type::dichroic,
                          .properties = {flat("REFLECTIVITY", 0)},
                          .filter = {{400, 500}, {10, 50}, {0.1, 0.9, 0.3, 0.5}}};
    const Trials ended = visit(backend(), filter, light_at(19.6, 425));
    const double passing = 0.75 * 0.3 + 0.25 * 0.35;
    EXPECT_TRUE(has_fraction(ended, Flag::transmit, passing));
    EXPECT_TRUE(has_fraction(ended, Flag::specular_reflect, 1 - passing));
    EXPECT_LT(worst(ended, [](const Trial& t) { return t.light.direction.x - std::sin(19.6 * kPi / 180); }), 1e-6);
    EXPECT_TRUE(has_fraction(visit(backend(), filter, light_at(80, 700)), Flag::transmit, 0.5));

    filter.finish = OpticalSurface::Finish::ground;
    const Trials diffuse = with_flag(visit(backend(), filter, light_at(0, 300)), Flag::diffuse_reflect);
    EXPECT_TRUE(is_binomial(diffuse.size(), kTrials, 0.9));
    EXPECT_TRUE(follows(diffuse, [](const Trial& t) { return t.light.direction.z; }, [](double z) { return z * z; }));
}

/// Airy's formula for one film.
double film_reflectance(double n1, double film, double n2, double thickness_nm, double degrees, bool s_light) {
    using Z = std::complex<double>;
    const auto cosine = [&](double n) { return std::sqrt(Z(1 - square(n1 * std::sin(degrees * kPi / 180) / n))); };
    const auto r = [&](double a, double b) {
        return s_light ? (a * cosine(a) - b * cosine(b)) / (a * cosine(a) + b * cosine(b))
                       : (b * cosine(a) - a * cosine(b)) / (b * cosine(a) + a * cosine(b));
    };
    const Z phase = std::exp(Z(0, 4 * kPi * film * thickness_nm / 400) * cosine(film));
    return std::norm((r(n1, film) + r(film, n2) * phase) / (1.0 + r(n1, film) * r(film, n2) * phase));
}

TEST_P(ExtendedSurfaces, ACoatingReflectsAsAirySaysAndLightTunnelsThroughIt) {
    const auto coating = [](double index, Properties more = {}) {
        more.insert(more.end(), {flat("COATEDRINDEX", index), constant("COATEDTHICKNESS", 70e-6)});
        return OpticalSurface{.type = OpticalSurface::Type::coated, .properties = more};
    };
    for (const bool s_light : {true, false}) {
        for (const auto& [index, degrees] : {std::pair{2.1, 0.0}, {2.1, 50.0}, {1.1, 60.0}}) {
            const Trials ended = visit(backend(), coating(index), light_at(degrees, 400, s_light), 1.5, 1.6);
            EXPECT_TRUE(
                has_fraction(ended, Flag::boundary_reflect, film_reflectance(1.5, index, 1.6, 70, degrees, s_light)))
                << degrees;
            EXPECT_LT(worst(with_flag(ended, Flag::transmit),
                            [angle = degrees](const Trial& t) {
                                return 1.6 * t.light.direction.x - 1.5 * std::sin(angle * kPi / 180);
                            }),
                      1e-5);
            EXPECT_LT(worst(ended, length_error) + worst(ended, transverse_error), 1e-5);
        }
    }
    EXPECT_TRUE(has_fraction(
        visit(backend(), coating(1.1, {constant("COATEDFRUSTRATEDTRANSMISSION", 0)}), light_at(60), 1.5, 1.6),
        Flag::boundary_reflect, 1));
    EXPECT_TRUE(has_fraction(visit(backend(), coating(2.1), light_at(60), 1.5, 1), Flag::boundary_reflect, 1));
    EXPECT_LT(worst(visit(backend(), coating(2.1), light_at(40), 1.5, 1.5), length_error), 1e-5);
    EXPECT_TRUE(has_fraction(visit(backend(), coating(2.1, {flat("EFFICIENCY", 0.5)}), light_at(0), 1.5, 1.6),
                             Flag::detect, 0.5 * (1 - film_reflectance(1.5, 2.1, 1.6, 70, 0, true))));
}

}  // namespace
}  // namespace lucerna::test
