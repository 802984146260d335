// Estimates, their errors, and tests of whether two samples agree.
#pragma once

#include <cstdint>
#include <vector>

#include "readout/tallies.hpp"

namespace lucerna {

/// A value and its standard error; both NaN where there is nothing to go by.
struct Estimate {
    double value = NAN, error = NAN;
};

/// The error is binomial, and at least one photon's worth. Where shifters multiply, the value is a mean count that may
/// pass 1, and the error is Poisson's.
Estimate probability_of(std::uint64_t detected, std::uint64_t emitted, bool multiplies = false);

/// The probability of a chi-square at least this large.
double chi_square_tail(double chi_square, std::size_t degrees);

/// By how many standard deviations `b` of `total_b` exceeds `a` of `total_a`. It is the signed root of the deviance,
/// which stays close to normal for counts that are small or samples of unequal size.
double pull_of(std::uint64_t a, std::uint64_t total_a, std::uint64_t b, std::uint64_t total_b);

/// Times in bins of about a thousandth of their value, which subdivide those of an event's tallies.
struct FineTimes {
    static constexpr std::uint32_t kParts = 16;

    std::vector<std::uint64_t> counts = std::vector<std::uint64_t>(std::size_t{kTimeBins} * kParts);

    void add(float time);
    static double start_of(std::size_t bin);
    /// The time before which `fraction` of them lie. There must be some.
    double quantile(double fraction) const;
};

/// The timing of hits. Equal hits in equal order give equal results.
class Timing {
public:
    void add(double time);

    Estimate mean() const;
    /// The standard deviation.
    Estimate spread() const;
    Estimate median() const;

private:
    /// About the mean, for a power of 2 or 4.
    double moment(int power) const;
    double quantile(double fraction) const;
    void bin(double time);

    double origin_ = 0;             ///< the first time, so that the sums do not cancel
    std::array<double, 5> sums_{};  ///< of each power of the time since then
    double least_ = HUGE_VAL, most_ = -HUGE_VAL;
    /// The first times, exactly. If more come, all are binned by how far they lie before or after the median of those.
    std::vector<double> first_;
    double centre_ = 0;
    FineTimes before_, after_;
};

}  // namespace lucerna
