#include <gtest/gtest.h>

#include "readout/tallies.hpp"

namespace lucerna::test {
namespace {

TEST(Histories, AddUpAndRank) {
    Details details;
    details.add_histories({{{2}, 1}, {{5}, 4}, {{9}, 1}});
    details.add_histories({{{1}, 1}, {{5}, 3}, {{7}, 2}, {{9}, 1}});
    const std::vector<HistoryCount> by_key{{{1}, 1}, {{2}, 1}, {{5}, 7}, {{7}, 2}, {{9}, 2}};
    const std::vector<HistoryCount> by_count{{{5}, 7}, {{7}, 2}, {{9}, 2}, {{1}, 1}, {{2}, 1}};
    EXPECT_TRUE(details.histories == by_key);
    EXPECT_TRUE(details.ranked_histories() == by_count);
    EXPECT_EQ(details.count_of({5}), 7);
    EXPECT_EQ(details.count_of({6}), 0);
    EXPECT_EQ(details.count_of({10}), 0);
}

}  // namespace
}  // namespace lucerna::test
