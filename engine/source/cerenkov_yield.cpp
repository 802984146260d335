#include "source/cerenkov_yield.hpp"

#include <algorithm>

namespace lucerna {
namespace {

constexpr double kFrankTamm = 36.981;  // alpha / (hbar c), per eV and mm
constexpr double kMinEnergy = 1e-2;    // eV: some tables start at 0
/// Within a part, 1 / beta changes by about this at most, unless there would be too many.
constexpr double kPartWidth = 0.005, kMaxParts = 12;
/// The change of beta to which Geant4 limits a step that radiates (its MaxBetaChange).
constexpr double kMaxBetaChange = 0.1;

/// The index is linear between two points, so the integral of 1 / n^2 is the width over their product.
void add_interval(CerenkovBand& band, DVec2 low, DVec2 high, double beta) {
    const double threshold = 1 / beta;
    band.largest_index = max(band.largest_index, max(low.y, high.y));
    if (max(low.y, high.y) <= threshold || high.x <= max(low.x, kMinEnergy)) return;
    if (min(low.y, high.y) < threshold) {
        const DVec2 crossing{std::lerp(low.x, high.x, (threshold - low.y) / (high.y - low.y)), threshold};
        (low.y < threshold ? low : high) = crossing;
    }
    band.photons_per_mm += kFrankTamm * (high.x - low.x) * max(0.0, 1 - square(threshold) / (low.y * high.y));
    if (band.lowest_ev == 0) band.lowest_ev = max(low.x, kMinEnergy);
    band.highest_ev = high.x;
}

}  // namespace

CerenkovBand cerenkov_band(const Property& index, double beta) {
    CerenkovBand band;
    beta = max(beta, 1e-30);
    if (index.energies.size() < 2)
        add_interval(band, {kLowestUsual, index.values[0]}, {kHighestUsual, index.values[0]}, beta);
    for (std::size_t i = 1; i < index.energies.size(); ++i) {
        add_interval(band, {index.energies[i - 1], index.values[i - 1]}, {index.energies[i], index.values[i]}, beta);
    }
    return band;
}

std::vector<CerenkovPart> cerenkov_parts(const Property& index, const ChargedStep& step) {
    const double threshold = 1 / std::ranges::max(index.values), path = step.path();
    const double fastest = max(step.start_beta(), step.end_beta()),
                 slowest = max(min(step.start_beta(), step.end_beta()), threshold);
    if (step.charge == 0 || path == 0 || !(threshold > 0 && fastest > threshold)) return {};

    const double first = kinetic_per_mass(step.start_beta()), last = kinetic_per_mass(step.end_beta());
    const auto fraction_at = [&](double beta) { return (first - kinetic_per_mass(beta)) / (first - last); };
    const auto count = int(clamp(std::ceil((1 / slowest - 1 / fastest) / kPartWidth), 1.0, kMaxParts));
    const auto edge = [&](int i) { return 1 / std::lerp(1 / fastest, 1 / slowest, double(i) / count); };
    std::vector<CerenkovPart> parts;
    for (int i = 0; i < count; ++i) {
        CerenkovPart part{0, 1, step.beta};
        if (std::fabs(first - last) > 1e-6 * first) {
            std::tie(part.from, part.to) =
                std::minmax({clamp(fraction_at(edge(i)), 0.0, 1.0), clamp(fraction_at(edge(i + 1)), 0.0, 1.0)});
            part.beta = beta_at(std::lerp(first, last, (part.from + part.to) / 2));
        }
        part.band = cerenkov_band(index, part.beta);
        part.mean = step.cerenkov_scale * square(step.charge) * path * (part.to - part.from) * part.band.photons_per_mm;
        if (part.mean > 0) parts.push_back(part);
    }
    // A step that Geant4 could have taken gives Geant4's number of photons, which is that of the mean beta.
    if (slowest > threshold && fastest - slowest <= kMaxBetaChange * fastest) {
        double summed = 0;
        for (const CerenkovPart& part : parts) summed += part.mean;
        const double per_mm = cerenkov_band(index, (fastest + slowest) / 2).photons_per_mm;
        for (CerenkovPart& part : parts)
            part.mean *= step.cerenkov_scale * square(step.charge) * path * per_mm / summed;
    }
    return parts;
}

}  // namespace lucerna
