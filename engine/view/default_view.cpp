#include "view/default_view.hpp"

#include <algorithm>
#include <map>

#include "view/faces.hpp"

namespace lucerna::view {
namespace {

using Placements = std::vector<std::uint32_t>;

constexpr double kGasDensity = 0.02;  // g/cm3
constexpr double kWireWidth = 0.6;    // mm

std::vector<std::uint64_t> sensors_within(const Scene& scene) {
    const Detector& detector = scene.detector();
    std::vector<std::uint64_t> counts(detector.volumes.size());
    for (std::uint32_t index = 0; index < counts.size(); ++index) {
        const Volume& volume = detector.volumes[index];
        for (std::uint32_t i = volume.first_placement; i < volume.first_placement + volume.placement_count; ++i) {
            counts[index] += counts[detector.placements[i].volume] + (scene.sensors().role(i) != Sensors::none ? 1 : 0);
        }
    }
    return counts;
}

/// The smallest volume that holds every path; or, if that is a mere hall or the world, what matters within it.
Bounds region_of(const Scene& scene, const std::vector<Placements>& light_paths) {
    const Detector& detector = scene.detector();
    std::vector<std::span<const std::uint32_t>> paths(light_paths.begin(), light_paths.end());
    for (const Sensor& sensor : scene.sensors().list()) paths.emplace_back(sensor.path);
    std::span<const std::uint32_t> common;
    if (!scene.sensors().list().empty()) common = paths.back();
    for (const auto path : paths) common = common.first(std::ranges::mismatch(common, path).in1 - common.begin());
    if (paths.size() == 1 && !common.empty()) common = common.first(common.size() - 1);

    const bool holds_light = (light_paths.empty() && !common.empty()) ||
                             std::ranges::any_of(paths, [&](auto path) { return path.size() == common.size(); });
    const Volume& holder = detector.volumes[volume_of(detector, common)];
    if (holder.placement_count == 0 || (holds_light && !common.empty())) return bounds_of(scene, common);

    std::vector<bool> matters(holder.placement_count, holds_light || scene.sensors().list().empty());
    for (const auto path : paths) {
        if (path.size() > common.size()) matters[path[common.size()] - holder.first_placement] = true;
    }
    Bounds region;
    const Affine pose = pose_of(detector, common);
    for (std::uint32_t i = 0; i < holder.placement_count; ++i) {
        const Placement& daughter = detector.placements[holder.first_placement + i];
        if (matters[i]) region.add(scene.geometry().bounds(daughter.volume).transformed(pose * daughter.pose));
    }
    const Bounds whole = bounds_of(scene, common);
    return !common.empty() && length(whole.size()) < 1.7 * length(region.size()) ? whole : region;
}

/// Volumes that are a sensor, or the envelope of one.
std::vector<bool> sensor_volumes(const Scene& scene, const std::vector<std::uint64_t>& within) {
    std::vector<bool> found(within.size());
    for (const Sensor& sensor : scene.sensors().list()) {
        found[sensor.volume] = true;
        const double size = length(scene.geometry().bounds(sensor.volume).size());
        for (std::size_t depth = sensor.path.size() - 1; depth > 0; --depth) {
            const std::uint32_t holder = scene.detector().placements[sensor.path[depth - 1]].volume;
            if (within[holder] != 1 || length(scene.geometry().bounds(holder).size()) > 2.5 * size) break;
            found[holder] = true;
        }
    }
    return found;
}

std::vector<Look> choose_looks(const Scene& scene, const std::vector<Placements>& light_paths, const Bounds& region) {
    const Detector& detector = scene.detector();
    const std::vector<std::uint64_t> within = sensors_within(scene);
    const std::vector<bool> is_sensor = sensor_volumes(scene, within);
    std::vector<bool> holds_light(within.size()), coated(within.size());
    for (const Placements& path : light_paths) {
        for (const std::uint32_t placement : path) holds_light[detector.placements[placement].volume] = true;
    }
    for (const SkinSurface& skin : detector.skins) {
        const OpticalSurface& surface = detector.surfaces[skin.surface];
        coated[skin.volume] = surface.type == OpticalSurface::Type::metal;
    }

    const std::uint32_t middle_material = detector.volumes[volume_of(detector, light_paths.front())].material;
    std::vector<Look> looks(within.size());
    for (std::uint32_t index = looks.size(); index-- > 0;) {
        if (scene.geometry().copies(index) == 0) continue;
        const bool clear = is_clear(detector, index), gas = is_gas(detector, index);
        const DVec3 size = scene.geometry().bounds(index).size();
        const bool wire = (size.x < kWireWidth) + (size.y < kWireWidth) + (size.z < kWireWidth) == 2 &&
                          scene.geometry().copies(index) + double(looks.size()) > 200;
        const double fraction = length(size) / length(region.size());
        float opacity = 1;
        if (holds_light[index] || (within[index] > 0 && !is_sensor[index])) {
            opacity = clear && !gas && within[index] == 0 ? 0.05f : gas ? 0 : 0.02f;
            if (fraction > 0.8) opacity = fraction > 1.001 ? 0 : 0.015f;
        } else if (!is_sensor[index] && !coated[index]) {
            // The medium in the middle is seen through even if the file has left out its index.
            const bool medium = detector.volumes[index].material == middle_material;
            opacity = gas || wire ? 0 : clear ? 0.1f : medium ? 0.02f : 1;
        }
        looks[index] = {{}, index == detector.world ? 0 : opacity, is_sensor[index]};
    }
    colour_materials(scene, {}, looks);
    return looks;
}

/// Whether a good share of the views of the middle is blocked.
bool is_enclosed(const Scene& scene, const DefaultView& default_view) {
    constexpr int kRays = 128;
    const Clip clip{to_float(default_view.region.low), to_float(default_view.region.high)};
    int blocked = 0;
    for (int i = 0; i < kRays; ++i) {
        const Sightline ray{to_wide(default_view.focus.centre()),
                            polar_direction(1 - float(2 * i + 1) / kRays, 0.618034f * float(i))};
        const std::vector<Face> faces = faces_along(scene, ray, clip.shorten(ray, {0, kInfinity}), 100);
        blocked += std::ranges::any_of(
            faces, [&](const Face& face) { return default_view.looks[face.forward.to].opacity >= 1; });
    }
    return blocked > 0.3 * kRays;
}

}  // namespace

bool is_gas(const Detector& detector, std::uint32_t volume) {
    return detector.materials[detector.volumes[volume].material].density_g_cm3 < kGasDensity;
}

std::vector<std::uint32_t> first_namesakes(const Detector& detector) {
    std::map<std::string_view, std::uint32_t> firsts;
    std::vector<std::uint32_t> found;
    found.reserve(detector.volumes.size());
    for (const Volume& volume : detector.volumes)
        found.push_back(firsts.emplace(display_name(volume.name), found.size()).first->second);
    return found;
}

Vec3 muted_colour(std::size_t index) {
    // They are cool or neutral, since warm and bright means a lit sensor. The first have hues that clear materials
    // lack.
    constexpr std::uint32_t kColours[] = {0x939fb6, 0xc4bca6, 0x9c8cd0, 0x93b571, 0xd4d8de, 0x7f8a82,
                                          0x4a8690, 0xb3a468, 0x6a70ab, 0x62ad9f, 0x559ccf, 0xb88aa6};
    return rgb(kColours[index % std::size(kColours)]);
}

void colour_materials(const Scene& scene, std::span<const std::uint32_t> first_volumes, std::vector<Look>& looks) {
    constexpr std::uint32_t kClearColours[] = {0x5aa9e6, 0x5fd0b8, 0xb0dc94, 0x9a9cf0, 0xa5d8ea, 0xd0a0e0};
    const Detector& detector = scene.detector();
    std::vector<std::optional<Vec3>> colours(detector.materials.size());
    std::size_t clear = 0, solid = 0;
    const auto paint = [&](std::uint32_t volume) {
        std::optional<Vec3>& colour = colours[detector.volumes[volume].material];
        if (!colour) {
            const bool glass = is_clear(detector, volume) && looks[volume].opacity < 1;
            colour = glass ? rgb(kClearColours[clear++ % std::size(kClearColours)]) : muted_colour(solid++);
        }
        looks[volume].colour = *colour;
    };
    std::ranges::for_each(first_volumes, paint);
    for (std::uint32_t volume = looks.size(); volume-- > 0;) {
        if (scene.geometry().copies(volume) > 0) paint(volume);
    }
}

std::vector<DVec3> DefaultView::hull() const {
    constexpr int kRound = 200;
    const DVec3 half = 0.5 * focus.size();
    std::vector<DVec3> points;
    for (int i = 0; i < (shape == Shape::box ? 8 : kRound); ++i) {
        DVec3 unit{(i & 1) != 0 ? 1.0 : -1.0, (i & 2) != 0 ? 1.0 : -1.0, (i & 4) != 0 ? 1.0 : -1.0};
        if (shape == Shape::sphere)
            unit = to_double(polar_direction(1 - float(2 * i + 1) / kRound, 0.618034f * float(i)));
        if (shape == Shape::cylinder) {
            const Vec2 round = unit_circle(float(i) / kRound);
            unit[int(axis)] = unit.x;
            unit[(int(axis) + 1) % 3] = round.x;
            unit[(int(axis) + 2) % 3] = round.y;
        }
        points.push_back(focus.centre() + DVec3{half.x * unit.x, half.y * unit.y, half.z * unit.z});
    }
    return points;
}

DVec3 DefaultView::turning_normal(DVec3 back) const {
    if (shape == Shape::cylinder) back[int(axis)] = 0;
    return shape != Shape::box && length(back) > 0.2 ? normalize(back) : DVec3{};
}

void DefaultView::cut_away(Clip& clip, DVec3 target, DVec3 back, double distance) const {
    const DVec3 eye = target + distance * back;
    for (int i = 0; i < 3; ++i) {
        if (shape == Shape::sphere || (shape == Shape::cylinder && i != int(axis))) continue;
        DVec3 normal{};
        normal[i] = eye[i] > room.high[i] ? 1 : -1;
        if (eye[i] > room.high[i] || eye[i] < room.low[i])
            clip.add_plane(normal, max(dot(normal, room.low), dot(normal, room.high)));
    }
    if (const DVec3 normal = turning_normal(back); normal != DVec3{})
        clip.add_plane(normal, dot(normal, target) + kLead * distance);
}

std::vector<SensorTie> sensor_ties(const Scene& scene) {
    const std::vector<std::uint64_t> within = sensors_within(scene);
    std::vector<SensorTie> ties(scene.detector().placements.size());
    for (std::uint32_t i = 0; i < ties.size(); ++i) {
        ties[i] = {scene.sensors().before(i), scene.sensors().role(i) != Sensors::none,
                   within[scene.detector().placements[i].volume] == 1};
    }
    return ties;
}

DefaultView choose_default_view(const Scene& scene, std::span<const DVec3> lights) {
    std::vector<Placements> light_paths;
    Bounds lit;
    for (const DVec3 light : lights) {
        auto path = path_at(scene, light);
        // Light goes nowhere from a material with no index, so such a source says nothing of where to look.
        if (path && is_clear(scene.detector(), volume_of(scene.detector(), *path))) {
            light_paths.push_back(std::move(*path));
            lit.add(light);
        }
    }
    DefaultView default_view{.region = region_of(scene, light_paths),
                             .ties = sensor_ties(scene),
                             .namesakes = first_namesakes(scene.detector())};
    default_view.region.add(lit);
    if (light_paths.empty()) light_paths.push_back(path_at(scene, default_view.region.centre()).value_or(Placements{}));

    for (const Sensor& sensor : scene.sensors().list())
        lit.add(scene.geometry().bounds(sensor.volume).transformed(sensor.pose));
    const DVec3 size = default_view.region.size();
    const bool outlines_detector = scene.sensors().list().size() > 1 && length(lit.size()) > 0.7 * length(size);
    default_view.focus = outlines_detector ? lit : default_view.region;
    const Bounds& focus = default_view.focus;
    default_view.room = {focus.low + 0.05 * focus.size(), focus.high - 0.05 * focus.size()};
    default_view.looks = choose_looks(scene, light_paths, default_view.region);
    default_view.enclosed = is_enclosed(scene, default_view);
    // Tanks stand along z. Elsewhere z is usually the beam, and y is up.
    default_view.up = std::fabs(size.x - size.y) < 0.02 * size.x ? Axis::z : Axis::y;
    default_view.region = default_view.region.padded(0.005 * length(size));
    return default_view;
}

}  // namespace lucerna::view
