#include "ui/model/pin.hpp"

#include <fmt/format.h>

#include "ui/model/shown.hpp"

namespace lucerna::ui {
namespace {

struct Count {
    double count, photons, events;

    /// Binomial, and no less than one count allows.
    double variance() const { return max(count * (1 - count / max(photons, 1.0)), 1.0); }
};

std::optional<Change> change_between(Count before, Count now) {
    if (before.count == 0) return std::nullopt;
    const double unit = before.events / now.events / before.count, ratio = now.count * unit;
    const double variance = square(unit) * now.variance() + square(ratio / before.count) * before.variance();
    return Change{100 * (ratio - 1), 100 * std::sqrt(variance)};
}

template <class Named>
std::map<std::string, FateCounts> by_name(const std::vector<FateCounts>& counts, const std::vector<Named>& places) {
    std::map<std::string, FateCounts> sums;
    for (std::size_t i = 0; i < min(counts.size(), places.size()); ++i) {
        for (int fate = 0; fate < kFateCount; ++fate) {
            if (counts[i][fate] > 0) sums[std::string(display_name(places[i].name))][fate] += counts[i][fate];
        }
    }
    return sums;
}

}  // namespace

Pin pin_of(const Shown& shown, std::string name) {
    const Scene& scene = *shown.sample()->scene;
    const Details& details = shown.tallies().details;
    Pin pin{std::move(name),
            shown.tallies(),
            double(shown.sample()->events),
            shown.all(),
            {},
            by_name(details.by_volume, scene.detector().volumes),
            by_name(details.by_surface, scene.detector().surfaces)};
    for (const Sensor& sensor : scene.sensors().list()) pin.sensor_ids.push_back(sensor.id);
    return pin;
}

std::string Change::text(std::string_view unit) const {
    const int decimals = error > 0 ? clamp(int(std::ceil(-std::log10(error / 3))), 0, 5) : 1;
    return fmt::format("{}{:.{}f} ± {:.{}f}{}", value < 0 ? "−" : "+", std::fabs(value), decimals, error, decimals,
                       unit);
}

std::optional<Change> change_in_hits(const Shown& shown, const Pin& pin) {
    if (!shown.sample()->parts_done.empty()) return std::nullopt;
    return change_between(
        {double(pin.tallies.hits), double(pin.tallies.photons), pin.events},
        {double(shown.tallies().hits), double(shown.tallies().photons), double(shown.sample()->events)});
}

std::vector<std::optional<Change>> change_by_sensor(const Shown& shown, const Pin& pin) {
    std::map<std::uint32_t, double> before;
    for (std::size_t row = 0; row < pin.tallies.sensor_hits.size(); ++row)
        before[pin.sensor_ids[row]] += double(pin.tallies.sensor_hits[row]);
    const Tallies& now = shown.tallies();
    std::vector<std::optional<Change>> changes(shown.sample()->scene->sensors().list().size());
    for (std::uint32_t row = 0; shown.sample()->parts_done.empty() && row < now.sensor_hits.size(); ++row) {
        changes[row] = change_between(
            {before[shown.sample()->scene->sensors().list()[row].id], double(pin.tallies.photons), pin.events},
            {double(now.sensor_hits[row]), double(now.photons), double(shown.sample()->events)});
    }
    return changes;
}

Change change_in_share(std::uint64_t count, std::uint64_t photons, std::uint64_t pinned_count,
                       std::uint64_t pinned_photons) {
    const Count now{double(count), max(double(photons), 1.0)},
        before{double(pinned_count), max(double(pinned_photons), 1.0)};
    return {100 * (now.count / now.photons - before.count / before.photons),
            100 * std::sqrt(now.variance() / square(now.photons) + before.variance() / square(before.photons))};
}

}  // namespace lucerna::ui
