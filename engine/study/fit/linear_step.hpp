// One step of a Poisson fit whose model is itself a noisy simulation. Eigen stays behind this header.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace lucerna {

/// What one run predicts for a bin.
struct Prediction {
    double signal = 0, variance = 0;  ///< without the dark counts
    std::vector<double> slopes;       ///< by each parameter
};

/// Two independent runs predict each bin. The slopes of each weigh the residuals of the other, so that their noise is
/// not taken for information.
struct FitBin {
    double hits = 0, dark = 0;
    std::array<Prediction, 2> runs;
    std::size_t sensor_group = 0;
};

/// Of one parameter.
struct Constraint {
    double prior_weight = 0, prior_offset = 0;  ///< 1 over its variance; its mean less the present value
    bool may_rise = true, may_fall = true;
};

struct LinearStep {
    std::vector<double> step, simulation_errors;
    std::vector<std::vector<double>> covariance;
    /// Each is a set of parameters along one combination of which the bins do not change.
    std::vector<std::vector<std::size_t>> undetermined;
    double chi2 = 0;  ///< before the step
    double chi2_after = 0;
    std::size_t ndf = 0;
};

/// With `free_groups`, each group of sensors has an efficiency of its own, which is fitted too.
LinearStep solve_step(std::vector<FitBin> bins, const std::vector<Constraint>& constraints, bool free_groups);

}  // namespace lucerna
