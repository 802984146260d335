#include "source/aim.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace lucerna {
namespace {

struct Target {
    std::uint32_t volume;
    Affine pose;
    DVec3 centre;  ///< in its own coordinates
};

Target find_target(const std::string& aim, const Survey& survey) {
    const Scene& scene = survey.scene();
    constexpr std::string_view kSensor = "sensor:";
    if (lower_case(aim).starts_with(kSensor)) {
        const std::vector<Sensor>& sensors = scene.sensors().list();
        const std::string_view id = trim(std::string_view(aim).substr(kSensor.size()));
        const auto found =
            std::ranges::find(sensors, id, [](const Sensor& sensor) { return std::to_string(sensor.id); });
        if (found != sensors.end()) return {found->volume, found->pose, found->pose.inverse().point(found->position)};
        if (sensors.empty()) throw InputError("aim is '{}', but there are no sensors; name a volume", aim);
        const auto [least, most] = std::ranges::minmax_element(sensors, {}, &Sensor::id);
        throw InputError("no sensor has the id '{}'; they run from {} to {}", id, least->id, most->id);
    }
    const std::vector<Copy> copies = survey.find_copies(aim, 2);
    if (copies.size() > 1) {
        throw InputError("aim '{}' fits several volumes, such as {}; choose one as NAME:COPY or sensor:ID", aim,
                         path_name(scene.detector(), copies[1].path));
    }
    return {copies[0].volume, copies[0].pose, scene.geometry().bounds(copies[0].volume).centre()};
}

/// Whether light from `point` reaches the target's box, `distance` away.
bool has_view(const Survey& survey, DVec3 point, DVec3 direction, double distance) {
    constexpr double kShort = 1 - 1e-4;  // the target's own surface is no obstacle
    bool arrived = false;
    survey.walk({point, direction}, [&](const RaySegment& segment) {
        if (!survey.is_optical(segment.material)) return false;
        arrived = segment.start + segment.length >= kShort * distance;
        return !arrived && !segment.ends_on_mirror;
    });
    return arrived;
}

/// The front is +z, as PMTs are drawn, or the broad side of a plate; if the view from there is blocked, another side.
void stand_in_front(LightSource& source, const Target& target, const Survey& survey) {
    const Bounds& box = survey.scene().geometry().bounds(target.volume);
    const DVec3 size = box.size();
    constexpr double kFlat = 0.3;
    const int first = size.x < kFlat * min(size.y, size.z) ? 0 : size.y < kFlat * min(size.x, size.z) ? 1 : 2;
    for (int side = 0; side < 6; ++side) {
        const int axis = (first + side / 2) % 3;
        DVec3 face = target.centre, outward{};
        face[axis] = side % 2 == 0 ? box.high[axis] : box.low[axis];
        outward[axis] = side % 2 == 0 ? 1 : -1;
        const DVec3 position = target.pose.point(face + source.distance * outward),
                    direction = target.pose.vector(-outward);
        const bool clear = has_view(survey, position, direction, source.distance);
        if (clear || side == 0) {
            source.position = position;
            source.direction = direction;
        }
        if (clear) return;
    }
}

}  // namespace

void take_aim(LightSource& source, const Survey& survey) {
    const Target target = find_target(source.aim, survey);
    if (source.distance > 0) {
        stand_in_front(source, target, survey);
        return;
    }
    const DVec3 line = target.pose.point(target.centre) - source.position;
    if (length(line) < 1e-9)
        throw InputError("it stands at the centre of '{}', its aim; give a position or a distance", source.aim);
    source.direction = normalize(line);
}

}  // namespace lucerna
