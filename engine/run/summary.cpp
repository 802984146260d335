#include "run/summary.hpp"

#include <numeric>

#include "core/error.hpp"

namespace lucerna {

namespace {

void add_response(const EventResult& result, Summary& summary) {
    const EventResult::Response& sums = result.response;
    summary.response = {sums.pulses,
                        sums.digits,
                        sums.charges.count,
                        sums.charges.mean,
                        sums.charges.deviation(),
                        sums.first_delays.mean,
                        sums.first_delays.deviation(),
                        sums.pedestal};
    if (100 * sums.hits_outside <= summary.hits) return;
    summary.warnings.push_back(
        fmt::format("{:.3g}% of the hits came outside the window, where there are no dark counts and no waveforms; set "
                    "response.window_start and response.window",
                    100 * double(sums.hits_outside) / double(summary.hits)));
}

}  // namespace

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
                    .warnings = fate_warnings(tallies.fates, settings.max_bounce, result.step_limit),
                    .secondaries = tallies.secondaries,
                    .mean_hits = result.event_hits.mean,
                    .hits_spread = result.event_hits.deviation(),
                    .mean_first_delay = result.first_delays.mean,
                    .first_delay_spread = result.first_delays.deviation()};
    if (settings.responds()) add_response(result, summary);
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

Summary summary_of(const RunSettings& settings, const EventTotals& event, double start, StepLimit limit) {
    const Tallies tallies{.photons = event.photons,
                          .steps = event.steps,
                          .hits = event.hits,
                          .fates = event.fates,
                          .born_outside = event.born_outside,
                          .secondaries = event.ended() - event.photons};
    EventResult result{.tallies = tallies, .step_limit = limit};
    result.count_event(event, start, settings);
    return summary_of(settings, result, 1);
}

std::vector<std::string> fate_warnings(const FateCounts& fates, std::optional<std::uint32_t> max_bounce,
                                       StepLimit chosen) {
    std::vector<std::string> warnings;
    const auto photons = double(std::reduce(fates.begin(), fates.end()));
    if (const std::uint64_t count = fates[std::size_t(Fate::truncated)]; count > 0) {
        const std::uint32_t steps = max_bounce.value_or(chosen.steps);
        const char* advice = max_bounce ? "; raise run.max_bounce to follow them, or set it to auto"
                             : chosen.trapped
                                 ? ": they are trapped, and no trial photon that lived so long was detected later; "
                                   "give the medium an ABSLENGTH, or set run.max_bounce to follow them"
                                 : "; set run.max_bounce to follow them further";
        warnings.push_back(
            fmt::format("{} photons ({:.3g}%) were cut off after {}{}", count, 100 * double(count) / photons,
                        steps > 0 || max_bounce ? fmt::format("{} steps", steps) : "the most steps allowed", advice));
    }
    if (const std::uint64_t lost = fates[std::size_t(Fate::lost)]; lost > 0)
        warnings.push_back(fmt::format("{} photons were lost by the navigator; the audit looks for overlaps", lost));
    return warnings;
}

void refuse_source_outside(const Scene& scene, const EventInput& input, std::uint64_t born_outside) {
    if (born_outside > 0 && born_outside == input.count())
        throw InputError("{}: the source lies outside the world; positions are in mm", scene.detector().file);
}

}  // namespace lucerna
