#include "source/step_store.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace lucerna::test {
namespace {

TEST(StepStore, GroupsStepsThatDoNotFitItsMemoryAndKeepsTheirOrder) {
    for (const std::size_t in_memory : {7, 100, 5000}) {
        std::mt19937 random(3);
        std::map<std::uint32_t, std::vector<std::uint32_t>> expected;
        StepStore store(in_memory);
        for (std::uint32_t i = 0; i < 1000; ++i) {
            const std::uint32_t event = 3 * (random() % 40);
            expected[event].push_back(i);
            store.add(event, {.track = i});
        }
        store.sort({});
        std::map<std::uint32_t, std::vector<std::uint32_t>> found;
        for (const std::uint32_t event : store.events()) {
            for (const ChargedStep& step : store.steps_of(event)) found[event].push_back(step.track);
        }
        EXPECT_EQ(found, expected) << in_memory;
    }
}

}  // namespace
}  // namespace lucerna::test
