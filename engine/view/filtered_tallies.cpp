#include "view/filtered_tallies.hpp"

#include <numeric>

namespace lucerna::view {
namespace {

/// From the first light to where the tail is nearly spent.
Range even_range_of(const EventSample& sample) {
    const std::vector<std::uint64_t>& times = sample.result.tallies.details.hit_times;
    const float low = std::floor(min(sample.first_birth, time_quantile(times, 0)));
    const float span = max(time_quantile(times, 0.9995) - low, 1e-3f);
    // A round width, so that the edges of joined bins are round too.
    const float decade = std::pow(10.0f, std::floor(std::log10(span / kEvenTimeBins)));
    float width = 10 * decade;
    for (const float factor : {5.0f, 2.0f}) width = factor * decade * kEvenTimeBins > span ? factor * decade : width;
    return {low, low + width * kEvenTimeBins};
}

std::vector<FateCounts> in_rows(const std::vector<std::uint64_t>& counts) {
    std::vector<FateCounts> rows(counts.size() / kFateCount);
    for (std::size_t i = 0; i < counts.size(); ++i) rows[i / kFateCount][i % kFateCount] = counts[i];
    return rows;
}

std::uint64_t sum(const std::vector<std::uint64_t>& counts) {
    return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
}

}  // namespace

float time_quantile(const std::vector<std::uint64_t>& bins, double fraction) {
    const double wanted = fraction * double(sum(bins));
    double below = 0;
    for (std::uint32_t bin = 0; bin < bins.size(); ++bin) {
        const auto count = double(bins[bin]);
        if (count > 0 && below + count >= wanted) {
            return std::lerp(time_bin_start(bin), time_bin_start(bin + 1), float((wanted - below) / count));
        }
        below += count;
    }
    return 0;
}

FilteredTallies tally_filtered(Backend& backend, const EventSample& sample, const Filter& filter, bool by_history) {
    const Detector& detector = sample.scene->detector();
    const std::size_t sensors = sample.scene->sensors().list().size();
    std::vector<std::uint64_t> keys;
    if (by_history) {
        for (const auto& entry : sample.result.tallies.details.histories) keys.push_back(entry.history.key);
    }
    const Buffer<std::uint64_t> device_keys(backend, keys);

    enum Part { fates, volumes, surfaces, histories, ends, hits, times, even, wavelengths, end_wavelengths, parts };
    const std::size_t sizes[parts] = {kFateCount,
                                      detector.volumes.size() * kFateCount,
                                      detector.surfaces.size() * kFateCount,
                                      keys.size(),
                                      kTimeBins,
                                      sensors,
                                      kTimeBins,
                                      kEvenTimeBins,
                                      kWavelengthBins,
                                      kWavelengthBins};
    std::size_t starts[parts + 1] = {};
    std::partial_sum(sizes, sizes + parts, starts + 1);
    Buffer<std::uint64_t> counts(backend, starts[parts]);
    Buffer<std::uint32_t> first_times(backend, sensors);
    counts.fill_bytes(0);
    first_times.fill_bytes(0xff);

    FilteredTallies filtered{.even_range = even_range_of(sample)};
    const auto span = [&](Part part) { return counts.span().slice(starts[part], sizes[part]); };
    for (const auto& part : sample.outcomes) {
        backend.for_each(part.rows.size, CountOutcomes{part.rows, filter, device_keys.span(), filtered.even_range,
                                                       span(fates), span(volumes), span(surfaces), span(histories),
                                                       span(ends), span(hits), span(times), span(even),
                                                       span(wavelengths), span(end_wavelengths), first_times.span()});
    }

    const std::vector<std::uint64_t> all = counts.download();
    const auto values = [&](Part part) {
        return std::vector(all.begin() + std::ptrdiff_t(starts[part]), all.begin() + std::ptrdiff_t(starts[part + 1]));
    };
    Tallies& tallies = filtered.tallies;
    tallies.fates = in_rows(values(fates))[0];
    tallies.photons = sum(values(fates));
    tallies.hits = sum(values(times));
    tallies.sensor_hits = values(hits);
    for (const std::uint32_t bits : first_times.download()) {
        tallies.first_times.push_back(bits == kNone ? kInfinity : from_ordered_bits(bits));
    }
    tallies.details = {in_rows(values(volumes)), in_rows(values(surfaces)), values(times), values(wavelengths)};
    for (std::size_t i = 0; i < keys.size(); ++i) {
        if (const std::uint64_t count = all[starts[histories] + i])
            tallies.details.histories.push_back({{keys[i]}, count});
    }
    filtered.end_times = values(ends);
    filtered.end_wavelengths = values(end_wavelengths);
    filtered.even_times = values(even);
    const Tallies& whole = sample.result.tallies;
    filtered.weight = double(sample.only_hits ? whole.hits : whole.photons + whole.secondaries) /
                      double(max<std::uint64_t>(sample.outcome_count(), 1));
    return filtered;
}

}  // namespace lucerna::view
