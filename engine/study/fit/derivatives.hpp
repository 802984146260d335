// The runs that give derivatives.
#pragma once

#include "study/fit/method.hpp"

namespace lucerna {

struct Binning {
    TimeBins times;
    bool by_sensor = true;  ///< otherwise all the sensors are as one
};

/// The light of a setup, so many times over. It is rounded to what the setup's sources can give.
struct Exposure {
    double multiple = 1;
    std::uint64_t seed = 0;
};

/// What an exposure comes to for this setup.
double possible_multiple(const Settings& setup, double wanted);

/// `setup` is from setup_for_derivatives(), with each parameter at its value. The simulation is left with any setup.
Derivatives run_derivatives(Simulation& simulation, const Settings& setup, std::span<const Method> methods,
                            const Binning& binning, Exposure exposure, Progress& progress);

}  // namespace lucerna
