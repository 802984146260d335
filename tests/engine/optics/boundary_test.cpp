#include <complex>

#include "tests/engine/optics/fixtures.hpp"
#include "tests/support/backends.hpp"

namespace lucerna::test {
namespace {

using Finish = OpticalSurface::Finish;
using Model = OpticalSurface::Model;
using Type = OpticalSurface::Type;
using Complex = std::complex<double>;

constexpr Vec3 kUp{0, 0, 1};
constexpr double kDegree = kPi / 180;

/// Comes down on the plane z = 0 at 3 eV. `psi` is 0 for S light, whose field is along -y, and a right angle for P.
Trial arriving(double theta, double psi = 0) {
    const DVec3 direction{std::sin(theta), 0, -std::cos(theta)}, s{0, -1, 0};
    const DVec3 field = std::cos(psi) * s + std::sin(psi) * cross(direction, s);
    return {{to_float(direction), to_float(field), float(kHc / 3)}, kUp};
}

Trials beam(double theta, double psi = 0) { return Trials(kTrials, arriving(theta, psi)); }

OpticalSurface surface(Model model, Finish finish, Type type, double value, Properties properties) {
    return {"film0x1f", model, finish, type, value, std::move(properties), "a.gdml:9"};
}

Boundary between(float near_index, float far_index, std::uint32_t surface = 0) {
    return {kUp, near_index, far_index, false, surface};
}

template <bool FullPhysics = true>
Trials meet(Backend& backend, const OpticalSurface& film, const Boundary& boundary, const Trials& start) {
    const Loaded loaded(backend, {.surfaces = {film}});
    return run_trials(backend, MeetBoundary<FullPhysics>{loaded.view, boundary}, start);
}

/// Textbook amplitudes of reflection.
struct Amplitudes {
    Amplitudes(Complex n1, Complex n2, double theta) {
        const Complex c1 = std::cos(theta), c2 = std::sqrt(1.0 - square(n1 / n2 * std::sin(theta)));
        s = (n1 * c1 - n2 * c2) / (n1 * c1 + n2 * c2);
        p = (n2 * c1 - n1 * c2) / (n2 * c1 + n1 * c2);
    }
    double reflectance(double psi) const { return std::norm(s * std::cos(psi)) + std::norm(p * std::sin(psi)); }
    Complex s, p;
};

double rise(const Trial& trial) { return trial.light.direction.z; }

double departure(const Trials& trials, DVec3 direction, DVec3 polarisation) {
    return worst(trials, [&](const Trial& trial) {
        return distance(trial.light.direction, direction) + distance(trial.light.polarisation, polarisation);
    });
}

double change(const Trials& trials, const Trial& start) {
    return departure(trials, to_double(start.light.direction), to_double(start.light.polarisation));
}

double mirror_error(const Trials& trials, const Trial& start) {
    const Vec3 d = start.light.direction, e = start.light.polarisation;
    return departure(trials, {d.x, d.y, -d.z}, {-e.x, -e.y, e.z});
}

Properties lossy() { return {flat("REFLECTIVITY", 0.6), flat("TRANSMITTANCE", 0.1), flat("EFFICIENCY", 0.25)}; }

Properties mixed() {
    return {flat("SPECULARSPIKECONSTANT", 0.2), flat("SPECULARLOBECONSTANT", 0.4), flat("BACKSCATTERCONSTANT", 0.1)};
}

LUCERNA_BACKEND_SUITE(Boundaries);

TEST_P(Boundaries, BareInterfaceFollowsFresnelAndSnell) {
    for (const auto& [n1, n2] : {std::pair{1.0f, 1.5f}, {1.5f, 1.33f}}) {
        for (const auto& [degrees, psi] : {std::pair{10.0, 0.0}, {40.0, 0.7}, {60.0, 1.2}, {30.0, -0.7}}) {
            const double theta = degrees * kDegree, sine = n1 / double(n2) * std::sin(theta);
            const Trials out = meet<false>(backend(), {}, between(n1, n2, kNone), beam(theta, psi));
            const Amplitudes r(n1, n2, theta);
            EXPECT_TRUE(has_fraction(out, Flag::boundary_reflect, r.reflectance(psi)));

            // The sign of the P part is lost, as in Geant4.
            const auto field = [psi](DVec3 direction, Complex s, Complex p) {
                const DVec3 axis{0, -1, 0};
                return normalize(s.real() * std::cos(psi) * axis +
                                 p.real() * std::abs(std::sin(psi)) * cross(direction, axis));
            };
            const DVec3 back{std::sin(theta), 0, std::cos(theta)}, on{sine, 0, -std::sqrt(1 - sine * sine)};
            EXPECT_LT(departure(with_flag(out, Flag::boundary_reflect), back, field(back, r.s, r.p)), 1e-5);
            const DVec3 passed = field(on, 1.0 + r.s, (1.0 + r.p) * double(n1) / double(n2));
            EXPECT_LT(departure(with_flag(out, Flag::transmit), on, passed), 1e-5);
        }
    }
}

TEST_P(Boundaries, SpecialAngles) {
    const Trials brewster = meet(backend(), {}, between(1, 1.5, kNone), beam(std::atan(1.5), kPi / 2));
    EXPECT_TRUE(has_fraction(brewster, Flag::transmit, 1));

    const Trials total = meet(backend(), {}, between(1.5, 1, kNone), beam(42 * kDegree, 0.5));
    EXPECT_TRUE(has_fraction(total, Flag::boundary_reflect, 1));
    EXPECT_LT(mirror_error(total, arriving(42 * kDegree, 0.5)), 1e-6);

    const Trials normal = meet(backend(), {}, between(1, 1.5, kNone), beam(0));
    EXPECT_TRUE(has_fraction(normal, Flag::boundary_reflect, 0.04));
    EXPECT_LT(change(with_flag(normal, Flag::transmit), arriving(0)), 1e-6);
    EXPECT_LT(departure(with_flag(normal, Flag::boundary_reflect), {0, 0, 1}, {0, 1, 0}), 1e-6);

    const Trials matched = meet(backend(), {}, between(1.47f, 1.47f, kNone), beam(kPi / 2 - 1e-5));
    EXPECT_TRUE(has_fraction(matched, Flag::transmit, 1));
}

TEST_P(Boundaries, PolishedMetalDetectsOnlyWhatItAbsorbs) {
    Properties properties = lossy();
    properties[0] = {"REFLECTIVITY", {2, 4}, {0.4, 0.8}};
    const auto metal = surface(Model::unified, Finish::polished, Type::metal, 0.3, properties);
    const Trial start = arriving(0.6, 0.4);
    const Trials out = meet<false>(backend(), metal, between(1, 0), Trials(kTrials, start));
    EXPECT_TRUE(has_fraction(out, Flag::specular_reflect, 0.6));
    EXPECT_TRUE(has_fraction(out, Flag::transmit, 0.1));
    EXPECT_TRUE(has_fraction(out, Flag::detect, 0.3 * 0.25));
    EXPECT_LT(mirror_error(with_flag(out, Flag::specular_reflect), start), 1e-6);
    for (const Flag flag : {Flag::transmit, Flag::detect, Flag::surface_absorb}) {
        EXPECT_EQ(change(with_flag(out, flag), start), 0);
    }

    const auto sensor = surface(Model::glisur, Finish::polished, Type::metal, 1, {flat("EFFICIENCY", 1)});
    EXPECT_TRUE(has_fraction(meet<false>(backend(), sensor, between(1.33f, 0), beam(0)), Flag::specular_reflect, 1));
}

TEST_P(Boundaries, DielectricReflectivityIsTheChanceOfFresnel) {
    const auto film = surface(Model::unified, Finish::polished, Type::dielectric, 0, lossy());
    const Trials out = meet<false>(backend(), film, between(1, 1.5), beam(1.2));
    const double reflectance = Amplitudes(1, 1.5, 1.2).reflectance(0);
    EXPECT_TRUE(has_fraction(out, Flag::boundary_reflect, 0.6 * reflectance));
    EXPECT_TRUE(has_fraction(out, Flag::transmit, 0.6 * (1 - reflectance) + 0.1));
    EXPECT_TRUE(has_fraction(out, Flag::detect, 0.3 * 0.25));
}

TEST_P(Boundaries, SameMaterialAndMissingIndex) {
    const Properties black{flat("REFLECTIVITY", 0), flat("EFFICIENCY", 1)};
    const auto film = surface(Model::unified, Finish::ground, Type::dielectric, 0.1, black);
    const auto paint = surface(Model::unified, Finish::ground_front_painted, Type::dielectric, 0, black);
    const auto gapless = surface(Model::unified, Finish::ground_back_painted, Type::dielectric, 0, black);
    const Boundary same{kUp, 1.5, 1.5, true, 0};
    const auto flag_at = [](const OpticalSurface& at, const Boundary& boundary) {
        return meet(backend(), at, boundary, {arriving(0.3)})[0].flag;
    };
    EXPECT_EQ(flag_at(film, between(1, 1.5)), Flag::detect);
    EXPECT_EQ(flag_at(film, same), Flag::transmit);
    EXPECT_EQ(flag_at(film, between(1, 0)), Flag::surface_absorb);
    EXPECT_EQ(flag_at(paint, same), Flag::detect);
    EXPECT_EQ(flag_at(paint, between(1, 0)), Flag::detect);
    EXPECT_EQ(flag_at(paint, between(0, 1)), Flag::surface_absorb);
    EXPECT_EQ(flag_at(gapless, between(1, 1)), Flag::surface_absorb);
}

TEST_P(Boundaries, GroundFrontPaintIsLambertian) {
    Properties properties = mixed();
    properties.push_back(flat("REFLECTIVITY", 0.9));
    const auto paint = surface(Model::unified, Finish::ground_front_painted, Type::dielectric, 0.3, properties);
    const Trials out = meet(backend(), paint, between(1.5, 0), beam(1, 0.3));
    EXPECT_TRUE(has_fraction(out, Flag::diffuse_reflect, 0.9));
    const Trials diffuse = with_flag(out, Flag::diffuse_reflect);
    EXPECT_TRUE(follows(diffuse, rise, square<double>));
    const auto azimuth = [](const Trial& trial) {
        return std::atan2(trial.light.direction.y, trial.light.direction.x);
    };
    EXPECT_TRUE(follows(diffuse, azimuth, [](double phi) { return 0.5 + phi / kTwoPi; }));
    EXPECT_LT(worst(diffuse, transverse_error), 1e-5);
}

TEST_P(Boundaries, UnifiedConstantsShareOutReflections) {
    // Facets this slight are all beyond the critical angle, and none sends a photon back into the surface.
    for (const Type type : {Type::metal, Type::dielectric}) {
        const Trial start = arriving(0.8, 0.3);
        const auto ground = surface(Model::unified, Finish::ground, type, 0.02, mixed());
        const Trials out = meet(backend(), ground, between(2, 1), Trials(kTrials, start));
        EXPECT_TRUE(has_fraction(out, Flag::diffuse_reflect, 0.3));
        EXPECT_TRUE(has_fraction(out, Flag::specular_reflect, 0.7));
        const auto spike = [&](const Trial& trial) { return mirror_error({trial}, start) < 1e-5; };
        const auto back = [&](const Trial& trial) {
            return departure({trial}, -to_double(start.light.direction), -to_double(start.light.polarisation)) < 1e-5;
        };
        EXPECT_TRUE(is_binomial(std::ranges::count_if(out, spike), kTrials, 0.2));
        EXPECT_TRUE(is_binomial(std::ranges::count_if(out, back), kTrials, 0.1));
    }
}

TEST_P(Boundaries, FacetsHaveTheirModelsTilts) {
    // At normal incidence a facet turns the photon by twice its tilt.
    const auto tilt = [](const Trial& trial) {
        return 0.5 * std::atan2(std::hypot(trial.light.direction.x, trial.light.direction.y), rise(trial));
    };
    constexpr double kSigma = 0.15;
    const auto lobe = surface(Model::unified, Finish::ground, Type::metal, kSigma, {flat("SPECULARLOBECONSTANT", 1)});
    const auto integral = [](double to) {
        double sum = 0;
        for (int i = 0; i < 64; ++i) {
            const double alpha = (i + 0.5) * to / 64;
            sum += std::exp(-0.5 * square(alpha / kSigma)) * min(std::sin(alpha), 4 * kSigma) * to / 64;
        }
        return sum;
    };
    const double whole = integral(6 * kSigma);
    EXPECT_TRUE(follows(meet(backend(), lobe, between(1, 0), beam(0)), tilt,
                        [&](double alpha) { return integral(alpha) / whole; }));

    // Of a ball of radius r whose centre is a unit away, the fraction outside a cone is cos (1 - sin^2 / r^2)^(3/2).
    const auto glisur = surface(Model::glisur, Finish::ground, Type::metal, 0.6, {});
    const auto in_cone = [](double alpha) {
        return 1 - std::cos(alpha) * std::pow(max(1 - square(std::sin(alpha) / 0.4), 0.0), 1.5);
    };
    EXPECT_TRUE(follows(meet(backend(), glisur, between(1, 0), beam(0)), tilt, in_cone));
}

TEST_P(Boundaries, BackPaintSumsTheBouncesInItsGap) {
    const double theta = 0.6, paint = 0.7, face = Amplitudes(1.8, 1.1, theta).reflectance(0);
    const Properties properties{flat("RINDEX", 1.1), flat("REFLECTIVITY", paint), flat("SPECULARLOBECONSTANT", 1)};
    const auto wrap = surface(Model::unified, Finish::polished_back_painted, Type::dielectric, 0, properties);
    const Trials out = meet(backend(), wrap, between(1.8f, 0), beam(theta));
    EXPECT_TRUE(has_fraction(out, Flag::specular_reflect, face));
    EXPECT_TRUE(has_fraction(out, Flag::boundary_reflect, square(1 - face) * paint / (1 - face * paint)));
    EXPECT_TRUE(has_fraction(out, Flag::transmit, 0));
    EXPECT_EQ(change(with_flag(out, Flag::surface_absorb), arriving(theta)), 0);

    const auto diffuse =
        surface(Model::glisur, Finish::ground_back_painted, Type::dielectric, 1, {flat("RINDEX", 1.5)});
    const Trials matched = meet(backend(), diffuse, between(1.5, 0), beam(theta));
    EXPECT_TRUE(has_fraction(matched, Flag::boundary_reflect, 1));
    EXPECT_TRUE(follows(matched, rise, square<double>));
}

TEST_P(Boundaries, ComplexIndexSetsTheReflectivity) {
    Properties copper{flat("REALRINDEX", 0.47), flat("IMAGINARYRINDEX", 2.81)};
    for (const auto& [theta, psi] : {std::pair{0.0, 0.0}, {1.2, 0.0}, {1.2, kPi / 2}, {0.7, 0.8}}) {
        const auto metal = surface(Model::unified, Finish::polished, Type::metal, 0, copper);
        const Trials out = meet(backend(), metal, between(1.45f, 0), beam(theta, psi));
        EXPECT_TRUE(has_fraction(out, Flag::specular_reflect, Amplitudes(1.45, {0.47, 2.81}, theta).reflectance(psi)));
        EXPECT_LT(mirror_error(with_flag(out, Flag::specular_reflect), arriving(theta, psi)), 1e-6);
    }
    copper.push_back(flat("REFLECTIVITY", 0.3));
    const auto given = surface(Model::unified, Finish::polished, Type::metal, 0, copper);
    EXPECT_TRUE(has_fraction(meet(backend(), given, between(1, 0), beam(0)), Flag::specular_reflect, 0.3));
}

TEST_P(Boundaries, MicroRoughnessScattersByRayleighsCriterion) {
    const auto rough =
        surface(Model::glisur, Finish::polished, Type::dielectric, 1, {constant("SURFACEROUGHNESS", 3e-5)});
    const double kept = std::exp(-square(4 * kPi * 30 * 1.5 * std::cos(1.0) / (kHc / 3)));
    const Trials out = meet(backend(), rough, between(1.5, 1), beam(1));
    EXPECT_TRUE(has_fraction(out, Flag::boundary_reflect, kept));
    EXPECT_TRUE(has_fraction(out, Flag::diffuse_reflect, 1 - kept));
}

/// Photons on planes of any slope, at and around normal, critical and grazing incidence.
Trials awkward_arrivals(std::size_t count) {
    const double critical = std::asin(1 / 1.5);
    const double angles[] = {0, 3e-5, 6e-5, 1e-3, 0.3, critical, critical - 1e-7, 1.2, kPi / 2 - 1e-7, kPi / 2};
    Trials trials;
    for (std::size_t i = 0; i < count; ++i) {
        Random random(3, 0, i);
        const Vec3 normal = i % 3 == 0 ? kUp : random.isotropic();
        const double theta = angles[i % std::size(angles)];
        const Vec3 direction = float(std::sin(theta)) * random.transverse(normal) - float(std::cos(theta)) * normal;
        trials.push_back({{direction, random.transverse(direction), 400}, normal});
    }
    return trials;
}

/// How far the photon heads into the side that its flag denies.
double wrong_way(const Trial& trial) {
    if (trial.flag == Flag::detect || trial.flag == Flag::surface_absorb) return 0;
    const double out = dot(to_double(trial.light.direction), to_double(trial.normal));
    return max(trial.flag == Flag::transmit ? out : -out, 0.0);
}

TEST_P(Boundaries, EverySurfaceLeavesUnitVectorsOnTheRightSide) {
    Properties rough = mixed();
    rough.push_back(flat("RINDEX", 1.2));
    const Properties extreme{flat("RINDEX", 1e30), flat("REALRINDEX", 0), flat("IMAGINARYRINDEX", 6e223)};
    Detector detector;
    for (const Type type : {Type::metal, Type::dielectric}) {
        for (const Model model : {Model::glisur, Model::unified}) {
            for (int finish = 0; finish <= int(Finish::look_up_table); ++finish) {
                for (const double value : {0.0, 0.3, 1.0}) {
                    detector.surfaces.push_back(surface(model, Finish(finish), type, value, rough));
                }
                detector.surfaces.push_back(surface(model, Finish(finish), type, -1e30, extreme));
            }
        }
    }
    const Loaded loaded(backend(), detector);
    const Trials start = awkward_arrivals(300);
    for (std::uint32_t i = 0; i < detector.surfaces.size(); ++i) {
        for (const auto& [n1, n2] : {std::pair{1.5f, 1.0f}, {1.0f, 1.5f}, {1.2f, 1.2f}, {1e3f, 1e-3f}, {1e-3f, 1e3f}}) {
            const Trials out = run_trials(backend(), MeetBoundary<true>{loaded.view, between(n1, n2, i)}, start);
            ASSERT_LT(worst(out, length_error), 2e-6) << "surface " << i << " from " << n1;
            ASSERT_EQ(worst(out, wrong_way), 0) << "surface " << i << " from " << n1;
        }
    }
}

TEST_P(Boundaries, BasicPhysicsAgreesWhereItSuffices) {
    const Detector detector{.surfaces = {
                                surface(Model::unified, Finish::polished, Type::metal, 0.2, lossy()),
                                surface(Model::unified, Finish::polished, Type::dielectric, 0.2, lossy()),
                                surface(Model::unified, Finish::polished_front_painted, Type::dielectric, 0, lossy()),
                                surface(Model::glisur, Finish::ground, Type::dielectric, 1, lossy()),
                                surface(Model::unified, Finish::ground, Type::metal, 0.2, {flat("REFLECTIVITY", 0)}),
                                surface(Model::unified, Finish::ground, Type::metal, 0.2, lossy()),
                            }};
    const Loaded loaded(backend(), detector);
    EXPECT_EQ(loaded.optics.physics_needed({}, {true, true, true, true, true, false}), Physics::basic);
    EXPECT_EQ(loaded.optics.physics_needed({}, {false, false, false, false, false, true}), Physics::full);
    const Trials start = awkward_arrivals(5000);
    for (const std::uint32_t i : {0U, 1U, 2U, 3U, 4U, kNone}) {
        const Trials lean = run_trials(backend(), MeetBoundary<false>{loaded.view, between(1.5, 1, i)}, start);
        expect_same(lean, run_trials(backend(), MeetBoundary<true>{loaded.view, between(1.5, 1, i)}, start));
        // Within 4.5e-5 rad of the normal the polarisation is kept, as in Geant4, while the direction turns.
        const auto is_normal = [](const Trial& t) { return length(cross(t.light.direction, t.normal)) < 5e-5; };
        EXPECT_LT(worst(lean, transverse_error), 9e-5);
        EXPECT_LT(worst(lean, [&](const Trial& t) { return is_normal(t) ? 0 : transverse_error(t); }), 2e-6);
    }
}

}  // namespace
}  // namespace lucerna::test
