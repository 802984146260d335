#include "study/fit/measurement.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>

#include "core/error.hpp"
#include "io/number_table.hpp"

namespace lucerna {
namespace {

/// A group of sensors is filled for so many bins of time, if the data have them.
constexpr std::size_t kTimeBinsKept = 12;

/// By halving their box again and again, so that those which follow one another are near.
void order_by_place(const std::vector<Sensor>& sensors, std::span<std::size_t> rows) {
    if (rows.size() < 2) return;
    Bounds box;
    for (const std::size_t row : rows) box.add(sensors[row].position);
    const DVec3 size = box.size();
    const int axis = size.x == max_abs(size) ? 0 : size.y == max_abs(size) ? 1 : 2;
    std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return sensors[row].position[axis]; });
    order_by_place(sensors, rows.first(rows.size() / 2));
    order_by_place(sensors, rows.subspan(rows.size() / 2));
}

/// Cuts the items into runs that each have a fill of `quota`. What is left at the end joins the last.
template <class Fill>
std::vector<std::vector<std::size_t>> runs_of(const std::vector<std::size_t>& items, double quota, const Fill& fill) {
    std::vector<std::vector<std::size_t>> runs;
    double held = quota;
    for (const std::size_t item : items) {
        if (held >= quota) runs.emplace_back();
        held = (held >= quota ? 0 : held) + fill(item);
        runs.back().push_back(item);
    }
    if (runs.size() > 1 && held < quota) {
        runs[runs.size() - 2].insert(runs[runs.size() - 2].end(), runs.back().begin(), runs.back().end());
        runs.pop_back();
    }
    return runs;
}

}  // namespace

Measurement read_measurement(const std::filesystem::path& file) {
    const NumberTable table(file);
    const auto id = table.has_header() ? table.find({"id", "sensorid", "sensor", "channel", "pmt", "pmtid"}) : 0;
    const auto hits = table.has_header() ? table.find({"hits", "counts", "count", "nhits"}) : 1;
    if (!id || !hits || (!table.has_header() && table.columns() != 2))
        throw InputError("{}: head its columns id and hits", table.name());
    const auto low = table.find({"low", "t0", "timelow", "start", "from"}),
               high = table.find({"high", "t1", "timehigh", "end", "to"}), dark = table.find({"dark", "darkcounts"});
    if (low.has_value() != high.has_value() || (!low && table.find({"time", "t"})))
        throw InputError("{}: one time does not say where a bin begins and ends; give the columns low and high",
                         table.name());
    Measurement measurement{table.name()};
    for (std::size_t row = 0; row < table.rows(); ++row) {
        if (table.is_empty(row, *hits)) continue;
        const double number = table.number(row, *id);
        if (number < 0 || number >= kSensorIdLimit || number != std::floor(number))
            throw InputError("{}: {} is no sensor's id", table.place(row), number);
        const auto time = [&](std::size_t column) { return table.factor_to(column, "ns") * table.number(row, column); };
        measurement.rows.push_back({std::uint32_t(number), table.number(row, *hits),
                                    low ? std::optional(std::array{time(*low), time(*high)}) : std::nullopt,
                                    dark ? std::optional(table.number(row, *dark)) : std::nullopt, table.place(row)});
    }
    return measurement;
}

