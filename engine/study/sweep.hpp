// One or two keys of a setup, against what is detected and when.
#pragma once

#include "lucerna/progress.hpp"
#include "lucerna/simulation.hpp"
#include "run/communicator.hpp"
#include "setup/settings.hpp"
#include "study/statistics.hpp"

namespace lucerna {

struct SweepAxis {
    /// `list` is "FROM:TO:N", "FROM:TO:N:log", or values with commas between. Throws InputError.
    SweepAxis(std::string its_key, std::string_view list);

    std::string key;
    std::vector<std::string> values;  ///< as set_key takes them
    std::vector<double> places;       ///< on a plot: the values if all are numbers, else 0, 1, 2 ...
    bool numeric = true, logarithmic = false;
    std::string unit;  ///< if it is known

    std::string title() const { return unit.empty() ? key : key + " (" + unit + ")"; }
};

struct SweepPoint {
    std::uint64_t photons = 0, hits = 0;
    Estimate efficiency;                           ///< hits for each photon
    Estimate mean_time, median_time, time_spread;  ///< of the hits, in ns
    /// With a response: the mean charge of an event's digits in pe, and its spread over its mean.
    Estimate charge, resolution;
};

struct Sweep {
    std::vector<SweepAxis> axes;        ///< one or two
    std::vector<SweepPoint> points;     ///< the first axis runs fastest; fewer than size() while it runs
    std::vector<std::string> warnings;  ///< of the points that this rank ran

    bool has_response = false;

    std::size_t size() const { return axes[0].values.size() * curves(); }
    /// One for each value of the second key.
    std::size_t curves() const { return axes.size() > 1 ? axes[1].values.size() : 1; }
    const std::string& value(std::size_t axis, std::size_t point) const;
    /// Such as "run.seed = 3".
    std::string label(std::size_t point) const;
};

/// Runs the setup once for each point, all with its seed.  The ranks share out the points,
/// and `show` gets the sweep whenever more are done. Throws InputError, before any photon, for a value that will not
/// do.
Sweep run_sweep(const Simulation& base, std::vector<SweepAxis> axes, Progress& progress,
                const std::function<void(const Sweep&)>& show, const Communicator& communicator = {});

std::string to_csv(const Sweep& sweep);

}  // namespace lucerna
