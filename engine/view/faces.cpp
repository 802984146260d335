#include "view/faces.hpp"

#include <algorithm>

#include "optics/boundary.hpp"
#include "source/photon.hpp"
#include "view/sight_walk.hpp"

namespace lucerna::view {
namespace {

Crossing describe(const SceneView& view, const Navigator<true>& near, const Path& path, const Beyond& far) {
    using enum Crossing::Reason;
    const Interface interface = view.interface(near, path, far);
    Crossing crossing{near.volume, far.volume, interface.surface, skin_of_left};
    if (interface.surface == view.volumes[far.volume].skin) crossing.reason = skin_of_entered;
    if (view.border(near.placement(), near.placement(far)) != kNone) crossing.reason = border;
    if (interface.detects_on_entry) crossing.reason = sensor;
    if (interface.surface == kNone) crossing.reason = bare;
    return crossing;
}

}  // namespace

std::vector<Face> faces_along(const Scene& scene, const Sightline& ray, Stretch stretch, std::size_t most) {
    const SceneView view = scene.host_view();
    Path path{};
    SightWalk<true> walk(view.geometry, path);
    std::vector<Face> faces;
    if (!walk.start(ray, stretch)) return faces;
    while (faces.size() < most && walk.fly() && walk.step.beyond.volume != kNone) {
        const Navigator<true>& navigator = walk.navigator;
        Face face{to_double(navigator.outer_position()), walk.distance,
                  describe(view, navigator, path, walk.step.beyond)};
        face.near_path.assign(path.placements, path.placements + navigator.depth);
        const std::uint32_t kept = walk.step.beyond.kept;
        const Beyond back{{}, navigator.volume, kept, navigator.depth - kept};
        walk.cross();
        face.far_path.assign(path.placements, path.placements + navigator.depth);
        std::copy(face.near_path.begin() + kept, face.near_path.end(), path.entered);
        face.backward = describe(view, navigator, path, back);
        faces.push_back(std::move(face));
    }
    return faces;
}

std::optional<std::vector<std::uint32_t>> path_at(const Scene& scene, DVec3 point) {
    const GeometryView geometry = scene.geometry().host_view();
    Path path{};
    SightWalk<true> walk(geometry, path);
    Vec3 unused{};
    walk.navigator.locate(to_wide(point), {0, 0, 1}, unused);
    if (walk.navigator.volume == kNone) return std::nullopt;
    return std::vector(path.placements, path.placements + walk.navigator.depth);
}

std::uint32_t volume_of(const Detector& detector, std::span<const std::uint32_t> path) {
    return path.empty() ? detector.world : detector.placements[path.back()].volume;
}

Affine pose_of(const Detector& detector, std::span<const std::uint32_t> path) {
    Affine pose;
    for (const std::uint32_t placement : path) pose = pose * detector.placements[placement].pose;
    return pose;
}

Bounds bounds_of(const Scene& scene, std::span<const std::uint32_t> path) {
    return scene.geometry().bounds(volume_of(scene.detector(), path)).transformed(pose_of(scene.detector(), path));
}

std::optional<std::vector<std::uint32_t>> find_copy(const Detector& detector, std::uint32_t volume) {
    // Daughters come before their mothers, so one pass finds the way down from every volume.
    std::vector<std::uint32_t> way(detector.volumes.size(), kNone);
    for (std::uint32_t mother = volume + 1; mother < way.size(); ++mother) {
        const Volume& entry = detector.volumes[mother];
        for (std::uint32_t i = 0; i < entry.placement_count && way[mother] == kNone; ++i) {
            const std::uint32_t daughter = detector.placements[entry.first_placement + i].volume;
            if (daughter == volume || way[daughter] != kNone) way[mother] = entry.first_placement + i;
        }
    }
    std::vector<std::uint32_t> path;
    for (std::uint32_t at = detector.world; at != volume; at = detector.placements[path.back()].volume) {
        if (way[at] == kNone) return std::nullopt;
        path.push_back(way[at]);
    }
    return path;
}

AngleScan scan_angles(const Scene& scene, const Crossing& crossing, float wavelength) {
    constexpr int kAngles = 60, kTrials = 3000;
    const SceneView view = scene.host_view();
    const std::uint32_t near = view.volumes[crossing.from].material, far = view.volumes[crossing.to].material;
    const float energy = float(kHc) / wavelength;
    const Boundary boundary{{0, 0, -1},
                            view.optics.medium(near, energy).index,
                            view.optics.medium(far, energy).index,
                            near == far,
                            crossing.surface};
    const bool detects = view.surfaces_detect != Detecting::nowhere || crossing.reason == Crossing::Reason::sensor;

    AngleScan scan;
    for (int i = 0; i <= kAngles; ++i) {
        scan.degrees.push_back(min(90.0 * i / kAngles, 89.9));
        const Vec2 angle = unit_circle(float(scan.degrees.back() / 360));
        for (auto* column : {&scan.transmitted, &scan.reflected, &scan.absorbed, &scan.detected}) column->push_back(0);
        for (int trial = 0; trial < kTrials; ++trial) {
            // Every angle has the same random numbers, which keeps the curves smooth.
            Random random(0, 0, trial);
            Light light{{angle.y, 0, angle.x}, trial % 2 == 0 ? Vec3{0, 1, 0} : Vec3{angle.x, 0, -angle.y}, wavelength};
            const Flag flag = interact_at_boundary<true>(view.optics, boundary, light, random);
            std::vector<double>& column = flag == Flag::transmit             ? scan.transmitted
                                          : flag == Flag::detect && detects  ? scan.detected
                                          : fate_of(flag) != Fate::truncated ? scan.absorbed
                                                                             : scan.reflected;
            column.back() += 1.0 / kTrials;
        }
    }
    return scan;
}

}  // namespace lucerna::view
