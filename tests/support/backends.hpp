// Runs a test on each backend that this machine has.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "core/backend.hpp"

namespace lucerna::test {

/// "cpu", and "cuda" if there is a GPU.
std::vector<std::string> backend_names();

class OnBackend : public testing::TestWithParam<std::string> {
protected:
    static Backend& backend();
};

}  // namespace lucerna::test

/// Declares a suite for TEST_P whose tests run once on each backend.
#define LUCERNA_BACKEND_SUITE(Suite)                                                         \
    using Suite = ::lucerna::test::OnBackend; /* NOLINT(bugprone-macro-parentheses) */       \
    INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(::lucerna::test::backend_names()), \
                             [](const auto& named) { return named.param; })
