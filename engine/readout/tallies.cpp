#include "readout/tallies.hpp"

#include <fmt/format.h>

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

std::string History::label() const {
    const std::string flags = history_label({{key & ((std::uint64_t{1} << 4 * kFlags) - 1), 0}});
    if ((key >> 48 & 1) != 0) return fmt::format("{} ... ({})", flags, name_of(fate()));
    if (fate() == Fate::escaped) return flags + " MI";
    return fate() == Fate::truncated ? flags + " (truncated)" : flags;
}

void Tallies::add(const Tallies& other) {
    photons += other.photons;
    steps += other.steps;
    hits += other.hits;
    recoveries += other.recoveries;
    born_outside += other.born_outside;
    rays += other.rays;
    rays_missed += other.rays_missed;
    add_to(fates, other.fates);
    add_to(sensor_hits, other.sensor_hits);
    first_times.resize(sensor_hits.size(), kInfinity);
    for (std::size_t i = 0; i < other.first_times.size(); ++i)
        first_times[i] = min(first_times[i], other.first_times[i]);
    add_to(details.by_volume, other.details.by_volume);
    add_to(details.by_surface, other.details.by_surface);
    add_to(details.hit_times, other.details.hit_times);
    add_to(details.hit_wavelengths, other.details.hit_wavelengths);
    for (const auto& [history, count] : other.details.histories) details.histories[history] += count;
}

}  // namespace lucerna
