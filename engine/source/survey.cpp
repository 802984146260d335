#include "source/survey.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "source/source_genstep.hpp"

namespace lucerna {
namespace {

bool is_named(std::string_view glob, std::string_view name) {
    return !name.empty() && (matches_glob(glob, display_name(name)) || glob == name);
}

bool is_called(const Detector& detector, const Placement& placement, std::string_view wanted) {
    const auto matches = [&](std::string_view glob) {
        return is_named(glob, detector.volumes[placement.volume].name) || is_named(glob, placement.name);
    };
    const std::string suffix = fmt::format(":{}", placement.copy);
    return matches(wanted) || (wanted.ends_with(suffix) && matches(wanted.substr(0, wanted.size() - suffix.size())));
}

[[noreturn]] void refuse_name(const Scene& scene, std::string_view name) {
    const Detector& detector = scene.detector();
    std::vector<std::string> names;
    for (std::uint32_t volume = 0; volume < detector.volumes.size(); ++volume) {
        if (scene.geometry().copies(volume) > 0) names.emplace_back(display_name(detector.volumes[volume].name));
    }
    const auto near = closest_match(name, names);
    throw InputError(
        "no volume in {} is named '{}'; {}", detector.file, name,
        near ? fmt::format("did you mean '{}'?", *near) : "give a volume's name, with * for any part of it");
}

}  // namespace

std::string format_point(DVec3 point, int digits) {
    const auto tidy = [](double x) { return std::round(x * 1e6) / 1e6 + 0.0; };
    return fmt::format("({0:.{3}g}, {1:.{3}g}, {2:.{3}g})", tidy(point.x), tidy(point.y), tidy(point.z), digits);
}

std::string Survey::material_name(std::uint32_t material) const {
    return std::string(display_name(scene_.detector().materials[material].name));
}

std::string Survey::describe(std::uint32_t volume) const {
    return fmt::format("{} (volume {})", material_name(material_of(volume)),
                       display_name(scene_.detector().volumes[volume].name));
}

std::uint32_t Survey::volume_at(DVec3 point, DVec3 lean) const {
    progress_.check();
    if (!(max_abs(point) <= kLargestCoordinate)) return kNone;
    Path path;
    Navigator<true> navigator(view_.geometry, path);
    Vec3 unused{};
    navigator.locate(to_wide(point), to_float(lean), unused);
    return navigator.volume;
}

bool Survey::in_own_material(std::uint32_t volume, Vec3 local_point) const {
    progress_.check();
    return is_in_own_material<true>(view_, volume, local_point);
}

bool Survey::walk(const Ray& ray, const std::function<bool(const RaySegment&)>& visit) const {
    constexpr int kMaxRecoveries = 100;
    Path path;
    Navigator<true> navigator(view_.geometry, path);
    Vec3 unused{};
    navigator.locate(to_wide(ray.origin), to_float(ray.direction), unused);
    double distance = 0;
    LossGuard guard;
    for (int recoveries = 0; navigator.volume != kNone;) {
        progress_.check();
        RaySegment segment{distance,
                           0,
                           navigator.volume,
                           navigator.placement(),
                           material_of(navigator.volume),
                           view_.sensor_at(path, navigator.depth).row};
        const Step step = navigator.fly_to_boundary(guard, unused);
        if (step.arrival == Arrival::lost || (step.arrival == Arrival::relocated && ++recoveries > kMaxRecoveries))
            return false;
        segment.length = max(step.distance, 0.0f);
        distance += step.distance;
        if (step.arrival == Arrival::boundary) {
            segment.leaves_world = step.beyond.volume == kNone;
            const std::uint32_t surface =
                segment.leaves_world ? kNone : view_.interface(navigator, path, step.beyond).surface;
            segment.ends_on_mirror =
                surface != kNone && view_.optics.surfaces[surface].kind != SurfaceRecord::Kind::dielectric;
            navigator.cross(step.beyond, unused);
        }
        if (!visit(segment)) break;
    }
    return true;
}

std::vector<Copy> Survey::copies_of(const std::vector<bool>& placements, std::size_t most) const {
    const Detector& detector = scene_.detector();
    std::vector<bool> leads_to_one(detector.volumes.size());
    for (std::size_t index = 0; index < detector.volumes.size(); ++index) {
        const Volume& volume = detector.volumes[index];
        for (std::uint32_t i = volume.first_placement; i < volume.first_placement + volume.placement_count; ++i) {
            if (placements[i] || leads_to_one[detector.placements[i].volume]) leads_to_one[index] = true;
        }
    }
    std::vector<Copy> copies;
    std::vector<std::uint32_t> path;
    const auto visit = [&](const auto& self, const Volume& mother, const Affine& pose) -> void {
        for (std::uint32_t i = mother.first_placement; i < mother.first_placement + mother.placement_count; ++i) {
            const Placement& placement = detector.placements[i];
            if (copies.size() == most) return;
            path.push_back(i);
            if (placements[i]) copies.push_back({placement.volume, path, pose * placement.pose});
            if (leads_to_one[placement.volume]) self(self, detector.volumes[placement.volume], pose * placement.pose);
            path.pop_back();
        }
    };
    visit(visit, detector.volumes[detector.world], {});
    return copies;
}

std::vector<Copy> Survey::find_copies(const std::string& name, std::size_t most) const {
    const Detector& detector = scene_.detector();
    std::vector<bool> flags(detector.placements.size());
    bool with_world = false;
    for (std::size_t start = 0, stop = 0; start <= name.size(); start = stop + 1) {
        stop = min(name.find(',', start), name.size());
        const std::string_view wanted = trim(std::string_view(name).substr(start, stop - start));
        bool found = is_named(wanted, detector.volumes[detector.world].name);
        with_world = with_world || found;
        for (std::size_t i = 0; i < flags.size(); ++i) {
            const Placement& placement = detector.placements[i];
            if (scene_.geometry().copies(placement.volume) > 0 && is_called(detector, placement, wanted))
                flags[i] = found = true;
        }
        if (!found) refuse_name(scene_, wanted);
    }
    std::vector<Copy> copies = copies_of(flags, most);
    if (with_world) copies.insert(copies.begin(), {detector.world});
    if (copies.empty()) refuse_name(scene_, name);
    return copies;
}

}  // namespace lucerna
