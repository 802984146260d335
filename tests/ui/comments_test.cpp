#include "ui/model/comments.hpp"

#include <gtest/gtest.h>

namespace lucerna::ui {
namespace {

constexpr const char* kEarlier = R"(# The top.
geometry = "a#b.gdml"  # beside
[[source]]
count = 1
# The second source.
[[source]]
position = [1,  # x
            2, 3]
radius = 4  # of a key that goes
# The end.
)";

constexpr const char* kFresh = R"(format = 1
geometry = "a#b.gdml"

[[source]]
position = [0, 0, 0]  # mm

[[source]]
position = [1, 2, 5]  # mm
)";

TEST(Comments, EachStaysWithItsKeyOrTableAndNoneIsLost) {
    EXPECT_EQ(with_comments_of(kEarlier, kFresh), R"(# The top.
format = 1
geometry = "a#b.gdml"  # beside

[[source]]
position = [0, 0, 0]  # mm

# The second source.
[[source]]
# x
position = [1, 2, 5]  # mm
# The end.
# of a key that goes
)");
}

TEST(Comments, SavingAgainChangesNothing) {
    EXPECT_EQ(with_comments_of("", kFresh), kFresh);
    const std::string once = with_comments_of(kEarlier, kFresh);
    EXPECT_EQ(with_comments_of(once, kFresh), once);
}

}  // namespace
}  // namespace lucerna::ui
