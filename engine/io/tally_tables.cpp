#include "io/tally_tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/csv.hpp"
#include "source/precise_start.hpp"

namespace lucerna {
namespace {

template <class Named>
std::string loss_rows(const char* place, const std::vector<Named>& names, const std::vector<FateCounts>& counts) {
    std::map<std::pair<std::string_view, int>, std::uint64_t> sums;  // the cells of a replica share a name
    for (std::size_t i = 0; i < min(counts.size(), names.size()); ++i) {
        for (int fate = 0; fate < kFateCount; ++fate) {
            if (counts[i][fate] > 0) sums[{display_name(names[i].name), fate}] += counts[i][fate];
        }
    }
    std::string text;
    for (const auto& [key, count] : sums)
        text += fmt::format("{},{},{},{}\n", place, csv_text(key.first), name_of(Fate(key.second)), count);
    return text;
}

template <class Edge>
std::string histogram_csv(const char* unit, const std::vector<std::uint64_t>& counts, const Edge& start_of) {
    std::string text = fmt::format("low_{0},high_{0},hits\n", unit);
    for (std::uint32_t bin = 0; bin < counts.size(); ++bin) {
        if (counts[bin] == 0) continue;
        text += fmt::format("{},{},{}\n", bin == 0 ? -kInfinity : start_of(bin),
                            bin + 1 == counts.size() ? kInfinity : start_of(bin + 1), counts[bin]);
    }
    return text;
}

std::string hit_times_csv(const Details& details) {
    if (details.time_origin.value_or(0) == 0)
        return histogram_csv(details.time_origin ? "ns" : "ns_after_start", details.hit_times, time_bin_start);
    return histogram_csv("ns", details.hit_times,
                         [&](std::uint32_t bin) { return *details.time_origin + time_bin_start(bin); });
}

/// With a float's digits, if that is what it is.
std::string time_text(double time) {
    return float(time) == time && std::fabs(time) <= kLateTime ? fmt::to_string(float(time)) : fmt::to_string(time);
}

}  // namespace

SensorTable::SensorTable(const Scene& scene) : scene_(scene) {
    const auto tidy = [](double x) { return std::round(x * 1e6) / 1e6 + 0.0; };  // no 1e-13 or -0 from a rotation
    row_starts_.reserve(scene.sensors().list().size());
    for (const Sensor& sensor : scene.sensors().list()) {
        row_starts_.push_back(fmt::format("{},{},{},{},{},", sensor.id,
                                          csv_text(path_name(scene.detector(), sensor.path)), tidy(sensor.position.x),
                                          tidy(sensor.position.y), tidy(sensor.position.z)));
    }
}

std::string SensorTable::csv(const Tallies& tallies) const {
    std::string text = "id,path,x,y,z,hits,first_time\n";
    for (std::size_t row = 0; row < row_starts_.size(); ++row) {
        const std::uint64_t hits = row < tallies.sensor_hits.size() ? tallies.sensor_hits[row] : 0;
        text += row_starts_[row];
        text += hits > 0 ? fmt::format("{},{}\n", hits, time_text(tallies.first_times[row])) : "0,\n";
    }
    return text;
}

std::string histories_csv(std::span<const HistoryCount> histories) {
    std::string text = "history,photons\n";
    for (const HistoryCount& row : histories) text += fmt::format("{},{}\n", row.label(), row.count);
    return text;
}

std::vector<std::pair<std::string, std::string>> detail_tables(const Detector& detector, const Details& details) {
    // Every photon counts once by volume, and again if it ended on an optical surface.
    const std::string losses = "place,name,fate,photons\n" + loss_rows("volume", detector.volumes, details.by_volume) +
                               loss_rows("surface", detector.surfaces, details.by_surface);
    return {{"losses.csv", losses},
            {"histories.csv", histories_csv(details.ranked_histories())},
            {"hit_times.csv", hit_times_csv(details)},
            {"hit_wavelengths.csv",
             histogram_csv("nm", details.hit_wavelengths, [](std::uint32_t bin) { return float(bin); })}};
}

}  // namespace lucerna
