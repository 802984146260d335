// What a fit says of itself: its pulls, and whatever should keep its user from trusting it.
#pragma once

#include <span>

#include "lucerna/fit.hpp"

namespace lucerna {

/// One sensor in one measurement.
struct SensorPrediction {
    std::size_t measurement;
    std::uint32_t id;
    double hits, dark;
    double signal = 0, variance = 0;
};

/// Own efficiencies are given relative to their geometric mean.
std::vector<FitResult::Pull> pulls_of(std::span<const SensorPrediction> sensors, bool own_efficiencies);

/// `undetermined` is as in LinearStep.
void add_verdict(FitResult& result, const std::vector<std::vector<std::size_t>>& undetermined, bool own_efficiencies);

}  // namespace lucerna
