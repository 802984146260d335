#include <gtest/gtest.h>

#include "run/communicator.hpp"

namespace lucerna::test {
namespace {

TEST(Ranks, TakeAMachinesGpusInTurn) {
    EXPECT_EQ(device_in_turn(5, 4), 1);
    EXPECT_EQ(device_in_turn(5, 0), 0);
}

TEST(Ranks, FallBackToTheCpuOnlyWhereNoneHasAGpu) {
    EXPECT_NO_THROW(refuse_rank_without_gpu("no driver", 0, 0));
    EXPECT_NO_THROW(refuse_rank_without_gpu("", 4, 2));
    EXPECT_THROW(refuse_rank_without_gpu("no driver", 3, 0), Error);
    EXPECT_THROW(refuse_rank_without_gpu("the GPU is busy", 0, 1), Error);
}

}  // namespace
}  // namespace lucerna::test
