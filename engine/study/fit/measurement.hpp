// Measured counts in the bins of a scene, and those bins joined until they are full enough to fit.
#pragma once

#include "lucerna/fit.hpp"
#include "scene/scene.hpp"

namespace lucerna {

/// Of sensors times bins of time.
inline constexpr std::size_t kMaxSensorBins = 20'000'000;

struct Counts {
    TimeBins times;
    /// By sensor and time. A bin that is left out has NaN hits.
    std::vector<double> hits, dark;
};

/// Throws InputError, naming the row.
Counts counts_of(const Measurement& measurement, const FitOptions& options, const Scene& scene);

struct JoinedBins {
    std::vector<std::vector<std::size_t>> bins;  ///< the fine ones of each
    std::vector<std::size_t> sensor_groups;      ///< which group of neighbouring sensors each belongs to
};

/// For each measurement. `fill` is how full each of its bins is, where 1 is enough. With `alike`, the sensors are
/// grouped in the same way in all.
std::vector<JoinedBins> join_bins(const Scene& scene, std::span<const Counts> counts,
                                  std::span<const std::vector<double>> fill, bool alike);

}  // namespace lucerna