Counts counts_of(const Measurement& measurement, const FitOptions& options, const Scene& scene) {
    std::unordered_map<std::uint32_t, std::size_t> rows;
    for (const Sensor& sensor : scene.sensors().list()) rows.emplace(sensor.id, rows.size());
    for (const std::uint32_t id : options.dead) {
        if (!rows.contains(id)) throw InputError("{} has no sensor {} to leave out", scene.detector().file, id);
    }
    const std::set dead(options.dead.begin(), options.dead.end());
    std::set<double> edges;
    for (const Measurement::Row& row : measurement.rows) {
        if (row.time) edges.insert(row.time->begin(), row.time->end());
    }
    Counts counts{{{edges.begin(), edges.end()}, options.jitter}};
    const std::vector<double>& times = counts.times.edges;
    if (rows.size() * counts.times.size() > kMaxSensorBins)
        throw InputError("{}: it has {} edges of time; give every sensor the same bins, or fewer", measurement.name,
                         times.size());
    counts.hits.resize(rows.size() * max<std::size_t>(counts.times.size(), 1), NAN);
    counts.dark.resize(counts.hits.size());
    for (const Measurement::Row& row : measurement.rows) {
        const auto require = [&](bool holds, const std::string& problem) {
            if (!holds) throw InputError("{}: {}", row.place, problem);
        };
        if (!rows.contains(row.sensor_id))
            require(false, fmt::format("{} has no sensor {}; sensors.csv lists the ids", scene.detector().file,
                                       row.sensor_id));
        require(row.hits >= 0 && std::isfinite(row.hits) && row.dark.value_or(0) >= 0,
                "a count cannot be negative; give the counts as measured, and the dark counts apart");
        require(row.time.has_value() == !times.empty(), "this row has no bin of time, and others have");
        const std::size_t place = row.time ? std::ranges::lower_bound(times, (*row.time)[0]) - times.begin() : 0;
        require(!row.time || (place + 1 < times.size() && times[place + 1] == (*row.time)[1]),
                "this bin of time is empty, or overlaps another row's; give every sensor the same bins");
        const std::size_t bin = rows.at(row.sensor_id) * counts.times.size() + place;
        require(std::isnan(counts.hits[bin]),
                "an earlier row is for the same sensor; add them up, or give low and high for bins of time");
        if (dead.contains(row.sensor_id)) continue;
        counts.hits[bin] = row.hits;
        counts.dark[bin] = row.dark.value_or(
            options.dark * (row.time ? (times[place + 1] - times[place]) / (times.back() - times.front()) : 1));
    }
    if (std::ranges::none_of(counts.hits, [](double hits) { return hits > 0; }))
        throw InputError("{}: it has no hits to fit", measurement.name);
    return counts;
}

std::vector<JoinedBins> join_bins(const Scene& scene, std::span<const Counts> counts,
                                  std::span<const std::vector<double>> fill, bool alike) {
    std::vector<std::size_t> rows(scene.sensors().list().size());
    std::iota(rows.begin(), rows.end(), 0);
    order_by_place(scene.sensors().list(), rows);
    const auto fill_at = [&](std::size_t set, std::size_t bin) {
        return std::isnan(counts[set].hits[bin]) ? 0 : fill[set][bin];
    };
    const auto fill_of_sensor = [&](std::size_t set, std::size_t row) {
        const std::size_t times = counts[set].times.size();
        double sum = 0;
        for (std::size_t time = 0; time < times; ++time) sum += fill_at(set, row * times + time);
        return sum / double(min(times, kTimeBinsKept));
    };
    std::vector<JoinedBins> joined(counts.size());
    for (std::size_t set = 0; set < counts.size(); ++set) {
        const auto groups = runs_of(rows, 1, [&](std::size_t row) {
            double least = fill_of_sensor(set, row);
            for (std::size_t other = 0; other < counts.size() && alike; ++other)
                least = min(least, fill_of_sensor(other, row));
            return least;
        });
        std::vector<std::size_t> times(counts[set].times.size());
        std::iota(times.begin(), times.end(), 0);
        for (std::size_t group = 0; group < groups.size(); ++group) {
            const auto fill_of_time = [&](std::size_t time) {
                double sum = 0;
                for (const std::size_t row : groups[group]) sum += fill_at(set, row * times.size() + time);
                return sum;
            };
            for (const std::vector<std::size_t>& run : runs_of(times, 1, fill_of_time)) {
                std::vector<std::size_t> bins;
                for (const std::size_t row : groups[group]) {
                    for (const std::size_t time : run) bins.push_back(row * times.size() + time);
                }
                std::erase_if(bins, [&](std::size_t bin) { return std::isnan(counts[set].hits[bin]); });
                if (bins.empty()) continue;
                joined[set].bins.push_back(std::move(bins));
                joined[set].sensor_groups.push_back(group);
            }
        }
    }
    return joined;
}

}  // namespace lucerna
