// Counts, on the backend, the photons of a sample that pass a filter.
#pragma once

#include "view/sample.hpp"

namespace lucerna::view {

struct FilteredTallies {
    Tallies tallies;                             ///< of the sample, with details
    std::vector<std::uint64_t> end_times;        ///< of all photons, in the bins of hit times
    std::vector<std::uint64_t> even_times;       ///< of hits, over `even_range`
    std::vector<std::uint64_t> end_wavelengths;  ///< of all photons, in bins of 1 nm
    Range even_range;
    double weight = 1;  ///< how many photons of the run each one here stands for
};

/// `even_range` is chosen from the sample's own tallies.
FilteredTallies tally_filtered(Backend& backend, const EventSample& sample, const Filter& filter,
                               bool by_history = true);

/// The time below which this fraction of a histogram with the bins of time_bin() lies.
float time_quantile(const std::vector<std::uint64_t>& bins, double fraction);

}  // namespace lucerna::view
