// Whether two events could be samples of the same light.
#pragma once

#include "study/event_distributions.hpp"

namespace lucerna {

/// One distribution, in bins that are full enough to test.
struct Contrast {
    struct Bin {
        std::string label;
        std::uint64_t a = 0, b = 0;
        double low = 0, high = 0;  ///< of a time, a wavelength or sensor ids
        double pull = 0;           ///< positive where B has the larger share
        std::string history;       ///< if it is one: the commonest History::label() in it
    };

    std::string name;
    std::string unit;  ///< of `low` and `high`; empty if the bins have no order
    std::vector<Bin> bins;
    std::uint64_t total_a = 0, total_b = 0;
    double chi_square = 0;
    std::size_t degrees = 0;
    /// Of so large a chi-square or so large a pull, if A and B are alike.
    double probability = 1;
    bool agrees = true;

    /// The bins by the size of their pulls, the largest first.
    std::vector<const Bin*> worst() const;
};

struct Comparison {
    static constexpr double kUsualLevel = 1e-3;

    std::vector<Contrast> contrasts;
    std::vector<std::string> notes;  ///< what could not be compared, and why

    bool agrees() const;
};

/// `level` is the probability that two samples of the same light are said to differ. Throws InputError if the two have
/// nothing in common to compare.
Comparison compare(const EventDistributions& a, const EventDistributions& b, double level = Comparison::kUsualLevel);

/// test,bin,low,high,a,b,pull
std::string to_csv(const Comparison& comparison);
std::string to_json(const Comparison& comparison);

}  // namespace lucerna
