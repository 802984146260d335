// Text, XML, entities, modules, expressions, optical data and the limits.
#include <unistd.h>
#include <zlib.h>

#include <fstream>

#include "core/text.hpp"
#include "core/text_file.hpp"
#include "tests/engine/gdml/fixtures.hpp"

namespace lucerna {
namespace {

class Files : public testing::Test {
protected:
    void TearDown() override { std::filesystem::remove_all(folder); }

    std::filesystem::path write(const std::string& name, const std::string& bytes) const {
        std::filesystem::create_directories((folder / name).parent_path());
        std::ofstream(folder / name, std::ios::binary) << bytes;
        return folder / name;
    }

    std::filesystem::path write_packed(const std::string& name, const std::string& bytes) const {
        gzFile stream = gzopen(write(name, "").c_str(), "wb1");
        gzwrite(stream, bytes.data(), unsigned(bytes.size()));
        gzclose(stream);
        return folder / name;
    }

    std::filesystem::path folder = std::filesystem::temp_directory_path() / fmt::format("détecteur {}", getpid());
};

std::string repeated(const std::string& text, int count) {
    std::string all;
    for (int i = 0; i < count; ++i) all += text;
    return all;
}

TEST_F(Files, TextIsUtf8OrIsRefusedWithTheRemedy) {
    using namespace std::string_literals;
    EXPECT_EQ(read_text_file(write("marked", "\xef\xbb\xbfµ")), "µ");
    EXPECT_TRUE(refuses([&] { read_text_file(write("wide", "\xff\xfex\0,\0y\0"s)); }, "save it as UTF-8"));
    EXPECT_TRUE(refuses([] { require_utf8("\xb5m", "here"); }, "save it as UTF-8"));
    EXPECT_NO_THROW(require_utf8("µm", "here"));
}

TEST(Text, MatchesNames) {
    EXPECT_TRUE(matches_glob("*PMT?_*", "innerPMTa_3"));
    EXPECT_TRUE(matches_glob("cell[1]*", "cell[1]é"));
    EXPECT_TRUE(matches_glob("a*b*", "aabab"));
    EXPECT_FALSE(matches_glob("a*b", "aabc"));
    EXPECT_EQ(closest_match("RINDXE", {"ABSLENGTH", "rindex"}), "rindex");
    EXPECT_EQ(closest_match("colour", {"ABSLENGTH", "rindex"}), std::nullopt);
    EXPECT_EQ(lower_case(trim(" \tAb É\r\n")), "ab É");
}

TEST_F(Files, ReadsThemAsTheyAreSaved) {
    const std::string latin = document({.world = physvol("Cube", "", "caf\xe9")});
    std::string wide = "\xff\xfe", windows;
    for (const char c : latin) {
        wide += {c, '\0'};
        windows += c == '\n' ? "\r\n" : std::string(1, c);
    }
    const std::string stated = "<?xml version='1.0' encoding='ISO-8859-1'?>";
    const std::string utf8 = document({.world = physvol("Cube", "", "café")});
    EXPECT_TRUE(refuses([&] { parse_gdml(latin, "t"); }, "save it as UTF-8"));
    for (const auto& file : {write("a.gdml", stated + latin), write("b.gdml", wide), write("c.gdml", stated + windows),
                             write("d.gdml", "\xef\xbb\xbf" + utf8), write_packed("e.gdml", wide),
                             write("f.gdml", "<!-- Ren\xe9 ---- -->" + utf8)}) {
        const Detector detector = read_gdml(file);
        EXPECT_EQ(detector.placements.at(0).name, "café");
        EXPECT_EQ(detector.volumes[detector.world].origin, file.string() + ":6");
        EXPECT_TRUE(detector.warnings.empty());
    }
}

TEST_F(Files, SaysWhyOneCannotBeRead) {
    const std::string large(40 << 20, 'x');
    const auto packed = write_packed("large.gz", large);
    EXPECT_TRUE(read_text_file(packed) == large);
    EXPECT_TRUE(refuses([&] { read_file_bytes(packed, 1000); }, "limit of 1000 bytes"));
    std::filesystem::resize_file(packed, 100);
    EXPECT_TRUE(refuses([&] { read_gdml(packed); }, "cut short"));
    EXPECT_TRUE(refuses([&] { read_gdml(folder); }, "is a folder"));
    EXPECT_TRUE(refuses([&] { read_gdml(folder / "none"); }, "cannot be opened"));
    EXPECT_TRUE(refuses([] { parse_gdml(" \n", "t"); }, "empty"));
    EXPECT_TRUE(refuses([] { parse_gdml("x,y\n1,2\n", "t"); }, "not GDML"));
    EXPECT_TRUE(refuses([] { parse_gdml("<gdml>\n<solids>\n</solids>\n", "t"); }, "cut short"));
    EXPECT_TRUE(refuses({.solids = std::string(1, '\0')}, "test.gdml:4: there is a NUL byte"));
    EXPECT_TRUE(refuses({.solids = "<loop><box></loop></box>"}, "test.gdml:4: not well-formed XML: </loop>"));
    EXPECT_TRUE(refuses({.solids = "<tubs name='t'/>"}, "did you mean 'tube'"));
}

TEST(Xml, MendsTheRootsEndTag) {
    const std::string text = document({}).replace(0, 6, "<gdml_simple_extension>") + "<!-- </end> -->";
    EXPECT_TRUE(warns(parse_gdml(text, "t"), "t:9: <gdml_simple_extension> is closed by </gdml>"));
}

TEST(Xml, WarnsOfWhatFollowsTheRoot) {
    EXPECT_TRUE(warns(parse_gdml(document({}) + "<userinfo/>", "t"), "t:10: this follows the end"));
}

TEST_F(Files, ExpandsEntitiesAndKeepsTheirLines) {
    write("parts/solids.xml", "<?xml version='1.0'?>\n<!-- &none; -->\n<orb name='ball' r='&radius;'/>\n\n");
    write("more.ent", "<!ENTITY radius '2*&half;'>");
    const std::string prolog =
        "<!DOCTYPE gdml [<!-- it's ] --><!ENTITY solids SYSTEM 'parts\\solids.xml'><!ENTITY half '3'>"
        "<!ENTITY % more SYSTEM 'more.ent'> %more; <!ENTITY unused SYSTEM 'none.xml'>]>";
    const auto file =
        write("main.gdml", prolog + document({.solids = "&solids;", .world = physvol("Cube", "", "&lt;")}));
    const Detector detector = read_gdml(file);
    EXPECT_EQ(std::get<shapes::Sphere>(detector.solids.at(1).shape).rmax, 6);
    EXPECT_EQ(detector.solids[1].origin, (folder / "parts/solids.xml:3").string());
    EXPECT_EQ(detector.volumes[detector.world].origin, file.string() + ":6");
    EXPECT_EQ(detector.placements.at(0).name, "<");
}

TEST_F(Files, HarmlessSlipsHideNeitherEntitiesNorErrors) {
    write("cubes.xml", physvol("Cube") + physvol("Cube"));
    const std::string prolog = "<!DOCTYPE gdml [<!ENTITY cubes SYSTEM 'cubes.xml'>]>";
    const std::string banners = "<!--" + std::string(600, '-') + " -->";
    const auto read = [&](const std::string& world, std::size_t cut = 0) {
        const std::string text = prolog + document({.define = banners, .world = world});
        return read_gdml(write("main.gdml", text.substr(0, text.size() - cut)));
    };
    EXPECT_EQ(read("&cubes;" + banners + "&cubes;").placements.size(), 4U);
    EXPECT_TRUE(refuses([&] { read("&spheres;"); }, "'spheres' is not declared"));
    EXPECT_TRUE(refuses([&] { read("<physvol></volume>"); }, "does not close"));
    EXPECT_TRUE(refuses([&] { read("", 8); }, "cut short"));
}

TEST_F(Files, PlacesModulesWithTheirOwnDefinitions) {
    write("sub/part.gdml",
          "<gdml><define><constant name='size' value='7'/></define><solids><orb name='ball' r='size'/></solids>"
          "<structure>" +
              volume("Inner", "ball") + volume("Outer", "ball") +
              "</structure><setup name='Only'><world ref='Outer'/></setup></gdml>");
    const Detector detector = read_gdml(
        write("main.gdml", document({.define = "<constant name='size' value='1'/>",
                                     .world = "<physvol><file name='sub/part.gdml'/></physvol>"
                                              "<physvol><file name='sub/part.gdml' volname='Inner'/></physvol>"})));
    EXPECT_EQ(detector.placements.at(0).name, "Outer_PV");
    EXPECT_EQ(detector.placements.at(1).name, "Inner_PV");
    EXPECT_EQ(shape_of<shapes::Sphere>(detector, detector.placements[0].volume).rmax, 7);
    EXPECT_TRUE(detector.warnings.empty());

    const auto cycle = write("cycle.gdml", document({.world = "<physvol><file name='./cycle.gdml'/></physvol>"}));
    EXPECT_TRUE(refuses([&] { read_gdml(cycle); }, "includes itself"));
}

TEST(Setup, IsChosenByName) {
    std::string text = document({});
    text.insert(text.find("<setup"), "<setup name='Small'><world ref='Cube'/></setup>");
    EXPECT_EQ(parse_gdml(text, "t").world, 1U);
    EXPECT_EQ(parse_gdml(text, "t", "Small").world, 0U);
    EXPECT_TRUE(refuses([&] { parse_gdml(text, "t", "Big"); }, "Small, Default"));
}

TEST(Limits, RefuseEntitiesThatRunAway) {
    const auto using_entity = [](const std::string& declarations) {
        return [=] { parse_gdml("<!DOCTYPE gdml [" + declarations + "]>\n<gdml>&e0;</gdml>", "t"); };
    };
    const auto chain = [](int length, int copies, const std::string& last) {
        std::string all = fmt::format("<!ENTITY e{} '{}'>", length, last);
        for (int i = 0; i < length; ++i) {
            all += fmt::format("<!ENTITY e{} '{}'>", i, repeated(fmt::format("&e{};", i + 1), copies));
        }
        return all;
    };
    EXPECT_TRUE(refuses(using_entity(chain(30, 10, "")), "past the limit"));
    EXPECT_TRUE(refuses(using_entity(chain(2, 300, std::string(10000, ' '))), "past the limit"));
    EXPECT_TRUE(refuses(using_entity(chain(500, 1, "")), "nested"));
    EXPECT_TRUE(refuses(using_entity(chain(3, 1, "&e1;")), "includes itself"));
    EXPECT_TRUE(refuses(using_entity(""), "t:2: entity 'e0' is not declared"));
    EXPECT_TRUE(refuses(using_entity("<!ENTITY e0 SYSTEM 'http://example.invalid/a.xml'>"), "on the network"));
}

TEST(Limits, RefuseStructuresThatRunAway) {
    const std::string loop = "<loop for='i' from='1' to='100000' step='1'>";
    EXPECT_TRUE(refuses({.world = loop + loop + physvol("Cube") + "</loop></loop>"}, "limit"));
    EXPECT_TRUE(refuses({.world = "<loop for='i' from='0' to='0' step='0'/>"}, "never ends"));
    EXPECT_TRUE(refuses({.world = repeated("<auxiliary>", 50000) + repeated("</auxiliary>", 50000)}, "nested"));
    EXPECT_TRUE(refuses({.world = physvol("World")}, "volume 'World' is not defined"));
    EXPECT_TRUE(
        refuses({.world = "<divisionvol axis='kXAxis' number='2e9'><volumeref ref='Cube'/></divisionvol>"}, "limit"));

    const std::string long_matrix = "<matrix name='m' coldim='1' values='" + repeated("1.5 ", 10000) + "'/>";
    EXPECT_TRUE(refuses({.define = "<variable name='i' value='0'/>" + loop + long_matrix + "</loop>"}, "limit"));

    const std::string doubling = "<loop for='i' from='1' to='64' step='1'>";
    EXPECT_TRUE(refuses({.solids = "<orb name='u_0' r='1'/>" + doubling +
                                   "<union name='u[i+1]'><first ref='u[i]'/><second ref='u[i]'/></union></loop>",
                         .structure = volume("V", "u_64"),
                         .world = physvol("V")},
                        "limit"));
    EXPECT_TRUE(refuses({.structure = "<assembly name='a_0'/>" + doubling + "<assembly name='a[i+1]'>" +
                                      repeated(physvol("a[i]"), 2) + "</assembly></loop>",
                         .world = physvol("a_64")},
                        "limit"));
    EXPECT_TRUE(refuses(
        {.structure = volume("v_0", "cube") + loop + volume("v[i+1]", "cube", physvol("v[i]")) + "</loop>"}, "nested"));
}

double evaluate(const std::string& expression) {
    return parse({.define =
                      "<matrix name='grid' coldim='3' values='1 2 3\n 4 5 6 '/><matrix name='row' coldim='1' "
                      "values='2 1'/><quantity name='gap' value='2' unit='cm'/><expression name='x'>gap/4</expression>",
                  .world = physvol("Cube", "<position x='" + expression + "'/>")})
        .placements.at(0)
        .pose.shift.x;
}

TEST(Expression, GivesWhatGeant4Does) {
    const std::vector<std::pair<std::string, double>> cases{{"", 0},
                                                            {" +.5 ", 0.5},
                                                            {"-2^2", -4},
                                                            {"2^3^2", 64},
                                                            {"2**3", 8},
                                                            {"2^-1*4", 2},
                                                            {"2*-3^2", -18},
                                                            {"2--3", 5},
                                                            {"--2", 2},
                                                            {"2*+3", 6},
                                                            {"8/-2*2", -8},
                                                            {"8/2/2", 2},
                                                            {"1-2-3", -4},
                                                            {"1&lt;2", 1},
                                                            {"log(e)", 1},
                                                            {"log10 (1.e3)", 3},
                                                            {"max(1,-2)", 1},
                                                            {"3*m+2*um", 3000.002},
                                                            {"180*deg", kPi},
                                                            {"2*eV", 2e-6},
                                                            {"1e-400", 0},
                                                            {"atan2(1,0)", kPi / 2},
                                                            {"x", 5},
                                                            {"grid[2,1]", 4},
                                                            {"grid[row[1],min(3,4)]", 6}};
    for (const auto& [expression, value] : cases) EXPECT_DOUBLE_EQ(evaluate(expression), value) << expression;
    EXPECT_NEAR(evaluate("g/cm3/1e18"), 6.24150907446, 1e-10);
}

TEST(Expression, SaysWhatIsWrong) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"100**m", "test.gdml:7"}, {"1/0", "finite"},       {"nan", "not defined"},   {"1,5", "comma"},
        {"gaps", "mean 'gap'"},    {"2 mm", "no operator"}, {"sine(1)", "mean 'sin"}, {"(1", "parenthesis"},
        {"grid[3,1]", "grid_2_0"}, {"row[1.5]", "whole"},   {"1+", "missing"},        {"x=2", "'='"}};
    for (const auto& each : cases) EXPECT_TRUE(refuses([&] { evaluate(each.first); }, each.second)) << each.first;
}

