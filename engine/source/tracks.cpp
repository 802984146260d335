#include "source/tracks.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"
#include "source/particles.hpp"

namespace lucerna {
namespace {

constexpr double kMinimumIonising = 0.2;  // MeV/mm at 1 g/cm3

ChargedStep deposit_step(const LightSource& source, const Particle& particle, const Survey& survey) {
    return {.start = source.position,
            .end = source.position,
            .start_time = source.time,
            .end_time = source.time,
            .energy_mev = source.energy_mev,
            .pdg_code = source.particle == LightSource().particle ? 0 : particle.pdg_code,
            .material = survey.material_of(survey.volume_at(source.position)),
            .cerenkov_scale = 0,
            .scintillation_scale = source.yield_scale,
            .kinetic_mev = source.energy_mev};
}

void describe_deposit(const ChargedStep& step, const Survey& survey, const Yields& yields,
                      std::vector<std::string>& notes) {
    const std::string yield = yields.describe_scintillation(step.material, step.pdg_code);
    notes.push_back(fmt::format("  {}: {}; {:.6g} photons on average", survey.material_name(step.material),
                                yield.empty() ? "no scintillation" : yield, yields.mean_scintillation(step)));
}

/// Up to the track's length, the edge of the world, or where its kinetic energy is spent. It slows as it loses energy.
std::vector<ChargedStep> follow_track(const LightSource& source, const Particle& particle, const Survey& survey,
                                      std::vector<std::string>* notes) {
    const double mass = particle.mass_mev;
    const auto momentum_at = [&](double kinetic) { return std::sqrt(kinetic * (kinetic + 2 * mass)); };
    double kinetic = square(source.momentum_mev) / (std::hypot(source.momentum_mev, mass) + mass), time = source.time;
    std::vector<ChargedStep> steps;
    const bool followed = survey.walk({source.position, source.direction}, [&](const RaySegment& segment) {
        const double density = survey.scene().detector().materials[segment.material].density_g_cm3;
        const double dedx = source.dedx_mev_mm.value_or(kMinimumIonising * density * square(particle.charge));
        const double wanted =
            source.length > 0 ? clamp(source.length - segment.start, 0.0, segment.length) : segment.length;
        const bool spent = dedx * wanted >= kinetic;
        const double path = spent ? kinetic / max(dedx, 1e-300) : wanted, end = segment.start + path;
        const double left = max(kinetic - dedx * path, 0.0);
        // Under a steady force the mean speed is the sum of the two momenta over that of the two energies.
        const double duration =
            path > 0 ? path * (kinetic + left + 2 * mass) / (momentum_at(kinetic) + momentum_at(left)) / kLightSpeed
                     : 0;
        ChargedStep& step = steps.emplace_back(ChargedStep{
            source.position + segment.start * source.direction, source.position + end * source.direction, time,
            time + duration, dedx * path, 0, double(particle.charge), particle.pdg_code, segment.material,
            source.cerenkov ? source.yield_scale : 0, source.scintillation ? source.yield_scale : 0});
        step.set_speeds(beta_at(kinetic / mass), beta_at(left / mass));
        step.kinetic_mev = std::exchange(kinetic, left);
        time += duration;
        if (spent && notes != nullptr)
            notes->push_back(fmt::format("  it stops after {:.5g} mm, where its kinetic energy is spent", end));
        return !spent && wanted == segment.length;
    });
    if (!followed && notes != nullptr) {
        notes->push_back(
            fmt::format("  the navigator loses it at {} mm, and it makes no light beyond; look for overlaps",
                        format_point(steps.back().end)));
    }
    return steps;
}

std::string describe_cerenkov(const ChargedStep& step, const Particle& particle, const Yields& yields) {
    const std::string threshold = yields.describe_cerenkov(step.material, particle.mass_mev);
    const CerenkovBand band = yields.band(step.material, step.start_beta());
    if (threshold.empty()) return "";
    if (band.photons_per_mm == 0) return threshold + " not reached";
    return fmt::format("{}, {:.4g} photons/mm from {:.0f} to {:.0f} nm, at up to {:.1f} mrad", threshold,
                       square(step.charge) * band.photons_per_mm, kHc / band.highest_ev, kHc / band.lowest_ev,
                       1000 * std::acos(1 / (step.start_beta() * band.largest_index)));
}

/// One line for each material that can make light, in the order met.
void describe_track(const std::vector<ChargedStep>& steps, const LightSource& source, const Particle& particle,
                    const Survey& survey, const Yields& yields, std::vector<std::string>& notes) {
    std::vector<bool> described(survey.scene().detector().materials.size());
    for (const ChargedStep& first : steps) {
        if (described[first.material]) continue;
        described[first.material] = true;
        double path = 0, energy = 0, photons = 0;
        for (const ChargedStep& step : steps) {
            if (step.material != first.material) continue;
            path += length(step.end - step.start);
            energy += step.energy_mev;
            photons += yields.mean_cerenkov(step) + yields.mean_scintillation(step);
        }
        std::vector<std::string> parts{
            source.cerenkov ? describe_cerenkov(first, particle, yields) : "",
            source.scintillation ? yields.describe_scintillation(first.material, first.pdg_code) : ""};
        std::erase(parts, "");
        if (parts.empty() || path == 0) continue;
        notes.push_back(fmt::format("  {}: {:.5g} mm, {:.4g} MeV; {}; {:.6g} photons on average",
                                    survey.material_name(first.material), path, energy, fmt::join(parts, "; "),
                                    photons));
    }
}

}  // namespace

std::vector<ChargedStep> steps_of(const LightSource& source, const Survey& survey, const Yields& yields,
                                  std::vector<std::string>* notes) {
    const Particle particle = *find_particle(source.particle);
    if (source.kind == LightSource::Kind::deposit) {
        const ChargedStep step = deposit_step(source, particle, survey);
        if (notes != nullptr) describe_deposit(step, survey, yields, *notes);
        return {step};
    }
    std::vector<ChargedStep> steps = follow_track(source, particle, survey, notes);
    if (notes != nullptr) describe_track(steps, source, particle, survey, yields, *notes);
    std::erase_if(steps, [&](const ChargedStep& step) {
        return yields.mean_cerenkov(step) + yields.mean_scintillation(step) == 0;
    });
    if (steps.empty() && notes != nullptr)
        notes->emplace_back("  it makes no light: it crosses no scintillator, and no radiator above threshold");
    return steps;
}

}  // namespace lucerna
