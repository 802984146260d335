#include "readout/tallies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace lucerna {
namespace {

void add_to(std::uint64_t& sum, std::uint64_t more) { sum += more; }

void add_to(FateCounts& sums, const FateCounts& more) {
    for (std::size_t i = 0; i < more.size(); ++i) sums[i] += more[i];
}

template <class T>
void add_to(std::vector<T>& sums, const std::vector<T>& more) {
    sums.resize(max(sums.size(), more.size()));
    for (std::size_t i = 0; i < more.size(); ++i) add_to(sums[i], more[i]);
}

}  // namespace

void Details::add_histories(const std::vector<HistoryCount>& more) {
    std::vector<HistoryCount> both(histories.size() + more.size());
    std::ranges::merge(histories, more, both.begin());
    histories.clear();
    for (const HistoryCount& row : both) {
        if (histories.empty() || histories.back().history != row.history) histories.push_back({row.history, 0});
        histories.back().count += row.count;
    }
}

std::uint64_t Details::count_of(History history) const {
    const auto row = std::ranges::lower_bound(histories, history, {}, &HistoryCount::history);
    return row != histories.end() && row->history == history ? row->count : 0;
}

std::vector<HistoryCount> Details::ranked_histories() const {
    std::vector<HistoryCount> ranked = histories;
    // Most of them have a single photon.
    const auto single = std::ranges::stable_partition(ranked, [](const HistoryCount& row) { return row.count > 1; });
    std::ranges::stable_sort(ranked.begin(), single.begin(), std::greater{}, &HistoryCount::count);
    return ranked;
}

std::string History::label() const {
    const std::string flags = history_label({{key & ((std::uint64_t{1} << 4 * kFlags) - 1), 0}});
    if ((key >> 48 & 1) != 0) return fmt::format("{} ... ({})", flags, name_of(fate()));
    if (fate() == Fate::escaped) return flags + " MI";
    return fate() == Fate::truncated ? flags + " (truncated)" : flags;
}

std::uint64_t EventTotals::ended() const { return std::reduce(fates.begin(), fates.end()); }

void EventTotals::add(const EventTotals& other) {
    photons += other.photons;
    steps += other.steps;
    hits += other.hits;
    born_outside += other.born_outside;
    add_to(fates, other.fates);
    first_time = min(first_time, other.first_time);
}

EventTotals totals_of(const Tallies& tallies) {
    return {.photons = tallies.photons + tallies.rays,
            .steps = tallies.steps,
            .hits = tallies.hits,
            .born_outside = tallies.born_outside,
            .fates = tallies.fates,
            .first_time = tallies.first_times.empty() ? HUGE_VAL : std::ranges::min(tallies.first_times)};
}

std::uint64_t rows_in(Array array, const EventTotals& event) {
    using enum Array;
    const Array kind = times_of(array).value_or(array);
    if (array == genstep) return event.gensteps;
    if (array == pulse) return event.response.pulses;
    if (array == digit) return event.response.digits;
    if (array == waveform) return event.response.waveforms;
    if (array == domain) return 2;  // its scales, and its sizes
    if (array == seqnib_table) return Nibbles<2>::kCapacity + 1;
    if (kind == hit_time) return event.hits;
    if (kind == hitmerged_time) return event.merged_hits;
    // Rays have no fates.
    return kind == inphoton_time ? event.photons : max(event.ended(), event.photons);
}

void Tallies::add(const Tallies& other) {
    photons += other.photons;
    secondaries += other.secondaries;
    steps += other.steps;
    hits += other.hits;
    recoveries += other.recoveries;
    born_outside += other.born_outside;
    rays += other.rays;
    rays_missed += other.rays_missed;
    add_to(fates, other.fates);
    add_to(sensor_hits, other.sensor_hits);
    first_times.resize(sensor_hits.size(), HUGE_VAL);
    for (std::size_t i = 0; i < other.first_times.size(); ++i)
        first_times[i] = min(first_times[i], other.first_times[i]);
    if (details.hit_times.empty()) details.time_origin = other.details.time_origin;
    if (details.time_origin != other.details.time_origin && !other.details.hit_times.empty())
        details.time_origin.reset();
    add_to(details.by_volume, other.details.by_volume);
    add_to(details.by_surface, other.details.by_surface);
    add_to(details.hit_times, other.details.hit_times);
    add_to(details.hit_wavelengths, other.details.hit_wavelengths);
    details.add_histories(other.details.histories);
}

}  // namespace lucerna
