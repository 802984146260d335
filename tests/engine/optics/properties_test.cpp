#include "optics/properties.hpp"

#include "core/error.hpp"
#include "optics/overrides.hpp"
#include "optics/property_names.hpp"
#include "optics/scintillation.hpp"
#include "tests/engine/optics/fixtures.hpp"

namespace lucerna::test {
namespace {

using Action = Override::Action;
using Target = Override::Target;

TEST(Scintillators, ReadGeant11Names) {
    const Scintillation found =
        scintillation_of({.properties = {constant("SCINTILLATIONYIELD", 24000), constant("RESOLUTIONSCALE", 2),
                                         flat("SCINTILLATIONCOMPONENT1", 1), flat("SCINTILLATIONCOMPONENT2", 1),
                                         flat("SLOWCOMPONENT", 1), constant("SCINTILLATIONYIELD1", 3),
                                         constant("SCINTILLATIONYIELD2", 1), constant("SCINTILLATIONTIMECONSTANT1", 7),
                                         constant("SCINTILLATIONTIMECONSTANT2", 1400),
                                         constant("SCINTILLATIONRISETIME2", 0.5), constant("YIELDRATIO", 0.1)}});
    EXPECT_TRUE(found.emits());
    EXPECT_EQ(found.yield_per_mev, 24000);
    EXPECT_EQ(found.resolution_scale, 2);
    ASSERT_EQ(found.components.size(), 2U);
    EXPECT_EQ(found.components[0].fraction, 0.75);
    EXPECT_EQ(found.components[0].decay_time, 7);
    EXPECT_EQ(found.components[0].rise_time, 0);
    EXPECT_EQ(found.components[1].decay_time, 1400);
    EXPECT_EQ(found.components[1].rise_time, 0.5);
    EXPECT_FALSE(scintillation_of({.properties = {constant("SCINTILLATIONYIELD", 100)}}).emits());
}

TEST(Scintillators, ReadGeant10NamesAndConstantsWrittenAsCurves) {
    Material material{.properties = {{"SCINTILLATIONYIELD", {-1e6, 1e6}, {11522, 11522}},
                                     flat("SLOWCOMPONENT", 1),
                                     constant("FASTTIMECONSTANT", 5),
                                     constant("SLOWTIMECONSTANT", 20),
                                     constant("YIELDRATIO", 0.8)}};
    const Scintillation slow = scintillation_of(material);
    ASSERT_EQ(slow.components.size(), 1U);
    EXPECT_EQ(slow.yield_per_mev, 11522);
    EXPECT_EQ(slow.components[0].fraction, 1);
    EXPECT_EQ(slow.components[0].decay_time, 20);

    material.properties.push_back(flat("FASTCOMPONENT", 1));
    const Scintillation both = scintillation_of(material);
    ASSERT_EQ(both.components.size(), 2U);
    EXPECT_EQ(both.components[0].decay_time, 5);
    EXPECT_DOUBLE_EQ(both.components[1].fraction, 0.2);
}

TEST(Scintillators, ParticlesFallBackOnTheElectron) {
    const Material material{.properties = {flat("SCINTILLATIONCOMPONENT1", 1),
                                           flat("SCINTILLATIONCOMPONENT2", 1),
                                           {"ELECTRONSCINTILLATIONYIELD", {1, 1e7}, {8e-4, 8000}},
                                           constant("ELECTRONSCINTILLATIONYIELD1", 0.25),
                                           constant("ELECTRONSCINTILLATIONYIELD2", 0.75),
                                           {"ALPHASCINTILLATIONYIELD", {1, 1e7}, {7e-4, 7000}},
                                           constant("SCINTILLATIONTIMECONSTANT1", 6),
                                           constant("ALPHASCINTILLATIONTIMECONSTANT1", 4)}};
    const Scintillation proton = scintillation_of(material, ParticleClass::proton);
    EXPECT_DOUBLE_EQ(proton.yield_per_mev, 800);
    EXPECT_EQ(proton.yield_property, "ELECTRONSCINTILLATIONYIELD");
    EXPECT_EQ(proton.components[1].fraction, 0.75);
    EXPECT_EQ(proton.components[0].decay_time, 6);
    const Scintillation alpha = scintillation_of(material, ParticleClass::alpha);
    EXPECT_DOUBLE_EQ(alpha.yield_per_mev, 700);
    EXPECT_EQ(alpha.components[0].fraction, 1);
    EXPECT_EQ(alpha.components[0].decay_time, 4);
}

TEST(PropertyNames, TellStandardFromUsed) {
    // Geant4 11.4 has 27 curves and 77 constants.
    EXPECT_EQ(standard_property_names().size(), 27U + 77U);
    EXPECT_TRUE(is_standard_property("COATEDRINDEX"));
    EXPECT_TRUE(is_used_property(PropertyOwner::surface, "COATEDRINDEX"));
    EXPECT_FALSE(is_standard_property("FASTCOMPONENT"));
    EXPECT_TRUE(is_used_property(PropertyOwner::material, "FASTCOMPONENT"));
    EXPECT_TRUE(is_used_property(PropertyOwner::material, "SCINTILLATIONCOMPONENT4"));
    EXPECT_FALSE(is_used_property(PropertyOwner::material, "REFLECTIVITY"));
    EXPECT_TRUE(is_used_property(PropertyOwner::surface, "RINDEX"));
}

Detector tank() {
    return {
        .materials = {{.name = "Water0x5a", .properties = {{"RINDEX", {2, 4}, {1.33, 1.36}}, flat("GROUPVEL", 200)}},
                      {.name = "GlassA", .properties = {{"ABSLENGTH", {2, 3, 3, 4}, {10, 20, 40, 40}}}},
                      {.name = "GlassB"}},
        .surfaces = {{.name = "wrap", .value = 0.5}}};
}

Detector changed(const std::vector<Override>& overrides) {
    Detector detector = tank();
    apply_overrides(detector, overrides);
    return detector;
}

double value_at(const Properties& properties, std::string_view name, double energy_ev) {
    const Property* property = find_property(properties, name);
    return property != nullptr ? property->at(energy_ev) : -1;
}

std::string refusal(const Override& change) {
    try {
        changed({change});
    } catch (const InputError& error) {
        return error.what();
    }
    return "accepted";
}

TEST(Overrides, SetOrAddOnEveryMatch) {
    const Detector detector =
        changed({{Target::material, Action::set, "Glass?", "ABSLENGTH", {4, 3, 3, 2}, {8, 6, 2, 1}}});
    for (const int glass : {1, 2}) {
        EXPECT_EQ(detector.materials[glass].properties.size(), 1U);
        EXPECT_EQ(value_at(detector.materials[glass].properties, "ABSLENGTH", 2.5), 1.5);
        EXPECT_EQ(value_at(detector.materials[glass].properties, "ABSLENGTH", 3.5), 7);
    }
    EXPECT_EQ(value_at(detector.materials[0].properties, "ABSLENGTH", 3), -1);

    const Detector denser = changed({{Target::material, Action::set, "Water", "RINDEX", {}, {1.5}}});
    EXPECT_DOUBLE_EQ(group_velocity(denser.materials[0]).at(3), kLightSpeed / 1.5);
}

TEST(Overrides, ScaleWhatIsGivenDerivedOrDefault) {
    const Detector detector = changed({{Target::material, Action::scale, "*", "ABSLENGTH", {2, 4}, {1, 3}},
                                       {Target::material, Action::scale, "*", "RAYLEIGH", {}, {0.5}},
                                       {Target::surface, Action::scale, "wrap", "REFLECTIVITY", {}, {0.9}}});
    EXPECT_EQ(value_at(detector.materials[1].properties, "ABSLENGTH", 3), 40);
    EXPECT_EQ(value_at(detector.materials[1].properties, "ABSLENGTH", 3.5), 100);
    EXPECT_TRUE(detector.materials[2].properties.empty());
    EXPECT_DOUBLE_EQ(rayleigh_length(detector.materials[0])->at(3), 0.5 * rayleigh_length(tank().materials[0])->at(3));
    EXPECT_EQ(value_at(detector.surfaces[0].properties, "REFLECTIVITY", 3), 0.9);
}

TEST(Overrides, ChangeASurfacesSettings) {
    const OpticalSurface wrap = changed({{Target::surface, Action::scale, "wrap", "value", {}, {0.5}},
                                         {Target::surface, Action::set, "wrap", "finish", {}, {}, "GroundFrontPainted"},
                                         {Target::surface, Action::set, "wrap", "model", {}, {}, "unified"},
                                         {Target::surface, Action::set, "wrap", "type", {}, {}, "dielectric_metal"}})
                                    .surfaces[0];
    EXPECT_EQ(wrap.value, 0.25);
    EXPECT_EQ(wrap.finish, OpticalSurface::Finish::ground_front_painted);
    EXPECT_EQ(wrap.model, OpticalSurface::Model::unified);
    EXPECT_EQ(wrap.type, OpticalSurface::Type::metal);
}

TEST(Overrides, MistakesAreNamedWithARemedy) {
    EXPECT_EQ(refusal({Target::material, Action::set, "Watre", "RINDEX", {}, {1}, "", "run.toml:4"}),
              "run.toml:4: cannot set RINDEX of material 'Watre': no material has that name; did you mean 'Water'?");
    const std::pair<Override, const char*> mistakes[] = {
        {{Target::material, Action::set, "Scint*", "RINDEX", {}, {1}}, "choose from Water, GlassA, GlassB"},
        {{Target::material, Action::set, "Water", "ABSLENGHT", {}, {1}}, "did you mean 'ABSLENGTH'?"},
        {{Target::material, Action::set, "Water", "EFFICIENCY", {}, {1}}, "give it to a surface"},
        {{Target::material, Action::scale, "Water", "MIEHG", {}, {2}}, "set it instead"},
        {{Target::material, Action::set, "Water", "RINDEX", {2, 3}, {1}}, "2 energies and 1 values"},
        {{Target::material, Action::set, "Water", "RINDEX", {}, {-1}}, "not negative"},
        {{Target::material, Action::set, "Water", "RINDEX", {0, 3}, {1, 1}}, "energies must be"},
        {{Target::material, Action::set, "Water", "RINDEX", {}, {}, "high"}, "takes numbers"},
        {{Target::surface, Action::set, "wrap", "finish", {}, {}, "gruond"}, "did you mean 'ground'?"},
        {{Target::surface, Action::set, "wrap", "value", {2, 3}, {1, 1}}, "give one number"},
    };
    for (const auto& [mistake, remedy] : mistakes)
        EXPECT_TRUE(mentions({refusal(mistake)}, remedy)) << refusal(mistake);
}

}  // namespace
}  // namespace lucerna::test
