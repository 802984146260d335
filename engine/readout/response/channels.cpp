#include "readout/response/channels.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/words.hpp"

namespace lucerna {
namespace {

/// By its volume, a placement that holds it, or its kind of tube.
bool has_name(const Scene& scene, std::size_t row, const std::string& glob) {
    const Detector& detector = scene.detector();
    for (const std::uint32_t index : scene.sensors().list()[row].path) {
        const Placement& placement = detector.placements[index];
        if (matches_glob(glob, display_name(placement.name)) ||
            matches_glob(glob, display_name(detector.volumes[placement.volume].name)))
            return true;
    }
    const std::vector<PmtTube>& tubes = scene.cathodes().tubes();
    return row < tubes.size() && tubes[row].category != kNone &&
           matches_glob(glob, scene.cathodes().settings().categories[tubes[row].category].name);
}

/// Their rows, perhaps more than once.
std::vector<std::size_t> members_of(const Scene& scene, const std::string& list, const std::string& label) {
    const std::vector<Sensor>& sensors = scene.sensors().list();
    std::vector<std::size_t> rows;
    for (const std::string& part : split_list(list, ',')) {
        const bool is_ids = !part.empty() && part.find_first_not_of("0123456789-: ") == std::string::npos;
        const std::vector<IdRange> ids = is_ids ? parse_ids(part) : std::vector<IdRange>{};
        const std::size_t before = rows.size();
        for (std::size_t row = 0; row < sensors.size(); ++row) {
            const auto holds = [&](const IdRange& range) { return range.holds(sensors[row].id); };
            if (is_ids ? std::ranges::any_of(ids, holds) : has_name(scene, row, part)) rows.push_back(row);
        }
        if (rows.size() > before) continue;
        throw InputError("{}.sensors: no sensor has the {} '{}'; the first is {}, at {}", label, is_ids ? "id" : "name",
                         part, sensors[0].id, path_name(scene.detector(), sensors[0].path));
    }
    return rows;
}

/// For each sensor, its group or kNone.
std::vector<std::uint32_t> assign_groups(const Scene& scene, const ResponseSettings& response) {
    const std::vector<Sensor>& sensors = scene.sensors().list();
    if (sensors.empty()) throw InputError("a response needs sensors: {}", scene.sensors().description());
    std::vector<std::uint32_t> owners(sensors.size(), kNone);
    std::uint32_t rest = kNone;
    for (std::uint32_t i = 0; i < response.groups.size(); ++i) {
        const std::string label = response_label(response, i);
        if (response.groups[i].sensors.empty()) {
            if (std::exchange(rest, i) == kNone) continue;
            throw InputError("{}.sensors is missing; only one group can take all that the others leave", label);
        }
        for (const std::size_t row : members_of(scene, response.groups[i].sensors, label)) {
            if (const std::uint32_t other = std::exchange(owners[row], i); other != kNone && other != i) {
                throw InputError("{}.sensors has sensor {}, and so has {}; give it to one", label, sensors[row].id,
                                 response_label(response, other));
            }
        }
    }
    std::ranges::replace(owners, kNone, rest);
    return owners;
}

/// On a flat box whose face they can tile, the cells have places. Elsewhere they lie in a square, and are drawn.
void lay_out_cells(const Scene& scene, const Sensor& sensor, const ResponseGroup& group, ResponseChannel& channel) {
    channel.columns = std::uint32_t(std::ceil(std::sqrt(double(group.cells))));
    channel.rows = (group.cells + channel.columns - 1) / channel.columns;
    const Detector& detector = scene.detector();
    const auto* box = std::get_if<shapes::Box>(&detector.solids[detector.volumes[sensor.volume].solid].shape);
    if (box == nullptr || !group.cell_by_position) return;
    std::array axes{0, 1, 2};
    std::ranges::stable_sort(axes, {}, [&](int axis) { return box->half[axis]; });
    const double height = box->half[axes[1]], width = box->half[axes[2]],
                 square_rows = std::sqrt(group.cells * height / width);
    std::uint32_t rows = max(std::uint32_t(square_rows + 0.5), 1U);
    while (group.cells % rows != 0) --rows;
    if (box->half[axes[0]] > height / 2 || rows < square_rows / 1.5) return;
    channel.rows = rows;
    channel.columns = group.cells / rows;
    const auto world_axis = [&](int axis, double cells) {
        DVec3 local{};
        local[axis] = cells / (2 * box->half[axis]);
        return to_float(sensor.pose.vector(local));
    };
    channel.corner = to_float(sensor.pose.point(-box->half));
    channel.column_axis = world_axis(axes[2], channel.columns);
    channel.row_axis = world_axis(axes[1], channel.rows);
}

ResponseChannel channel_of(const Scene& scene, const Sensor& sensor, const ResponseGroup& group, std::uint32_t index) {
    // A sensor keeps its gain and its offset from run to run, so they do not depend on the seed.
    constexpr std::uint64_t kCalibrationSeed = 0xca11b7a7e;
    Random random(kCalibrationSeed, 0, sensor.id);
    ResponseChannel channel{sensor.id, index, max(1 + float(group.gain_spread) * random.gaussian(), 0.0f),
                            float(group.offset_spread) * random.gaussian()};
    const auto listed =
        std::ranges::lower_bound(group.calibrations, std::uint32_t(sensor.id), {}, &SensorCalibration::id);
    if (listed != group.calibrations.end() && listed->id == sensor.id) {
        channel.gain = float(listed->gain.value_or(channel.gain));
        channel.offset = float(listed->offset.value_or(channel.offset));
    }
    if (group.kind == ResponseGroup::Kind::sipm) lay_out_cells(scene, sensor, group, channel);
    return channel;
}

}  // namespace

std::string response_label(const ResponseSettings& response, std::size_t group) {
    return response.groups.size() == 1 ? "response" : fmt::format("response.{}", group + 1);
}

std::vector<ResponseChannel> response_channels(const Scene& scene, const ResponseSettings& response) {
    const std::vector<std::uint32_t> owners = assign_groups(scene, response);
    std::vector<ResponseChannel> channels;
    for (std::size_t row = 0; row < owners.size(); ++row) {
        if (owners[row] != kNone)
            channels.push_back(
                channel_of(scene, scene.sensors().list()[row], response.groups[owners[row]], owners[row]));
    }
    std::ranges::sort(channels, {}, &ResponseChannel::id);
    for (const ResponseGroup& group : response.groups) {
        for (const SensorCalibration& row : group.calibrations) {
            if (std::ranges::binary_search(channels, SensorId(row.id), {}, &ResponseChannel::id)) continue;
            throw InputError("{}: it has a row for sensor {}, and no sensor with a response has that id",
                             group.calibration.native(), row.id);
        }
    }
    return channels;
}

}  // namespace lucerna
