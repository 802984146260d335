#include "study/map/map_volume.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "optics/scintillation.hpp"
#include "study/map/voxel_births.hpp"

namespace lucerna {
namespace {

constexpr double kMaxCopies = 1e7;
constexpr std::size_t kSuggested = 6;

std::string advice_on(const Scene& scene, const std::string& name) {
    const Detector& detector = scene.detector();
    for (std::uint32_t i = 0; i < detector.materials.size(); ++i) {
        if (lower_case(display_name(detector.materials[i].name)) != lower_case(name)) continue;
        const std::vector<std::string> made_of_it = volumes_to_map(scene, kSuggested, i);
        if (!made_of_it.empty())
            return fmt::format("that is a material, whose largest volumes are {}", fmt::join(made_of_it, ", "));
    }
    for (const Placement& placement : detector.placements) {
        if (display_name(placement.name) == name)
            return fmt::format("that is a placement of '{}'", display_name(detector.volumes[placement.volume].name));
    }
    std::vector<std::string> names;
    for (std::uint32_t i = 0; i < detector.volumes.size(); ++i) {
        if (scene.geometry().copies(i) > 0) names.emplace_back(display_name(detector.volumes[i].name));
    }
    if (const auto near = closest_match(name, names)) return fmt::format("did you mean '{}'?", *near);
    return suggest_volumes(scene);
}

/// By volume: whether it is chosen or holds one that is.
std::vector<bool> leads_to(const Detector& detector, const std::vector<std::uint8_t>& chosen) {
    std::vector<bool> leads(chosen.begin(), chosen.end());
    for (std::size_t i = 0; i < leads.size(); ++i) {
        const Volume& volume = detector.volumes[i];
        for (std::uint32_t k = 0; k < volume.placement_count && !leads[i]; ++k)
            leads[i] = leads[detector.placements[volume.first_placement + k].volume];
    }
    return leads;
}

std::vector<MapVolume::Copy> copies_of(const Scene& scene, const std::vector<std::uint8_t>& chosen) {
    struct Visit {
        std::uint32_t volume, tag;
        Affine pose;
    };
    const Detector& detector = scene.detector();
    const std::vector<bool> leads = leads_to(detector, chosen);
    std::vector<MapVolume::Copy> copies;
    for (std::vector<Visit> pending{{detector.world, 0, {}}}; !pending.empty();) {
        const auto [index, tag, pose] = pending.back();
        pending.pop_back();
        if (chosen[index] != 0) {
            copies.push_back({index, tag, pose.inverse(), scene.geometry().bounds(index).transformed(pose)});
            continue;
        }
        const Volume& volume = detector.volumes[index];
        for (std::uint32_t k = volume.first_placement; k < volume.first_placement + volume.placement_count; ++k) {
            const Placement& placement = detector.placements[k];
            if (leads[placement.volume])
                pending.push_back({placement.volume, extend_tag(tag, k), pose * placement.pose});
        }
    }
    return copies;
}

}  // namespace

MapVolume::MapVolume(const Scene& scene, const std::string& name) : chosen(scene.detector().volumes.size()) {
    const Detector& detector = scene.detector();
    double count = 0;
    for (std::uint32_t i = 0; i < chosen.size(); ++i) {
        const Volume& volume = detector.volumes[i];
        const std::string_view shown = display_name(volume.name);
        if (scene.geometry().copies(i) == 0 || (volume.name != name && !matches_glob(name, shown))) continue;
        if (material != kNone && material != volume.material) {
            throw InputError("{}: '{}' matches volumes of {} and of {}; a map covers one material", detector.file, name,
                             display_name(detector.materials[material].name),
                             display_name(detector.materials[volume.material].name));
        }
        chosen[i] = 1;
        material = volume.material;
        count += scene.geometry().copies(i);
    }
    if (count == 0)
        throw InputError("{}: no volume in the world is named '{}'; {}", detector.file, name, advice_on(scene, name));
    if (count > kMaxCopies) {
        throw InputError("{}: '{}' is placed {:.0f} times, and a map takes {:.0f}; map a volume that holds them",
                         detector.file, name, count, kMaxCopies);
    }
    copies = copies_of(scene, chosen);
    for (const Copy& copy : copies) box.add(copy.box);
}

std::vector<std::string> volumes_to_map(const Scene& scene, std::size_t most, std::uint32_t material) {
    const Detector& detector = scene.detector();
    std::vector<int> merit;
    merit.reserve(detector.materials.size());
    for (const Material& each : detector.materials) {
        const bool clear = find_property(each.properties, "RINDEX") != nullptr;
        merit.push_back(!clear ? 0 : scintillation_of(each).components.empty() ? 1 : 2);
    }

    std::vector<bool> is_sensor(detector.volumes.size());
    for (const Sensor& sensor : scene.sensors().list()) is_sensor[sensor.volume] = true;

    std::vector<std::tuple<bool, int, double, std::uint32_t>> ranked;
    for (std::uint32_t i = 0; i < detector.volumes.size(); ++i) {
        const std::uint32_t its_material = detector.volumes[i].material;
        const bool wanted = material == kNone ? merit[its_material] > 0 : its_material == material;
        if (scene.geometry().copies(i) == 0 || !wanted) continue;
        const DVec3 size = scene.geometry().bounds(i).size();
        const double room = i == detector.world ? 0 : size.x * size.y * size.z * scene.geometry().copies(i);
        ranked.emplace_back(!is_sensor[i], merit[its_material], room, i);
    }
    std::ranges::sort(ranked, std::greater{});

    std::vector<std::string> names;
    for (std::size_t i = 0; i < ranked.size() && names.size() < most; ++i) {
        const std::string name(display_name(detector.volumes[std::get<std::uint32_t>(ranked[i])].name));
        if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
    return names;
}

std::string suggest_volumes(const Scene& scene) {
    const std::vector<std::string> names = volumes_to_map(scene, kSuggested);
    if (names.empty()) return "no material in the world has a RINDEX; give one with material.NAME.RINDEX=1.33";
    return fmt::format("try one of {}", fmt::join(names, ", "));
}

}  // namespace lucerna
