// Solids, placements, replicas, divisions and the main example.
#include "tests/engine/gdml/fixtures.hpp"

namespace lucerna {
namespace {

using namespace shapes;

constexpr const char* kCorners =
    "<position name='o'/><position name='a' x='1'/><position name='b' y='2'/><position name='c' z='3'/>";

/// A world that holds one volume of the solid named "s".
Parts holding(const std::string& solids, const std::string& content = {}, const std::string& before = {}) {
    return {
        .define = kCorners, .solids = solids, .structure = before + volume("S", "s", content), .world = physvol("S")};
}

std::uint32_t held(const Detector& detector) { return daughters(detector, detector.world)[0].volume; }

template <class S>
S read_shape(const std::string& solids) {
    const Detector detector = parse(holding(solids));
    return shape_of<S>(detector, held(detector));
}

/// By Pappus's theorem, or Simpson's rule, which is exact for a hexahedron.
double capacity(const Shape& shape) {
    if (const auto* box = std::get_if<Box>(&shape)) return 8 * box->half.x * box->half.y * box->half.z;
    double sum = 0;
    if (const auto* solid = std::get_if<Revolution>(&shape)) {
        for (std::size_t i = 0; i < solid->outline.size(); ++i) {
            const DVec2 a = solid->outline[i], b = solid->outline[(i + 1) % solid->outline.size()];
            sum += (a.x + b.x) * (a.x * b.y - b.x * a.y) / 6;
        }
        const double span = solid->phi.span;
        return std::fabs(sum) * (solid->sides == 0 ? span : solid->sides * std::sin(span / solid->sides));
    }
    if (const auto* mesh = std::get_if<Mesh>(&shape)) {
        for (const auto& t : mesh->triangles) {
            sum += dot(mesh->vertices[t[0]], cross(mesh->vertices[t[1]], mesh->vertices[t[2]])) / 6;
        }
        return sum;
    }
    const auto& solid = std::get<Hexahedron>(shape);
    for (const double t : {0.0, 0.5, 1.0}) {
        const auto corner = [&](int i) {
            const DVec2 a = solid.corners[i], b = solid.corners[i + 4];
            return DVec3{std::lerp(a.x, b.x, t), std::lerp(a.y, b.y, t), 0};
        };
        sum -= (t == 0.5 ? 4 : 1) * cross(corner(2) - corner(0), corner(3) - corner(1)).z / 2;  // clockwise
    }
    return sum * solid.half_z / 3;
}

double capacity(const Detector& detector, std::uint32_t volume) {
    return capacity(detector.solids[detector.volumes[volume].solid].shape);
}

std::string facets(const std::vector<std::string>& corners, const std::string& more = {}) {
    std::string text = "<tessellated name='s'>";
    for (const std::string& c : corners) {
        text += fmt::format("<triangular vertex1='{}' vertex2='{}' vertex3='{}'/>", c[0], c[1], c[2]);
    }
    return text + more + "</tessellated>";
}

TEST(Solid, HasTheVolumeOfItsFormula) {
    const std::string planes = "<zplane z='3' rmax='2'/><zplane z='0' rmax='2'/>";
    const std::string points = "<rzpoint r='0' z='0'/><rzpoint r='2' z='0'/><rzpoint r='0' z='3'/>";
    const std::vector<std::pair<std::string, double>> cases{
        {"<box name='s' x='1' y='2' z='3' lunit='cm'/>", 6000},
        {"<tube name='s' rmin='1' rmax='2' z='4' deltaphi='90' aunit='deg'/>", 3 * kPi},
        {"<tube name='s' rmax='1' z='1' deltaphi='6.283185'/>", kPi},
        {"<cone name='s' rmax1='3' rmax2='0' z='2' deltaphi='360'/>", 6 * kPi},
        {"<cone name='s' rmin1='1' rmax1='2' rmin2='1' rmax2='0' z='6' deltaphi='7'/>", 4 * kPi},
        {"<polycone name='s' deltaphi='0'>" + planes + "</polycone>", 12 * kPi},
        {"<polyhedra name='s' numsides='4' deltaphi='7'>" + planes + "</polyhedra>", 48},
        {"<genericPolycone name='s' deltaphi='pi'>" + points + "</genericPolycone>", 2 * kPi},
        {"<genericPolyhedra name='s' numsides='4' deltaphi='7'>" + points + "</genericPolyhedra>", 8},
        {"<trd name='s' x1='2' y1='3' x2='0' y2='0' z='5'/>", 10},
        {"<para name='s' x='2' y='3' z='4' alpha='0.3' theta='0.2' phi='1'/>", 24},
        {"<trap name='s' z='5' y1='2' x1='1' x2='3' y2='2' x3='1' x4='3' theta='0.3'/>", 20},
        {"<arb8 name='s' dz='1' v2x='3' v3x='3' v3y='2' v4y='2'/>", 4},
        {facets({"oba", "oac", "ocb", "abc"}), 1},
        {facets({"oab", "oca", "obc", "acb"}), 1},
        {facets({"oab", "oac", "ocb", "abc", "ooa"}), 1},
    };
    for (const auto& [solid, expected] : cases) {
        const Detector detector = parse(holding(solid));
        EXPECT_NEAR(capacity(detector, held(detector)), expected, 1e-12 * expected) << solid;
    }
}

TEST(Solid, IsClampedAsInGeant4) {
    EXPECT_EQ(read_shape<Ellipsoid>("<ellipsoid name='s' ax='1' by='2' cz='3'/>").z_low, -3);
    const auto cut = read_shape<Ellipsoid>("<ellipsoid name='s' ax='1' by='2' cz='3' zcut1='-9'/>");
    EXPECT_EQ(cut.z_low, -3);
    EXPECT_EQ(cut.z_high, 0);
    const auto sphere = read_shape<Sphere>("<sphere name='s' rmax='1' deltaphi='9' starttheta='1' deltatheta='9'/>");
    EXPECT_EQ(sphere.theta_high, kPi);
    EXPECT_EQ(sphere.phi.span, kTwoPi);
    const auto cone = read_shape<EllipticalCone>("<elcone name='s' dx='1' dy='2' zmax='3' zcut='4' lunit='cm'/>");
    EXPECT_EQ(cone.slope_y, 2);
    EXPECT_EQ(cone.half_z, 30);
    const auto tube = read_shape<CutTube>("<cutTube name='s' rmax='1' z='8' deltaphi='7' highX='3' highZ='4'/>");
    EXPECT_TRUE(near(tube.low_normal, {0, 0, -1}));
    EXPECT_TRUE(near(tube.high_normal, {0.6, 0, 0.8}));
    const auto hype = read_shape<Hyperboloid>("<hype name='s' rmax='1' z='4' outst='20'/>");
    EXPECT_NEAR(std::tan(hype.outer_stereo), std::fabs(std::tan(20)), 1e-12);
    EXPECT_EQ(hype.half_z, 2);
    const auto twisted = read_shape<TwistedTube>(
        "<twistedtubs name='s' twistedangle='1' endouterrad='5' zlen='8' nseg='2' totphi='3'/>");
    EXPECT_NEAR(twisted.rmax * std::hypot(1, twisted.kappa * twisted.z_high), 5, 1e-12);
    EXPECT_NEAR(std::atan(twisted.kappa * 4), 0.5, 1e-12);
    EXPECT_EQ(twisted.span, 1.5);
}

TEST(Solid, IsRefusedIfTwistedAndFarWiderThanTall) {
    for (const char* solid : {"<twistedtrd name='s' PhiTwist='0.5' x1='20' x2='10' y1='1e9' y2='20' z='40'/>",
                              "<twistedbox name='s' PhiTwist='0.5' x='20' y='30' z='1e-6'/>"}) {
        EXPECT_TRUE(refuses(holding(solid), "100000 times as wide"));
    }
    EXPECT_EQ(read_shape<TwistedTrap>("<twistedbox name='s' PhiTwist='0.5' x='900' y='900' z='0.1'/>").half_z, 0.05);
}

TEST(Solid, IsMendedWithAWarning) {
    const Detector detector = parse(holding("<trap name='s' z='5' y1='2' x1='1' x2='3' y2='1' x3='1' x4='2.0001'/>"));
    EXPECT_TRUE(warns(detector, "off planar"));
    const auto& c = shape_of<Hexahedron>(detector, held(detector)).corners;
    EXPECT_NEAR((c[6].x - c[7].x) / (c[6].y - c[7].y), 0.5, 1e-14);
    EXPECT_TRUE(warns(parse(holding(facets({"oab", "oac", "ocb", "abc"}))), "1 of 4 triangles faced inwards"));
    EXPECT_TRUE(warns(parse(holding(facets({"oba", "oac", "ocb", "abc", "abc"}))), "3 edges"));
}

TEST(Solid, TakesRelativeAndFourSidedFacets) {
    Parts parts = holding(facets({"oac", "adc", "dbc"},
                                 "<quadrangular vertex1='o' vertex2='b' vertex3='d' vertex4='a'/>"
                                 "<triangular vertex1='b' vertex2='bo' vertex3='bc' type='RELATIVE'/>"));
    parts.define += "<position name='d' x='1' y='2'/><position name='bo' y='-2'/><position name='bc' y='-2' z='3'/>";
    const Detector detector = parse(parts);
    EXPECT_NEAR(capacity(detector, held(detector)), 2, 1e-12);
    EXPECT_EQ(shape_of<Mesh>(detector, held(detector)).vertices.size(), 5U);
    EXPECT_TRUE(detector.warnings.empty());
}

TEST(Solid, ThatIsBadStopsTheLoadOnlyIfPlaced) {
    Parts parts = holding(
        "<tube name='t' rmin='2' rmax='1' z='1' deltaphi='1'/><union name='s'><first ref='cube'/><second "
        "ref='t'/></union>");
    EXPECT_TRUE(refuses(parts, "test.gdml:4: <tube> 't': rmin (2 mm) must be less than rmax (1 mm)"));
    parts.world.clear();
    const Detector detector = parse(parts);
    EXPECT_EQ(detector.solids.size(), 1U);
    EXPECT_TRUE(warns(detector, "the world does not use it"));
}

TEST(Solid, OfARepeatedNameIsTheFirst) {
    EXPECT_EQ(read_shape<Sphere>("<orb name='s' r='1'/><orb name='s' r='2'/>").rmax, 1);
}

TEST(Pose, TurnsSolidsForwardsAndVolumesBack) {
    const std::string move = "<position x='5'/><rotation x='90' z='90' unit='deg'/>";
    const auto both = read_shape<Boolean>("<subtraction name='s'><first ref='cube'/><second ref='cube'/>" + move +
                                          "<firstpositionref ref='c'/></subtraction>");
    EXPECT_TRUE(near(both.operands[0].pose.shift, {0, 0, 3}));
    EXPECT_TRUE(near(both.operands[1].pose.point({1, 2, 3}), {8, 1, 2}));
    const Detector detector = parse({.world = physvol("Cube", move + "<scale x='-1'/>")});
    EXPECT_TRUE(near(detector.placements[0].pose.point({1, 2, 3}), {7, 3, -1}));
    EXPECT_TRUE(refuses({.world = physvol("Cube", "<scale x='2'/>")}, "scaledSolid"));
}

TEST(Loop, IncludesItsEndAndIndexesNames) {
    const Detector detector =
        parse({.world = "<loop for='i' from='1' to='5' step='2'><loop for='j' from='1' to='2' step='1'>"
                        "<physvol name='p[i][j]' copynumber='10*i+j'><volumeref ref='Cube'/>"
                        "</physvol></loop></loop><loop for='i' to='5' step='1'>" +
                        physvol("Cube", "<position x='i'/>") + "</loop>"});
    ASSERT_EQ(detector.placements.size(), 7U);
    EXPECT_EQ(detector.placements[5].name, "p_4_1");
    EXPECT_EQ(detector.placements[5].copy, 52);
    EXPECT_EQ(detector.placements[6].pose.shift.x, 5);
}

TEST(Assembly, GivesGeant4sNamesAndCopyNumbers) {
    const Detector detector = parse({.structure = "<assembly name='In'>" + physvol("Cube", "<position x='1'/>") +
                                                  "</assembly><assembly name='Out'>" + physvol("Cube") +
                                                  physvol("In", "<position y='2'/>") + "</assembly>",
                                     .world = physvol("Cube") + physvol("Out", "<rotation z='-90' unit='deg'/>")});
    ASSERT_EQ(detector.placements.size(), 3U);
    EXPECT_EQ(detector.placements[1].name, "av_2_impr_1_Cube_pv_0");
    EXPECT_EQ(detector.placements[1].copy, 2);
    EXPECT_EQ(detector.placements[2].name, "av_2_impr_2_Cube_pv_0");
    EXPECT_EQ(detector.placements[2].copy, 101);
    EXPECT_TRUE(near(detector.placements[2].pose.shift, {-2, 1, 0}));
}

std::string replica(const char* axis, int number, double width, double offset = 0, const char* volume = "Cube") {
    return fmt::format(
        "<replicavol number='{}'><volumeref ref='{}'/><replicate_along_axis><direction {}='1'/>"
        "<width value='{}'/><offset value='{}'/></replicate_along_axis></replicavol>",
        number, volume, axis, width, offset);
}

std::string division(const std::string& axis, int number, double width = 0, double offset = 0) {
    return fmt::format(
        "<divisionvol axis='{}' number='{}' width='{}' offset='{}'><volumeref ref='Cube'/></divisionvol>", axis, number,
        width, offset);
}

TEST(Division, FillsEveryKindOfMother) {
    const std::string planes =
        "<zplane z='-2' rmin='1' rmax='4'/><zplane z='0' rmin='2' rmax='9'/><zplane z='5' rmax='3'/>";
    const std::vector<std::string> straight{"kXAxis", "kYAxis", "kZAxis"}, round{"kRho", "kPhi", "kZAxis"};
    const std::vector<std::pair<std::string, std::vector<std::string>>> mothers{
        {"<box name='s' x='3' y='4' z='5'/>", straight},
        {"<trd name='s' x1='3' x2='7' y1='4' y2='1' z='5'/>", straight},
        {"<para name='s' x='3' y='4' z='5' alpha='0.3' theta='0.2' phi='1'/>", straight},
        {"<tube name='s' rmin='1' rmax='4' z='5' startphi='1' deltaphi='2'/>", round},
        {"<cone name='s' rmin1='1' rmax1='4' rmax2='2' z='5' deltaphi='7'/>", round},
        {"<polycone name='s' deltaphi='5'>" + planes + "</polycone>", round},
        {"<polyhedra name='s' numsides='2' deltaphi='3'>" + planes + "</polyhedra>", round}};
    for (const auto& [solid, axes] : mothers) {
        for (const std::string& axis : axes) {
            const Detector detector = parse(holding(solid, division(axis, 2)));
            const auto cells = daughters(detector, held(detector));
            ASSERT_EQ(cells.size(), 2U);
            EXPECT_NEAR(capacity(detector, cells[0].volume) + capacity(detector, cells[1].volume),
                        capacity(detector, held(detector)), 1e-9)
                << solid << axis;
            EXPECT_EQ(cells[1].copy, 1);
            EXPECT_EQ(detector.volumes[cells[1].volume].name, "Cube");
        }
    }
}

TEST(Division, WorksOutItsNumberFromAWidth) {
    const std::string box = "<box name='s' x='10' y='4' z='5'/>";
    const Detector detector = parse(holding(box, division("kXAxis", 0, 2, 1)));
    const auto cells = daughters(detector, held(detector));
    ASSERT_EQ(cells.size(), 4U);
    EXPECT_TRUE(near(cells[3].pose.shift, {3, 0, 0}));
    EXPECT_TRUE(refuses(holding(box, division("kXAxis", 6, 2)), "do not fit"));
    EXPECT_TRUE(refuses(holding(box, division("kRho", 2)), "replicavol"));
}

TEST(Replica, CutsTheCellsOfItsMotherWhateverTheirOwnSolid) {
    Parts parts = holding("<box name='s' x='6' y='8' z='10'/><opticalsurface name='o' model='0' finish='0' type='0'/>",
                          replica("x", 3, 2, 99, "Slab"), volume("Slab", "cube", replica("y", 2, 4)));
    parts.surfaces =
        "<skinsurface name='k' surfaceproperty='o'><volumeref ref='Cube'/></skinsurface>"
        "<bordersurface name='b' surfaceproperty='o'><physvolref ref='S_PV'/><physvolref ref='Slab_PV'/>"
        "</bordersurface>";
    const Detector detector = parse(parts);
    const auto slabs = daughters(detector, held(detector));
    ASSERT_EQ(slabs.size(), 3U);
    EXPECT_EQ(slabs[0].volume, slabs[2].volume);
    EXPECT_TRUE(near(slabs[2].pose.shift, {2, 0, 0}));
    const std::uint32_t bar = daughters(detector, slabs[0].volume)[1].volume;
    EXPECT_TRUE(near(shape_of<Box>(detector, bar).half, {1, 2, 5}));
    EXPECT_EQ(std::ranges::count(detector.skins, bar, &SkinSurface::volume), 1);
    ASSERT_EQ(detector.borders.size(), 1U);
    EXPECT_EQ(cells_of(detector, detector.borders[0].to_placement).size(), 3U);
}

TEST(Replica, InPhiIsCentredOnItsXAxis) {
    const Detector tube =
        parse(holding("<tube name='s' rmax='4' z='5' deltaphi='7'/>", replica("phi", 4, kPi / 2, 0.1)));
    const Placement& cell = daughters(tube, held(tube))[1];
    const double middle = 0.1 + 0.75 * kPi;
    EXPECT_TRUE(near(cell.pose.vector({1, 0, 0}), {std::cos(middle), std::sin(middle), 0}));
    EXPECT_DOUBLE_EQ(shape_of<Revolution>(tube, cell.volume).phi.start, -kPi / 4);

    // In any other mother, a cell is the part of it within a wedge.
    const Detector ball = parse(holding("<orb name='s' r='4'/>", replica("phi", 4, kPi / 2, 0.1)));
    const Placement& part = daughters(ball, held(ball))[1];
    const auto& clipped = shape_of<Boolean>(ball, part.volume);
    EXPECT_EQ(clipped.operands[0].solid, ball.volumes[held(ball)].solid);
    EXPECT_TRUE(near((part.pose * clipped.operands[0].pose).point({1, 2, 3}), {1, 2, 3}));
    EXPECT_DOUBLE_EQ(std::get<Revolution>(ball.solids[clipped.operands[1].solid].shape).phi.span, kPi / 2);
}

TEST(Parameterisation, SharesVolumesOfOneSize) {
    const Detector detector =
        parse({.world = "<paramvol ncopies='3'><volumeref ref='Cube'/><loop for='i' from='0' to='2' step='1'>"
                        "<parameterised_position_size><parameters number='i'><position x='i'/>"
                        "<tube_dimensions OutR='max(1,i)' hz='10' DeltaPhi='360' aunit='deg'/>"
                        "</parameters></parameterised_position_size></loop></paramvol>"});
    const auto cells = daughters(detector, detector.world);
    ASSERT_EQ(cells.size(), 3U);
    EXPECT_EQ(cells[0].volume, cells[1].volume);
    EXPECT_NEAR(capacity(detector, cells[2].volume), 40 * kPi, 1e-12);
    EXPECT_EQ(cells[2].copy, 2);
    EXPECT_EQ(cells[2].name, "Cube_param");
    EXPECT_TRUE(detector.warnings.empty());
}

TEST(Tank, HasPmtsThatFaceTheCentreAndDoNotTouch) {
    // With ccache, __FILE__ is relative to the build folder.
    const auto build = std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
    const auto root = (build / __FILE__).parent_path().parent_path().parent_path().parent_path();
    const Detector detector = read_gdml(root / "assets/examples/tank.gdml");
    EXPECT_TRUE(detector.warnings.empty());
    std::vector<DVec3> places;
    for (const Placement& placement : detector.placements) {
        if (detector.volumes[placement.volume].name != "PMT") continue;
        EXPECT_EQ(placement.copy, int(places.size()));
        EXPECT_TRUE(near(placement.pose.vector({0, 0, 1}), -normalize(placement.pose.shift)));
        places.push_back(placement.pose.shift);
    }
    ASSERT_EQ(places.size(), 2500U);
    double closest = HUGE_VAL;
    for (std::size_t i = 0; i < places.size(); ++i) {
        for (std::size_t k = 0; k < i; ++k) closest = min(closest, length(places[i] - places[k]));
    }
    EXPECT_GT(closest, 540);
}

TEST(Solid, WarnsOfAnOutlineThatCrossesItself) {
    const auto outline = [](const char* pattern, std::initializer_list<DVec2> corners) {
        std::string text;
        for (const DVec2 corner : corners) text += fmt::format(fmt::runtime(pattern), corner.x, corner.y);
        return text;
    };
    const auto polycone = [&](std::initializer_list<DVec2> corners) {
        return holding("<genericPolycone name='s'>" + outline("<rzpoint r='{}' z='{}'/>", corners) +
                       "</genericPolycone>");
    };
    EXPECT_TRUE(warns(parse(polycone({{1, 0}, {3, 3}, {4, 0}, {1, 1}})), "crosses itself"));
    EXPECT_FALSE(warns(parse(polycone({{1, 0}, {3, 0}, {1, 1}, {3, 2}, {1, 2}})), "crosses itself"));
    const std::string corners = outline("<twoDimVertex x='{}' y='{}'/>", {{0, 0}, {4, 0}, {4, 3}, {2, -1}});
    const std::string xtru = "<xtru name='s'>" + corners + "<section zPosition='0'/><section zPosition='1'/></xtru>";
    EXPECT_TRUE(warns(parse(holding(xtru)), "list each twoDimVertex in order"));
}

}  // namespace
}  // namespace lucerna
