#include "ui/tabs/pmt_lab/fitting.hpp"

#include <fmt/ranges.h>

#include <set>

#include "core/error.hpp"
#include "setup/tubes.hpp"
#include "source/survey.hpp"

namespace lucerna::ui {
namespace {

/// How far light can come from, straight on to a sensor that looks this way.
double clear_length(const Survey& survey, SensorRow row, DVec3 direction) {
    constexpr int kMaxSegments = 50;
    double clear = 0;
    int segments = 0;
    survey.walk({survey.scene().sensors()[row].position, direction}, [&](const RaySegment& segment) {
        if (++segments > kMaxSegments) return false;
        if (segment.sensor == row) return true;
        if (segment.sensor != kNoSensor || !survey.is_optical(segment.material) || segment.leaves_world) return false;
        clear += segment.length;
        return !segment.ends_on_mirror;
    });
    return clear;
}

/// The axis of the sensors' own frame that shows the broadest face to the deepest clear medium. The usual +z stays
/// unless another is clearly better.
DVec3 likely_front(const Scene& scene) {
    constexpr std::size_t kSampled = 61;
    constexpr double kClearlyBetter = 1.5;
    const Progress progress;
    const Survey survey(scene, progress);
    const std::vector<Sensor>& sensors = scene.sensors().list();
    DVec3 best{0, 0, 1};
    double best_score = 0;
    for (const DVec3 front : {DVec3{0, 0, 1}, {0, 0, -1}, {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}}) {
        double score = 0;
        for (std::size_t row = 0; row < sensors.size(); row += 1 + sensors.size() / kSampled) {
            const DVec3 size = scene.geometry().bounds(sensors[row].volume).size();
            const double area = size.x * size.y * size.z / max(std::fabs(dot(size, front)), 1e-9);
            score += area * clear_length(survey, SensorRow(row), normalize(sensors[row].pose.vector(front)));
        }
        if (score <= kClearlyBetter * best_score) continue;
        best = front;
        best_score = score;
    }
    return best;
}

}  // namespace

Settings with_tube(Settings setup, const Scene& scene, const PmtCategory& tube) {
    PmtSettings& model = setup.scene.pmt;
    model.enabled = true;
    model.categories = {tube};
    if (scene.cathodes().acts() || !model.surfaces.empty() || !model.volumes.empty()) return setup;
    const Detector& detector = scene.detector();
    std::set<std::string_view> surfaces, volumes;
    for (const Sensor& sensor : scene.sensors().list()) {
        if (scene.sensors().role(sensor.path.back()) != Sensors::by_surface)
            volumes.insert(display_name(detector.volumes[sensor.volume].name));
    }
    const auto add = [&](std::uint32_t index) {
        const OpticalSurface& surface = detector.surfaces[index];
        if (volumes.empty() && has_efficiency(surface)) surfaces.insert(display_name(surface.name));
    };
    for (const SkinSurface& skin : detector.skins) add(skin.surface);
    for (const BorderSurface& border : detector.borders) add(border.surface);
    model.surfaces = fmt::to_string(fmt::join(surfaces, ","));
    model.volumes = fmt::to_string(fmt::join(volumes, ","));
    if (model.front == PmtSettings{}.front) model.front = likely_front(scene);
    return setup;
}

Settings with_tube_for(Settings setup, const Scene& scene, PmtCategory tube, std::string_view ids) {
    PmtSettings& model = setup.scene.pmt;
    tube.note = provenance_of(tube);
    tube.ids = ids.empty() ? std::vector<IdRange>() : parse_ids(ids);
    if (ids.empty()) {
        model.table.clear();
        model.tubes = model.opticks = "";
        return with_tube(setup, scene, tube);
    }
    if (!model.table.empty())
        throw InputError(
            "A table says which tube each sensor has. Save this tube, and name it there; or give it to all sensors.");
    std::vector<PmtCategory> others =
        scene.cathodes().acts() ? scene.cathodes().settings().categories : std::vector<PmtCategory>();
    std::erase_if(others, [&](PmtCategory& other) {
        if (other.ids.empty()) return false;
        std::vector<IdRange> kept;
        for (const std::uint32_t id : expand_ids(other.ids)) {
            if (std::ranges::any_of(tube.ids, [&](const IdRange& range) { return range.holds(id); })) continue;
            !kept.empty() && kept.back().last + 1 == id ? void(++kept.back().last) : kept.push_back({id, id});
        }
        other.ids = kept;
        return kept.empty();
    });
    if (std::ranges::count(others, tube.name, &PmtCategory::name) > 0)
        throw InputError("Other sensors have a tube named '{}'; give this one a name of its own", tube.name);
    setup = with_tube(setup, scene, tube);
    model.categories.insert(model.categories.begin(), others.begin(), others.end());
    return setup;
}

}  // namespace lucerna::ui
