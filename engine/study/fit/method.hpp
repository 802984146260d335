// How the derivative by one parameter is taken.
#pragma once

#include "lucerna/fit.hpp"
#include "setup/settings.hpp"

namespace lucerna {

struct Method {
    std::string key;
    double value = 0;
    bool by_score = false;
    /// By score: the places in each of ScoreMasks' tables of the properties that it multiplies.
    std::vector<std::size_t> material_terms, surface_terms, tubes;
    double step = 0;          ///< by finite differences
    bool is_signed = false;   ///< it is a place or a moment, so that 0 is nothing special
    double limit = HUGE_VAL;  ///< the value at which a chance reaches 1
};

/// Throws InputError.
Settings with_value(Settings setup, const std::string& key, double value);

/// With an automatic source fixed where it now stands.
Settings with_sources_fixed(const Simulation& simulation, const Progress& progress);

/// The same, with nothing saved or made but the hits' tallies. Throws
/// InputError for a setup that has no hits to differentiate.
Settings setup_for_derivatives(const Simulation& simulation, const Progress& progress);

/// The simulation has the parameter at `value`. Throws InputError for a derivative that cannot be whole.
Method method_for(const Simulation& simulation, const Parameter& parameter, double value, bool has_time_bins);

}  // namespace lucerna
