// Photons that the CPU steps in packets end as those that it flies one by one, which it does when it records them.
#include <random>

#include <fmt/format.h>

#include "core/lanes.hpp"
#include "tests/support/cell.hpp"
#include "transport/cpu/packet_volumes.hpp"

namespace lucerna::test {
namespace {

constexpr std::string_view kSurfaces = R"(
    <opticalsurface name="metal" model="glisur" finish="polished" type="dielectric_metal">
      <property name="REFLECTIVITY" ref="more"/><property name="EFFICIENCY" ref="some"/></opticalsurface>
    <opticalsurface name="film" model="glisur" finish="polished" type="dielectric_dielectric">
      <property name="REFLECTIVITY" ref="more"/><property name="TRANSMITTANCE" ref="some"/></opticalsurface>
    <opticalsurface name="ground" model="unified" finish="ground" type="dielectric_dielectric" value="0.2"/>)";

class Packets : public testing::Test {
protected:
    void SetUp() override {
        if (!has_avx2()) GTEST_SKIP() << "this processor has no AVX2";
    }

    /// Returns the steps taken in packets.
    static std::uint64_t expect_same_ends(const std::string& gdml, const SceneSettings& settings = {}) {
        const auto scene =
            std::make_shared<const Scene>(std::make_shared<const Model>(parse_gdml(gdml, "t")), settings);
        EXPECT_GE(PacketVolumes(*scene).size(), 2U);
        const auto backend = make_cpu_backend(1);
        EventRunner runner(*backend, scene);
        EventInput input = flash({1500, 37, 300, 5, 200});
        const Torch wide{.centre = {}, .radius = 150, .shape = TorchShape::disc};
        input.add(make_genstep(Gencode::torch, 0, wide), 1000);

        const Event together = run_event(runner, input, {.max_bounce = 20, .save = {Array::photon}});
        const Event alone = run_event(runner, input, {.max_bounce = 20, .save = {Array::photon, Array::seq}});
        EXPECT_TRUE(together.bytes.at(Array::photon) == alone.bytes.at(Array::photon)) << gdml;
        EXPECT_TRUE(together.result.tallies == alone.result.tallies) << gdml;
        EXPECT_EQ(alone.result.packet_steps, 0U);
        return together.result.packet_steps;
    }

    template <class Choice>
    Choice one_of(std::initializer_list<Choice> choices) {
        return choices.begin()[random_() % choices.size()];
    }

    /// A box, a ball, an ellipsoid or a can, which fits a cube of this half size.
    std::string solid(const std::string& name, double half) {
        return fmt::format(
            fmt::runtime(
                one_of({R"(<box name="{0}" x="{2}" y="{2}" z="{2}"/>)", R"(<orb name="{0}" r="{1}"/>)",
                        R"(<ellipsoid name="{0}" ax="{1}" by="0.9*{1}" cz="{1}" zcut1="-0.8*{1}" zcut2="0.8*{1}"/>)",
                        R"(<tube name="{0}" rmax="{1}" z="{2}" deltaphi="7"/>)"})),
            name, half, 2 * half);
    }

    std::string volume(const std::string& name, std::string_view daughters = "") {
        return fmt::format(R"(<volume name="{0}"><materialref ref="{1}"/><solidref ref="{0}"/>{2}</volume>)", name,
                           one_of({"Air", "Glass", "Water", "Water"}), daughters);
    }

    static std::string placed(const std::string& name, DVec3 at, double turn = 0) {
        return fmt::format(R"(<physvol><volumeref ref="{}"/><position name="p" x="{}" y="{}" z="{}"/>
                              <rotation name="r" x="{}"/></physvol>)",
                           name, at.x, at.y, at.z, turn);
    }

    static std::string skin(const std::string& name, std::string_view surface) {
        if (surface.empty()) return "";
        return fmt::format(R"(<skinsurface name="on{0}" surfaceproperty="{1}"><volumeref ref="{0}"/></skinsurface>)",
                           name, surface);
    }

private:
    std::mt19937 random_{2};
};

/// Cores that lie clear of the tank, touch it or stick out of it, and a pair that touch each other.
TEST_F(Packets, InNestedSolids) {
    std::uint64_t steps = 0;
    for (int trial = 0; trial < 40; ++trial) {
        std::string solids(kSurfaces), structure;
        for (const auto& [name, half] : {std::pair{"World", 400}, {"Tank", 100}, {"Core", 20}, {"Twin", 20}}) {
            solids += solid(name, half);
        }
        structure += volume("Core");
        structure += volume("Twin");
        const double height = one_of({0.0, 0.0, 35.5, 80.0, 90.0}), turn = one_of({0.0, 0.0, 0.3});
        const std::string twin = placed("Twin", {one_of({40.0, 45.0}), 0, height});
        structure += volume("Tank", placed("Core", {0, 0, height}, turn) + twin);
        structure += volume("World", placed("Tank", {one_of({0.0, 3.3, 99.5}), 0, 0}));
        structure += skin("Tank", one_of({"", "", "metal", "film", "ground"}));
        structure += skin("Core", one_of({"", "metal", "film"}));
        steps += expect_same_ends(gdml_with(solids, structure), {.sensors = {one_of({"efficiency", "Twin"})}});
    }
    EXPECT_GT(steps, 40 * 3000U);
}

/// From balls so small that a ray meets few boxes, to balls that touch.
TEST_F(Packets, AmongManyDaughters) {
    for (const double radius : {1.0, 4.0, 9.0, 15.0}) {
        std::string balls;
        for (int i = 0; i < 11 * 11 * 11; ++i) {
            const std::array index{i % 11, i / 11 % 11, i / 121};
            balls += placed("Ball", 30.0 * DVec3{index[0] - 4.5, index[1] - 4.5, index[2] - 4.5}, 0.1 * i);
        }
        std::string solids = solid("Ball", radius);
        solids += solid("Tank", 400);
        solids += solid("World", 800);
        std::string structure = volume("Ball");
        structure += volume("Tank", balls);
        structure += volume("World", placed("Tank", {}));
        EXPECT_GT(expect_same_ends(gdml_with(solids, structure)), 3000U);
    }
}

}  // namespace
}  // namespace lucerna::test
