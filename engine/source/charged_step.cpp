#include "source/charged_step.hpp"

namespace lucerna {
namespace {

/// A smaller change of speed may be the rounding of a table's times.
constexpr double kLeastDrop = 4e-3;

}  // namespace

void infer_from_times(ChargedStep& step) {
    const double chord = length(step.end - step.start), light_path = kLightSpeed * (step.end_time - step.start_time);
    if (chord == 0 || light_path <= 0 || step.beta == 0) return;
    const double start_beta = chord / light_path, drop = 2 * (start_beta - step.beta);
    if (step.energy_mev > 0 && start_beta < 0.9999 && drop > kLeastDrop * step.beta && drop < 2.02 * step.beta) {
        step.beta_drop = min(drop, 2 * step.beta);
        // Not even an electron slows so much for so little.
        if (implied_mass(step) < 0.02) step.beta_drop = 0;
    } else if (const double path = light_path * step.beta;
               !step.true_path && step.energy_mev > 0 && step.beta < 1 && path > 1.01 * chord && path < 2 * chord) {
        step.true_path = path;
    }
}

std::optional<double> implied_mass(const ChargedStep& step) {
    if (step.beta_drop <= kLeastDrop * step.beta) return std::nullopt;
    return step.energy_mev / (kinetic_per_mass(step.start_beta()) - kinetic_per_mass(step.end_beta()));
}

}  // namespace lucerna