TEST(Units, AreReadAsGeant4DoesWithFoldedWarnings) {
    const Detector detector = parse({.world = physvol("Cube", "<position x='2' unit='in'/>") +
                                              repeated(physvol("Cube", "<rotation z='-1' aunit='deg'/>"), 3) +
                                              physvol("Cube", "<position X='3'/>")});
    EXPECT_EQ(detector.placements[0].pose.shift.x, 50.8);
    EXPECT_TRUE(near(detector.placements[1].pose.vector({1, 0, 0}), {std::cos(1), std::sin(1), 0}));
    EXPECT_TRUE(warns(detector, "write unit=\"deg\" (and 2 more like this)"));
    EXPECT_TRUE(warns(detector, "X=\"3\""));
    EXPECT_EQ(detector.warnings.size(), 3U);
    EXPECT_TRUE(refuses({.solids = "<orb name='o' r='1' lunit='deg'/>"}, "use a length"));
}

TEST(Material, HoldsPropertiesInGeant4sOrder) {
    const Detector detector = parse(
        {.define = "<matrix name='n' coldim='2' values='3*eV 4 2e-6 2 2*eV 3 1*eV 1'/><constant name='c' value='9'/>"
                   "<matrix name='t' coldim='1' values='2*us'/><matrix name='none' coldim='2' values=''/>",
         .materials = "<material name='Oil0x1f'><property name='RINDEX0x2' ref='n'/><property name='TIME' ref='t'/>"
                      "<property name='YIELD' ref='c'/><property name='ABSLENGTH' ref='none'/>"
                      "<D value='860' unit='kg/m3'/><T value='87' unit='K'/></material>",
         .structure = volume("A", "cube", "", "Oil0x1f") + volume("B", "cube", "", "G4_lAr") +
                      volume("C", "cube", "", "G4_WATTER")});
    const Material& oil = detector.materials[detector.volumes[1].material];
    EXPECT_NEAR(oil.density_g_cm3, 0.86, 1e-12);
    EXPECT_EQ(oil.temperature_k, 87);
    ASSERT_EQ(oil.properties.size(), 3U);
    EXPECT_EQ(find_property(oil.properties, "RINDEX")->values, (std::vector<double>{1, 3, 2, 4}));
    EXPECT_DOUBLE_EQ(oil.properties[0].energies.back(), 3);
    EXPECT_EQ(oil.properties[1].at(2), 2000);
    EXPECT_EQ(oil.properties[2].at(2), 9);
    EXPECT_EQ(detector.materials[detector.volumes[2].material].density_g_cm3, 1.396);
    EXPECT_TRUE(warns(detector, "test.gdml:3: <property> 'ABSLENGTH': the matrix 'none' is empty"));
    EXPECT_TRUE(warns(detector, "did you mean 'G4_WATER'"));
    EXPECT_TRUE(refuses({.structure = volume("A", "cube", "", "Air"), .world = physvol("A")}, "material 'Air'"));
}

