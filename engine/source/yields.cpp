#include "source/yields.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "source/step_light.hpp"

namespace lucerna {
namespace {

constexpr double kFrankTamm = 36.981;  // alpha / (hbar c), per eV and mm
constexpr double kMinEnergy = 1e-2;    // eV: some tables start at 0
/// The span of a RINDEX that is a constant, and so has none of its own: 800 to 200 nm.
constexpr double kLowestUsual = kHc / 800, kHighestUsual = kHc / 200;

ParticleClass class_of(std::int32_t pdg_code) {
    switch (pdg_code) {
        case 2212: return ParticleClass::proton;
        case 1000010020: return ParticleClass::deuteron;
        case 1000010030: return ParticleClass::triton;
        case 1000020040: return ParticleClass::alpha;
        default: return pdg_code > 1000000000 ? ParticleClass::ion : ParticleClass::electron;
    }
}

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

void check_mean(double mean) {
    if (!(mean <= double(kMaxPhotons))) {
        throw InputError("one step would make {:.3g} photons, more than an event can number; energies are in MeV",
                         mean);
    }
}

std::uint64_t poisson(double mean, CountRandom& random) {
    check_mean(mean);
    return mean > 0 ? std::poisson_distribution<std::uint64_t>(mean)(random) : 0;
}

/// As in Geant4: Gaussian above a mean of 10, with Poisson's width times RESOLUTIONSCALE.
std::uint64_t scintillation_count(double mean, double resolution_scale, CountRandom& random) {
    if (mean <= 10) return poisson(mean, random);
    check_mean(mean);
    const double count = mean + resolution_scale * std::sqrt(mean) * std::normal_distribution<double>()(random);
    return std::uint64_t(clamp(std::round(count), 0.0, 2.0 * kMaxPhotons));
}

std::uint64_t binomial(std::uint64_t count, double probability, CountRandom& random) {
    if (probability >= 1 - 1e-12) return count;
    return probability > 0 ? std::binomial_distribution<std::uint64_t>(count, probability)(random) : 0;
}

ParticleStep particle_step(const ChargedStep& step) {
    const double path = length(step.end - step.start), duration = step.end_time - step.start_time;
    constexpr double kAtOnce = 1e30;
    const double speed = path == 0 ? kLightSpeed : duration > 0 ? min(path / duration, kAtOnce) : kAtOnce;
    return {to_float(step.start),
            float(step.start_time),
            to_float(step.end - step.start),
            float(path),
            step.pdg_code,
            float(step.charge),
            1,
            float(speed)};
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

CountRandom count_random(std::uint64_t seed, std::uint32_t event) {
    std::seed_seq sequence{std::uint32_t(seed), std::uint32_t(seed >> 32), event};
    return CountRandom(sequence);
}

Yields::Yields(const Detector& detector, bool rise_times)
    : scintillations_(detector.materials.size()), rise_times_(rise_times) {
    for (const Material& material : detector.materials) {
        auto& by_class = scintillations_[indices_.size()];
        for (std::size_t i = 0; i < by_class.size(); ++i) by_class[i] = scintillation_of(material, ParticleClass(i));
        indices_.push_back(find_property(material.properties, "RINDEX"));
    }
}

const Scintillation& Yields::scintillation(std::uint32_t material, std::int32_t pdg_code) const {
    return scintillations_[material][std::size_t(class_of(pdg_code))];
}

CerenkovBand Yields::band(std::uint32_t material, double beta) const {
    return indices_[material] != nullptr ? cerenkov_band(*indices_[material], beta) : CerenkovBand{};
}

bool Yields::has_spectrum(const ChargedStep& step) const {
    return std::ranges::any_of(scintillation(step.material, step.pdg_code).components,
                               [](const auto& part) { return part.fraction > 0; });
}

double Yields::mean_cerenkov(const ChargedStep& step) const {
    return step.cerenkov_scale * square(step.charge) * length(step.end - step.start) *
           band(step.material, step.beta).photons_per_mm;
}

double Yields::mean_scintillation(const ChargedStep& step) const {
    return has_spectrum(step)
               ? step.scintillation_scale * step.energy_mev * scintillation(step.material, step.pdg_code).yield_per_mev
               : 0;
}

bool Yields::can_make_given_photons(const ChargedStep& step) const {
    const bool radiates = mean_cerenkov(step) > 0, scintillates = has_spectrum(step);
    return (step.photons.value_or(0) == 0 || radiates || scintillates) &&
           (step.cerenkov_photons.value_or(0) == 0 || radiates) &&
           (step.scintillation_photons.value_or(0) == 0 || scintillates);
}

void Yields::add_gensteps(const ChargedStep& step, CountRandom& random, EventInput& input) const {
    const double radiated = mean_cerenkov(step), scintillated = mean_scintillation(step);
    std::optional<std::uint64_t> cerenkov = step.cerenkov_photons, others = step.scintillation_photons;
    if (step.photons) {
        cerenkov = radiated > 0 ? binomial(*step.photons, radiated / (radiated + scintillated), random) : 0;
        others = *step.photons - *cerenkov;
    }
    if (!cerenkov) cerenkov = poisson(radiated, random);
    if (!others)
        others =
            scintillation_count(scintillated, scintillation(step.material, step.pdg_code).resolution_scale, random);
    if (*cerenkov > 0) add_cerenkov(step, *cerenkov, input);
    if (*others > 0) add_scintillation(step, *others, random, input);
}

void Yields::add_cerenkov(const ChargedStep& step, std::uint64_t count, EventInput& input) const {
    const CerenkovBand light = band(step.material, step.beta);
    const ParticleStep path = particle_step(step);
    const double min_cos = 1 / (step.beta * light.largest_index);
    const auto yield = float(square(step.charge) * light.photons_per_mm);
    const CerenkovStep body{path,
                            float(1 / step.beta),
                            float(kHc / light.highest_ev),
                            float(kHc / light.lowest_ev),
                            float(min_cos),
                            float(1 - square(min_cos)),
                            yield,
                            yield,
                            path.speed};
    input.add(make_genstep(Gencode::cerenkov_modified, 0, body), count, step.material);
}

void Yields::add_scintillation(const ChargedStep& step, std::uint64_t count, CountRandom& random,
                               EventInput& input) const {
    ChargedStep emitting = step;
    if (step.charge == 0 || step.start == step.end) {
        emitting.start = step.end;
        emitting.start_time = step.end_time;
    }
    double fraction_left = 1;
    for (std::uint32_t number = 1;
         const ScintillationComponent& component : scintillation(step.material, step.pdg_code).components) {
        const ScintillationStep body{particle_step(emitting),
                                     number++,
                                     {},
                                     float(component.decay_time),
                                     float(rise_times_ ? component.rise_time : 0)};
        if (component.fraction == 0) continue;
        const std::uint64_t part = binomial(count, component.fraction / max(fraction_left, component.fraction), random);
        if (part > 0) input.add(make_genstep(Gencode::scintillation_r4695, 0, body), part, step.material);
        count -= part;
        fraction_left -= component.fraction;
    }
}

std::string Yields::describe_cerenkov(std::uint32_t material, double mass_mev) const {
    const CerenkovBand light = band(material, 1);
    if (light.photons_per_mm == 0) return "";
    const double momentum = mass_mev / std::sqrt(square(light.largest_index) - 1);
    return fmt::format("Cerenkov threshold beta {:.6g}{}", 1 / light.largest_index,
                       mass_mev > 0 ? fmt::format(" ({:.5g} MeV/c)", momentum) : "");
}

std::string Yields::describe_scintillation(std::uint32_t material, std::int32_t pdg_code) const {
    const Scintillation& light = scintillation(material, pdg_code);
    if (!light.emits()) {
        if (light.yield_per_mev > 0)
            return fmt::format("no scintillation, since {} has no SCINTILLATIONCOMPONENT1 to go with it",
                               light.yield_property);
        return light.components.empty() ? "" : "no scintillation, since its SCINTILLATIONYIELD is absent or 0";
    }
    std::string text = fmt::format("scintillation {:g} photons/MeV ({})", light.yield_per_mev, light.yield_property);
    for (const ScintillationComponent& component : light.components) {
        if (component.fraction > 0)
            text += fmt::format(", {:.3g}% in {:g} ns", 100 * component.fraction, component.decay_time);
    }
    return text;
}

}  // namespace lucerna
