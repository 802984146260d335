#include "source/tracks.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"
#include "source/particles.hpp"

namespace lucerna {
namespace {

constexpr double kMinimumIonising = 0.2;  // MeV/mm at 1 g/cm3

std::vector<ChargedStep> deposit_steps(const LightSource& source, const Survey& survey, const Yields& yields,
                                       std::vector<std::string>& notes) {
    const std::uint32_t material = survey.material_of(survey.volume_at(source.position));
    const ChargedStep step{
        source.position,   source.position, source.time, source.time, source.energy_mev, 0, 0, 0, material, 0,
        source.yield_scale};
    const std::string yield = yields.describe_scintillation(material, 0);
    if (!scintillation_of(survey.scene().detector().materials[material]).emits()) {
        throw InputError("a deposit at {} mm makes no light in {}: {}; move it, or use a point source",
                         format_point(source.position), survey.material_name(material),
                         yield.empty() ? "that does not scintillate" : yield);
    }
    notes.push_back(fmt::format("  {}: {}; {:.6g} photons on average", survey.material_name(material), yield,
                                yields.mean_scintillation(step)));
    return {step};
}

/// Up to the track's length, the edge of the world, or where its kinetic energy is spent.
std::vector<ChargedStep> follow_track(const LightSource& source, const Particle& particle, const Survey& survey,
                                      std::vector<std::string>& notes) {
    const double energy = std::hypot(source.momentum_mev, particle.mass_mev), beta = source.momentum_mev / energy;
    double kinetic = square(source.momentum_mev) / (energy + particle.mass_mev);
    std::vector<ChargedStep> steps;
    const bool followed = survey.walk({source.position, source.direction}, [&](const RaySegment& segment) {
        const double density = survey.scene().detector().materials[segment.material].density_g_cm3;
        const double dedx = source.dedx_mev_mm.value_or(kMinimumIonising * density * square(particle.charge));
        const double wanted =
            source.length > 0 ? clamp(source.length - segment.start, 0.0, segment.length) : segment.length;
        const bool spent = dedx * wanted > kinetic;
        const double path = spent ? kinetic / dedx : wanted, end = segment.start + path;
        kinetic = max(kinetic - dedx * path, 0.0);
        const auto time_at = [&](double distance) { return source.time + distance / (beta * kLightSpeed); };
        steps.push_back({source.position + segment.start * source.direction, source.position + end * source.direction,
                         time_at(segment.start), time_at(end), dedx * path, beta, double(particle.charge),
                         particle.pdg_code, segment.material, source.cerenkov ? source.yield_scale : 0,
                         source.scintillation ? source.yield_scale : 0});
        if (spent) notes.push_back(fmt::format("  it stops after {:.5g} mm, where its kinetic energy is spent", end));
        return !spent && wanted == segment.length;
    });
    if (!followed) {
        notes.push_back(
            fmt::format("  the navigator loses it at {} mm, and it makes no light beyond; look for overlaps",
                        format_point(steps.back().end)));
    }
    return steps;
}

std::string describe_cerenkov(const ChargedStep& step, const Particle& particle, const Yields& yields) {
    const std::string threshold = yields.describe_cerenkov(step.material, particle.mass_mev);
    const CerenkovBand band = yields.band(step.material, step.beta);
    if (threshold.empty()) return "";
    if (band.photons_per_mm == 0) return threshold + " not reached";
    return fmt::format("{}, {:.4g} photons/mm from {:.0f} to {:.0f} nm, at up to {:.1f} mrad", threshold,
                       square(step.charge) * band.photons_per_mm, kHc / band.highest_ev, kHc / band.lowest_ev,
                       1000 * std::acos(1 / (step.beta * band.largest_index)));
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
                                  std::vector<std::string>& notes) {
    if (source.kind == LightSource::Kind::deposit) return deposit_steps(source, survey, yields, notes);
    const Particle particle = *find_particle(source.particle);
    std::vector<ChargedStep> steps = follow_track(source, particle, survey, notes);
    describe_track(steps, source, particle, survey, yields, notes);
    std::erase_if(steps, [&](const ChargedStep& step) {
        return yields.mean_cerenkov(step) + yields.mean_scintillation(step) == 0;
    });
    if (steps.empty())
        notes.emplace_back("  it makes no light: it crosses no scintillator, and no radiator above threshold");
    return steps;
}

}  // namespace lucerna
