#include "run/summary.hpp"

#include <numeric>

#include "core/error.hpp"

namespace lucerna {

Summary summary_of(const RunSettings& settings, const EventResult& result, std::uint64_t events) {
    const Tallies& tallies = result.tallies;
    const auto [detected, surface_absorbed, bulk_absorbed, escaped, truncated, lost] = tallies.fates;
    Summary summary{.events = events,
                    .photons = tallies.photons,
                    .steps = tallies.steps,
                    .hits = tallies.hits,
                    .fates = {detected, surface_absorbed, bulk_absorbed, escaped, truncated, lost},
                    .rays = tallies.rays,
                    .rays_missed = tallies.rays_missed,
                    .transport_seconds = result.transport_seconds,
                    .seconds = result.event_seconds,
                    .warnings = fate_warnings(tallies.fates, settings.max_bounce)};
    if (tallies.born_outside > 0) {
        summary.warnings.push_back(fmt::format(
            "{} photons ({:.3g}%) started outside the world, and count as escaped; check the source's position",
            tallies.born_outside, 100 * double(tallies.born_outside) / double(tallies.photons)));
    }
    if (tallies.recoveries > 0 && lost == 0) {
        summary.warnings.push_back(
            fmt::format("photons had to be located afresh {} times; the audit looks for overlaps", tallies.recoveries));
    }
    return summary;
}

std::vector<std::string> fate_warnings(const FateCounts& fates, std::uint32_t max_bounce) {
    std::vector<std::string> warnings;
    const auto photons = double(std::reduce(fates.begin(), fates.end()));
    if (const std::uint64_t count = fates[std::size_t(Fate::truncated)]; count > 0) {
        warnings.push_back(
            fmt::format("{} photons ({:.3g}%) were cut off after {} steps; raise run.max_bounce to follow them", count,
                        100 * double(count) / photons, max_bounce));
    }
    if (const std::uint64_t lost = fates[std::size_t(Fate::lost)]; lost > 0)
        warnings.push_back(fmt::format("{} photons were lost by the navigator; the audit looks for overlaps", lost));
    return warnings;
}

void refuse_source_outside(const Scene& scene, const EventInput& input, const Tallies& tallies) {
    if (input.count() > 0 && tallies.born_outside == input.count())
        throw InputError("{}: the source lies outside the world; positions are in mm", scene.detector().file);
}

}  // namespace lucerna
