// Detectors built by hand, and statistics for the optics tests.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "core/buffer.hpp"
#include "optics/optics.hpp"
#include "tests/engine/optics/kernels.hpp"

namespace lucerna::test {

inline constexpr std::size_t kTrials = 100'000;
/// Tests are seeded, but the backends round differently, so limits leave room for any fair sample.
inline constexpr double kDeviations = 4.5;

using Trials = std::vector<Trial>;

inline Property flat(std::string name, double value) { return {std::move(name), {1.5, 4.5}, {value, value}}; }
inline Property constant(std::string name, double value) { return {std::move(name), {}, {value}}; }

inline Detector one_material(Properties properties, std::string name = "stuff") {
    return {.materials = {{.name = std::move(name), .properties = std::move(properties), .origin = "a.gdml:7"}}};
}

/// A detector's optics on a backend.
struct Loaded {
    Loaded(Backend& backend, const Detector& detector, const OpticsOptions& options = {})
        : optics(detector, options), memory(upload(backend, optics.arena())), view(optics.view(memory.data())) {}

    Optics optics;
    Buffer<std::byte> memory;
    OpticsView view;
};

/// Runs a kernel whose `trials` are yet to be set.
template <class Kernel>
Trials run_trials(Backend& backend, Kernel kernel, const Trials& start) {
    Buffer<Trial> trials(backend, start);
    kernel.trials = trials.span();
    backend.for_each(start.size(), kernel);
    return trials.download();
}

inline Trials with_flag(Trials trials, Flag flag) {
    std::erase_if(trials, [flag](const Trial& trial) { return trial.flag != flag; });
    return trials;
}

inline testing::AssertionResult is_binomial(std::size_t count, std::size_t total, double probability) {
    const double mean = double(total) * probability;
    if (total > 0 && std::abs(double(count) - mean) <= kDeviations * std::sqrt(mean * (1 - probability))) {
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << count << " of " << total << ", where " << mean << " were expected";
}

inline testing::AssertionResult has_fraction(const Trials& trials, Flag flag, double probability) {
    return is_binomial(with_flag(trials, flag).size(), trials.size(), probability);
}

/// Kolmogorov's test of `measure` against a cumulative distribution, at about the level of kDeviations.
inline testing::AssertionResult follows(const Trials& trials, const std::function<double(const Trial&)>& measure,
                                        const std::function<double(double)>& cumulative) {
    std::vector<double> sample(trials.size());
    std::ranges::transform(trials, sample.begin(), measure);
    std::ranges::sort(sample);
    const auto count = double(sample.size());
    double gap = 0;
    for (std::size_t i = 0; i < sample.size(); ++i) {
        const double difference = std::abs(cumulative(sample[i]) - (double(i) + 0.5) / count);
        if (!(difference <= gap)) gap = difference;
    }
    if (count > 0 && gap * std::sqrt(count) < 2.5) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the distributions differ by " << gap << " over " << count << " trials";
}

/// The greatest value of `error` over the trials, of which there must be some.
inline double worst(const Trials& trials, const std::function<double(const Trial&)>& error) {
    double greatest = trials.empty() ? HUGE_VAL : 0;
    for (const Trial& trial : trials) {
        const double value = std::abs(error(trial));
        greatest = std::isnan(value) ? HUGE_VAL : max(greatest, value);
    }
    return greatest;
}

inline double distance(Vec3 a, DVec3 b) { return length(to_double(a) - b); }

inline double length_error(const Trial& trial) {
    return std::abs(length(trial.light.direction) - 1) + std::abs(length(trial.light.polarisation) - 1);
}

inline double transverse_error(const Trial& trial) { return dot(trial.light.direction, trial.light.polarisation); }

/// The same outcomes from the same number of draws. Separately compiled kernels may fuse different products.
inline void expect_same(const Trials& a, const Trials& b) {
    ASSERT_EQ(a.size(), b.size());
    for (std::size_t i = 0; i < a.size(); ++i) {
        ASSERT_EQ(a[i].flag, b[i].flag) << i;
        ASSERT_EQ(a[i].next_draw, b[i].next_draw) << i;
        ASSERT_LT(length(a[i].light.direction - b[i].light.direction), 1e-6) << i;
        ASSERT_LT(length(a[i].light.polarisation - b[i].light.polarisation), 1e-6) << i;
    }
}

inline bool mentions(const std::vector<std::string>& notes, std::string_view text) {
    return std::ranges::any_of(notes, [&](const std::string& note) { return note.find(text) != std::string::npos; });
}

}  // namespace lucerna::test
