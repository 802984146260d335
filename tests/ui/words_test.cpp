#include <gtest/gtest.h>

#include "ui/plots.hpp"

namespace lucerna::ui {
namespace {

std::string in_columns(std::string_view words, int columns) {
    return break_lines(words, float(columns), [](std::string_view line) { return float(line.size()); });
}

TEST(Words, LinesBreakAtSpacesAndNeverWithinANumber) {
    EXPECT_EQ(in_columns("towards (0.41, 0, -0.912) mm", 21), "towards (0.41, 0,\n-0.912) mm");
    EXPECT_EQ(in_columns("one two three four", 7), "one two\nthree\nfour");
    EXPECT_EQ(in_columns("one\ntwo six ten", 7), "one\ntwo six\nten");
    EXPECT_EQ(in_columns("a /long/path.gdml b c", 5), "a\n/long/path.gdml\nb c");
    EXPECT_EQ(in_columns("", 5), "");
}

TEST(Words, LengthsTakeTheUnitThatSuitsThem) {
    EXPECT_EQ(length_text(0), "0 mm");
    EXPECT_EQ(length_text(-2500), "-2.5 m");
    EXPECT_EQ(length_text(0.002), "2 µm");
}

TEST(Words, ALegendKeepsAllOfAName) { EXPECT_EQ(plot_label("a###b"), "a# # #b"); }

}  // namespace
}  // namespace lucerna::ui