TEST(Surface, TakesNamesOrNumbersAndTheFirstAttachment) {
    const auto skin = [](const char* surface) {
        return fmt::format("<skinsurface name='s' surfaceproperty='{}'><volumeref ref='Cube'/></skinsurface>", surface);
    };
    const auto border = [](const char* surface, const char* from, const char* to) {
        return fmt::format(
            "<bordersurface name='b' surfaceproperty='{}'><physvolref ref='{}'/><physvolref ref='{}'/>"
            "</bordersurface>",
            surface, from, to);
    };
    const Detector detector =
        parse({.solids = "<opticalsurface name='a' model='1' finish='4' type='0' value='0.1'/>"
                         "<opticalsurface name='b' model='GLISUR' finish='etchedair' type='dielectric_dielectric'/>",
               .world = physvol("Cube", "", "p") + physvol("Cube", "", "p") + physvol("Cube"),
               .surfaces = skin("b") + skin("a") + border("a", "p", "Cube_PV") + border("b", "p", "Cube_PV") +
                           border("b", "Cube_PV", "p")});
    EXPECT_EQ(detector.surfaces[0].model, OpticalSurface::Model::unified);
    EXPECT_EQ(detector.surfaces[0].finish, OpticalSurface::Finish::ground_front_painted);
    EXPECT_EQ(detector.surfaces[0].type, OpticalSurface::Type::metal);
    EXPECT_EQ(detector.surfaces[1].model, OpticalSurface::Model::dichroic);
    EXPECT_EQ(detector.surfaces[1].finish, OpticalSurface::Finish::look_up_table);
    EXPECT_TRUE(warns(detector, "did you mean 'glisur'"));
    ASSERT_EQ(detector.skins.size(), 1U);
    EXPECT_EQ(detector.skins[0].surface, 1U);
    ASSERT_EQ(detector.borders.size(), 2U);
    EXPECT_EQ(detector.borders[0].surface, 0U);
    EXPECT_EQ(detector.borders[0].from_placement, 0U);
    EXPECT_EQ(detector.borders[0].to_placement, 2U);
    EXPECT_EQ(detector.borders[1].from_placement, 2U);
}

}  // namespace
}  // namespace lucerna
