#include "view/sensor_light.hpp"

#include <algorithm>

#include "core/stopwatch.hpp"
#include "run/event_runner.hpp"
#include "run/events.hpp"
#include "setup/settings.hpp"
#include "view/faces.hpp"

namespace lucerna::view {
namespace {

constexpr std::size_t kNeighbours = 6;
/// A visit after so many steps is seen only if the photon ends there.
constexpr std::uint32_t kFollowedPoints = 64;
constexpr std::uint64_t kPhotonsAtOnce = 20'000, kEnoughArrivals = 20'000;
constexpr double kFollowingSeconds = 3;

class ArrivalCounter {
public:
    ArrivalCounter(const Scene& scene, SensorRow row, HitMask hit_mask) : scene_(scene), hit_mask_(hit_mask) {
        std::vector<SensorRow> rows = like_neighbours(scene, row, kNeighbours);
        rows.insert(rows.begin(), row);
        for (const SensorRow each : rows) {
            light.sensors.push_back({each});
            boxes_.push_back(bounds_of(scene, scene.sensors()[each].path));
        }
    }

    /// `points` are the first of one photon's life.
    void add(std::span<const Photon> points, const Photon& end) {
        ++light.photons;
        const std::size_t count = std::ranges::find(points, Flag::none, &Photon::flag) - points.begin();
        for (std::size_t i = 0; i < boxes_.size(); ++i) {
            SensorLight& sensor = light.sensors[i];
            if (is_at(i, end, end.direction)) {
                const bool is_hit =
                    hit_mask_.selects(end.flag_mask) && end.identity() == identity_of(scene_.sensors()[sensor.row].id);
                ++(is_hit ? sensor.detected : sensor.absorbed);
                continue;
            }
            std::size_t point = 1;
            while (point < count && !is_at(i, points[point], points[point - 1].direction)) ++point;
            if (point < count) ++sensor.left;
        }
    }

    bool has_enough() const {
        return std::ranges::all_of(light.sensors,
                                   [](const SensorLight& one) { return one.reached() >= kEnoughArrivals; });
    }

    LightAtSensors light;

private:
    /// Whether it is in the sensor, or would be if it went a little further.
    bool is_at(std::size_t index, const Photon& point, Vec3 heading) const {
        const Sensor& sensor = scene_.sensors()[light.sensors[index].row];
        if (point.identity() == identity_of(sensor.id)) return true;
        const double rounding = max(1e-3, 4e-7 * max_abs(point.position));
        const DVec3 ahead = to_double(point.position) + rounding * to_double(heading);
        for (int axis = 0; axis < 3; ++axis) {
            if (ahead[axis] < boxes_[index].low[axis] || ahead[axis] > boxes_[index].high[axis]) return false;
        }
        const auto path = path_at(scene_, ahead);
        return path && std::ranges::mismatch(sensor.path, *path).in1 == sensor.path.end();
    }

    const Scene& scene_;
    HitMask hit_mask_;
    std::vector<Bounds> boxes_;
};

std::vector<Photon> downloaded(Backend& backend, Span<const Photon> rows, std::size_t count) {
    std::vector<Photon> photons(count);
    backend.copy(photons.data(), rows.data, count * sizeof(Photon));
    backend.finish();
    return photons;
}

}  // namespace

std::vector<SensorRow> like_neighbours(const Scene& scene, SensorRow row, std::size_t most) {
    const auto name = [&](SensorRow of) {
        return display_name(scene.detector().volumes[scene.sensors()[of].volume].name);
    };
    std::vector<SensorRow> rows;
    for (std::uint32_t other = 0; other < scene.sensors().list().size(); ++other) {
        if (other != row && name(SensorRow(other)) == name(row)) rows.push_back(SensorRow(other));
    }
    std::ranges::stable_sort(rows, {}, [&](SensorRow other) {
        return length(scene.sensors()[other].position - scene.sensors()[row].position);
    });
    rows.erase(rows.begin() + std::ptrdiff_t(min(most, rows.size())), rows.end());
    return rows;
}

LightAtSensors light_at_sensor(Simulation& simulation, SensorRow row, Progress& progress) {
    const std::shared_ptr<const Scene> scene = simulation.scene();
    RunSettings settings = simulation.settings().run;
    settings.save = {Array::record, Array::photon};
    settings.response = {};
    settings.max_record = kFollowedPoints;
    ArrivalCounter counter(*scene, row, settings.hit_mask);
    const EventSeries series = simulation.events(progress);
    const Stopwatch watch;
    for (const std::uint32_t number : series.numbers) {
        const EventInput input = series.make(number);
        settings.time_origin = input.time_origin();
        const std::uint64_t stride = (input.count() + kPhotonsAtOnce - 1) / kPhotonsAtOnce;
        for (std::uint64_t first = 0; first < stride; ++first) {
            const Batch batch{first, stride, std::uint32_t((input.count() - first + stride - 1) / stride)};
            const LaunchOutput output = simulation.runner().replay(input, settings, batch, progress);
            Backend& backend = *simulation.backend();
            const std::vector<Photon> ends = downloaded(backend, output.rows<const Photon>(Array::photon), batch.count);
            const std::vector<Photon> points =
                downloaded(backend, output.rows<const Photon>(Array::record), ends.size() * kFollowedPoints);
            for (std::size_t i = 0; i < ends.size(); ++i)
                counter.add(std::span(points).subspan(i * kFollowedPoints, kFollowedPoints), ends[i]);
            if (counter.has_enough() || watch.seconds() > kFollowingSeconds) return counter.light;
        }
    }
    return counter.light;
}

}  // namespace lucerna::view
