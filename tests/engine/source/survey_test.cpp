#include <gtest/gtest.h>

#include "core/random.hpp"
#include "source/survey.hpp"
#include "tests/support/cell.hpp"

namespace lucerna::test {
namespace {

TEST(Survey, ARayPassesEachVolumeOnItsLine) {
    const auto scene = cell();
    const Progress progress;
    std::vector<double> ends;
    EXPECT_TRUE(Survey(*scene, progress).walk({{0, 0, 0}, {0, 0, 1}}, [&](const RaySegment& segment) {
        ends.push_back(segment.start + segment.length);
        return true;
    }));
    EXPECT_EQ(ends, (std::vector<double>{90, 110, 150, 200}));
}

// A solid of 1000 km, in which nothing under a metre can be told apart, covers its small neighbour.
TEST(Survey, ARayThatKeepsGettingLostIsGivenUp) {
    const auto scene = scene_from(gdml_with(
        R"(<box name="world" x="500" y="500" z="300"/><torus name="ring" rmin="2" rmax="5" rtor="20" deltaphi="4"/>
           <hype name="horn" rmin="5" rmax="15" inst="0.2" outst="0.5" z="1e9"/>)",
        R"(<volume name="Ring"><materialref ref="Water"/><solidref ref="ring"/></volume>
           <volume name="Horn"><materialref ref="Water"/><solidref ref="horn"/></volume>
           <volume name="World"><materialref ref="Water"/><solidref ref="world"/>
             <physvol><volumeref ref="Horn"/></physvol>
             <physvol><volumeref ref="Ring"/><position name="p" x="80"/></physvol></volume>)"));
    const Progress progress;
    const Survey survey(*scene, progress);
    Random random(0, 0, 0);
    int lost = 0;
    for (int ray = 0; ray < 64; ++ray) {
        int segments = 0;
        const Ray line{{0, 0, 0}, to_double(random.isotropic())};
        if (!survey.walk(line, [&](const RaySegment&) { return ++segments > 0; })) ++lost;
        EXPECT_LT(segments, 20);
    }
    EXPECT_GT(lost, 0);
}

}  // namespace
}  // namespace lucerna::test
