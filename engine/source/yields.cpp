#include "source/yields.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "source/particles.hpp"
#include "source/step_light.hpp"

namespace lucerna {
namespace {

ParticleClass class_of(std::int32_t pdg_code) {
    switch (pdg_code) {
        case 2112: return ParticleClass::ion;  // what a neutron deposits is a nuclear recoil
        case 2212: return ParticleClass::proton;
        case 1000010020: return ParticleClass::deuteron;
        case 1000010030: return ParticleClass::triton;
        case 1000020040: return ParticleClass::alpha;
        default: return pdg_code > 1000000000 ? ParticleClass::ion : ParticleClass::electron;
    }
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
    const double path = step.path(), duration = step.end_time - step.start_time;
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

template <class Body>
void add_genstep(Gencode code, const Body& body, std::uint64_t count, const ChargedStep& step, std::uint32_t component,
                 EventInput& input) {
    Genstep genstep = make_genstep(code, 0, body);
    genstep.track = step.track;
    input.add(genstep, count,
              GenstepSite{StartTime::at(step.start_time), to_wide(step.start).lo, to_wide(step.end - step.start).lo,
                          step.material, component});
}

void add_cerenkov(const ChargedStep& whole, const CerenkovPart& part, std::uint64_t count, EventInput& input) {
    ChargedStep step = whole;
    step.start = whole.start + part.from * (whole.end - whole.start);
    step.end = whole.start + part.to * (whole.end - whole.start);
    step.start_time = std::lerp(whole.start_time, whole.end_time, part.from);
    step.end_time = std::lerp(whole.start_time, whole.end_time, part.to);
    step.true_path = whole.path() * (part.to - part.from);
    if (step.start == step.end) step = whole;
    const ParticleStep path = particle_step(step);
    const double min_cos = 1 / (part.beta * part.band.largest_index);
    const auto yield = float(square(step.charge) * part.band.photons_per_mm);
    const CerenkovStep body{path,
                            float(1 / part.beta),
                            float(kHc / part.band.highest_ev),
                            float(kHc / part.band.lowest_ev),
                            float(min_cos),
                            float(1 - square(min_cos)),
                            yield,
                            yield,
                            path.speed};
    add_genstep(Gencode::cerenkov_modified, body, count, step, 0, input);
}

double mean_of(const std::vector<CerenkovPart>& parts) {
    double mean = 0;
    for (const CerenkovPart& part : parts) mean += part.mean;
    return mean;
}

/// As it is given, or from the speed and the particle's mass. It is at least what is deposited.
double kinetic_energy(const ChargedStep& step) {
    if (step.kinetic_mev) return *step.kinetic_mev;
    const double mass = mass_of(step.pdg_code).value_or(step.pdg_code == 0 ? implied_mass(step).value_or(0) : 0);
    if (step.beta >= 1 || mass == 0) return step.charge != 0 && step.beta >= 1 ? HUGE_VAL : step.energy_mev;
    return max(mass * kinetic_per_mass(step.start_beta()) + (step.beta_drop == 0 ? step.energy_mev / 2 : 0),
               step.energy_mev);
}

}  // namespace

CountRandom count_random(std::uint64_t seed, std::uint32_t event) {
    std::seed_seq sequence{std::uint32_t(seed), std::uint32_t(seed >> 32), event};
    return CountRandom(sequence);
}

Yields::Yields(const Detector& detector, const OpticsOptions& options)
    : scintillations_(detector.materials.size()), rise_times_(options.scintillation_rise) {
    has_two_modes_ =
        std::ranges::any_of(detector.materials, [](const Material& material) { return has_particle_yields(material); });
    by_particle_ = has_two_modes_ && options.scintillation != ScintillationMode::plain;
    for (const Material& material : detector.materials) {
        auto& by_class = scintillations_[indices_.size()];
        for (std::size_t i = 0; i < by_class.size(); ++i) {
            by_class[i] = scintillation_of(material, by_particle_ ? std::optional(ParticleClass(i)) : std::nullopt);
            if (!by_particle_ && by_class[i].yield_property != "SCINTILLATIONYIELD")
                by_class[i] = {.components = by_class[i].components};
        }
        indices_.push_back(find_property(material.properties, "RINDEX"));
        depends_on_particle_.push_back(by_particle_ && has_particle_yields(material, ParticleClass::proton));
    }
}

std::string Yields::describe_mode() const {
    if (!has_two_modes_) return "";
    return by_particle_ ? "  yields are by particle type, as with Geant4's SetScintByParticleType; for its default, "
                          "set physics.scintillation=plain"
                        : "  every particle has the plain SCINTILLATIONYIELD, as in Geant4 by default";
}

const Scintillation& Yields::scintillation(std::uint32_t material, std::int32_t pdg_code) const {
    return scintillations_[material][std::size_t(class_of(pdg_code))];
}

std::vector<CerenkovPart> Yields::parts_of(const ChargedStep& step) const {
    return indices_[step.material] != nullptr ? cerenkov_parts(*indices_[step.material], step)
                                              : std::vector<CerenkovPart>{};
}

CerenkovBand Yields::band(std::uint32_t material, double beta) const {
    return indices_[material] != nullptr ? cerenkov_band(*indices_[material], beta) : CerenkovBand{};
}

bool Yields::has_spectrum(const ChargedStep& step) const {
    return std::ranges::any_of(scintillation(step.material, step.pdg_code).components,
                               [](const auto& part) { return part.fraction > 0; });
}

double Yields::mean_cerenkov(const ChargedStep& step) const { return mean_of(parts_of(step)); }

double Yields::mean_scintillation(const ChargedStep& step) const {
    if (!has_spectrum(step)) return 0;
    return step.scintillation_scale *
           scintillation(step.material, step.pdg_code).mean_photons(kinetic_energy(step), step.energy_mev);
}

bool Yields::can_make_given_photons(const ChargedStep& step) const {
    if (!step.photons && !step.cerenkov_photons && !step.scintillation_photons) return true;
    const bool radiates = mean_cerenkov(step) > 0, scintillates = has_spectrum(step);
    return (step.photons.value_or(0) == 0 || radiates || scintillates) &&
           (step.cerenkov_photons.value_or(0) == 0 || radiates) &&
           (step.scintillation_photons.value_or(0) == 0 || scintillates);
}

void Yields::add_gensteps(const ChargedStep& step, CountRandom& random, EventInput& input) const {
    const std::vector<CerenkovPart> parts = parts_of(step);
    const double radiated = mean_of(parts), scintillated = mean_scintillation(step);
    std::optional<std::uint64_t> cerenkov = step.cerenkov_photons, others = step.scintillation_photons;
    if (step.photons) {
        cerenkov = radiated > 0 ? binomial(*step.photons, radiated / (radiated + scintillated), random) : 0;
        others = *step.photons - *cerenkov;
    }
    if (!cerenkov) cerenkov = poisson(radiated, random);
    if (!others)
        others =
            scintillation_count(scintillated, scintillation(step.material, step.pdg_code).resolution_scale, random);
    double mean_left = radiated;
    for (const CerenkovPart& part : parts) {
        const std::uint64_t count =
            &part == &parts.back() ? *cerenkov : binomial(*cerenkov, part.mean / mean_left, random);
        if (count > 0) add_cerenkov(step, part, count, input);
        *cerenkov -= count;
        mean_left -= part.mean;
    }
    if (*others > 0) add_scintillation(step, *others, random, input);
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
        if (part > 0) add_genstep(Gencode::scintillation_r4695, body, part, emitting, body.component, input);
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
    std::string text =
        light.light_curve.is_constant()
            ? fmt::format("scintillation {:g} photons/MeV ({})", light.yield_per_mev, light.yield_property)
            : fmt::format("scintillation by the light curve {}", light.yield_property);
    for (const ScintillationComponent& component : light.components) {
        if (component.fraction > 0)
            text += fmt::format(", {:.3g}% in {:g} ns", 100 * component.fraction, component.decay_time);
    }
    return text;
}

}  // namespace lucerna
