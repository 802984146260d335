// How much Cerenkov light a step makes, by Frank and Tamm's formula.
#pragma once

#include <vector>

#include "gdml/detector.hpp"
#include "source/charged_step.hpp"

namespace lucerna {

struct CerenkovBand {
    double photons_per_mm = 0;  ///< for unit charge
    double lowest_ev = 0, highest_ev = 0;
    double largest_index = 0;
};

/// The yield over the energies of a RINDEX table, and the energies at which there is light.
CerenkovBand cerenkov_band(const Property& index, double beta);

/// A part of a step over which the speed hardly changes.
struct CerenkovPart {
    double from, to;  ///< fractions of the step
    double beta;
    CerenkovBand band;
    double mean;  ///< photons
};

/// The parts above threshold, with the kinetic energy falling evenly along the true path.
std::vector<CerenkovPart> cerenkov_parts(const Property& index, const ChargedStep& step);

}  // namespace lucerna
