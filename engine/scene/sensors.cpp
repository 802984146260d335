#include "scene/sensors.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"
#include "scene/sensor_rules.hpp"

namespace lucerna {
namespace {

std::string describe_absence(const Detector& detector, const Geometry& geometry, const SensorSettings& settings) {
    const std::string reason =
        settings.rule == "efficiency" ? "no attached surface has an EFFICIENCY"
        : settings.rule == "tagged"
            ? "no volume is tagged as a photon detector"
            : "no attached surface has an EFFICIENCY and no volume is tagged as a photon detector";
    const std::vector<std::string> suggestions = suggest_sensors(detector, geometry);
    return fmt::format("no sensors, so no hits: {}; {}", reason,
                       suggestions.empty() ? "choose some with sensors.rule='VOLUME'"
                                           : fmt::format("try {}", fmt::join(suggestions, " or ")));
}

/// In Geant4 a surface detects only on a sensitive volume. Returns whether that takes any flag away.
bool keep_only_listed(const Detector& detector, const std::vector<bool>& in_world, std::vector<bool>& detecting) {
    std::vector<bool> tagged = tagged_as_sensors(detector);
    for (std::size_t i = 0; i < tagged.size(); ++i) tagged[i] = tagged[i] && in_world[i];
    if (std::ranges::count(tagged, true) == 0) return false;
    std::vector<bool> listed = with_all_within(detector, tagged);
    // A cathode that light meets as it leaves a listed volume is that volume's own.
    for (const BorderSurface& border : detector.borders) {
        if (border.from_placement == kNone || border.to_placement == kNone || !tagged[border.from_placement] ||
            !has_efficiency(detector.surfaces[border.surface]))
            continue;
        for (const std::uint32_t cell : cells_of(detector, border.to_placement)) listed[cell] = true;
    }

    bool any = false;
    for (std::size_t i = 0; i < listed.size(); ++i) {
        any = any || (detecting[i] && in_world[i] && !listed[i]);
        detecting[i] = detecting[i] && listed[i];
    }
    return any;
}

}  // namespace

bool has_efficiency(const OpticalSurface& surface) {
    const Property* efficiency = find_property(surface.properties, "EFFICIENCY");
    return efficiency != nullptr && std::ranges::any_of(efficiency->values, [](double value) { return value > 0; });
}

std::string path_name(const Detector& detector, std::span<const std::uint32_t> path) {
    std::string name;
    for (const std::uint32_t index : path) {
        const Placement& placement = detector.placements[index];
        name += fmt::format(
            "/{}", display_name(placement.name.empty() ? detector.volumes[placement.volume].name : placement.name));
        if (placement.copy != 0) name += fmt::format(":{}", placement.copy);
    }
    return name;
}

Sensors::Sensors(const Detector& detector, const Geometry& geometry, const SensorSettings& settings,
                 const ModelledSensors& modelled)
    : roles_(detector.placements.size(), none), before_(detector.placements.size(), 0) {
    const std::vector<bool> in_world = placements_in_world(detector, geometry);
    const auto assign = [&](const std::vector<bool>& flags, std::uint32_t role) {
        bool any = false;
        for (std::size_t i = 0; i < flags.size(); ++i) {
            if (!flags[i] || !in_world[i]) continue;
            roles_[i] = role;
            any = true;
        }
        return any;
    };

    std::string how;
    if (settings.rule == "efficiency" || settings.rule == "auto") {
        how = "by Geant4's rule: surfaces with an EFFICIENCY detect";
        std::vector<bool> detecting = with_efficiency(detector, geometry, modelled.surfaces);
        only_listed_ = settings.rule == "auto" && keep_only_listed(detector, in_world, detecting);
        if (only_listed_)
            how = "those that the file lists, each by its surface's EFFICIENCY; other surfaces only absorb";
        for (const std::uint32_t placement : modelled.placements) detecting[placement] = true;
        if (!assign(detecting, by_surface) && settings.rule == "auto") rule_ = Rule::tagged;
    } else {
        rule_ = settings.rule == "tagged" ? Rule::tagged : Rule::named;
    }
    if (rule_ == Rule::tagged) {
        how = "tagged in the file: photons are detected as they enter";
        assign(tagged_as_sensors(detector), on_entry);
    } else if (rule_ == Rule::named) {
        how = fmt::format("named '{}': photons are detected as they enter", settings.rule);
        assign(named(detector, geometry, settings.rule), on_entry);
    }
    if (std::ranges::all_of(roles_, [](std::uint32_t role) { return role == none; })) how.clear();
    for (std::uint32_t role = first_group; const SensorGroup& group : settings.groups) {
        assign(named(detector, geometry, group.volumes), role++);
        how += fmt::format("{}'{}' as chosen in the setup", how.empty() ? "" : "; ", group.volumes);
    }

    enumerate(detector, geometry);
    assign_ids(detector);
    description_ = list_.empty() ? describe_absence(detector, geometry, settings)
                                 : fmt::format("{} sensor{}, {}", list_.size(), list_.size() == 1 ? "" : "s", how);
}

void Sensors::enumerate(const Detector& detector, const Geometry& geometry) {
    std::vector<std::uint64_t> within(detector.volumes.size(), 0);
    for (std::uint32_t index = 0; index < detector.volumes.size(); ++index) {
        const Volume& volume = detector.volumes[index];
        if (geometry.copies(index) == 0) continue;
        for (std::uint32_t i = volume.first_placement; i < volume.first_placement + volume.placement_count; ++i) {
            before_[i] = std::uint32_t(within[index]);
            within[index] += within[detector.placements[i].volume] + (roles_[i] != none ? 1 : 0);
        }
        if (within[index] > kSensorIdLimit) {
            throw InputError(
                "{}: volume '{}' holds {} sensors, and a hit can tell only {} apart; choose larger volumes with "
                "sensors.rule",
                volume.origin, display_name(volume.name), within[index], kSensorIdLimit);
        }
    }

    list_.reserve(within[detector.world]);
    std::vector<std::uint32_t> path;
    const auto visit = [&](const auto& self, const Volume& mother, const Affine& mother_pose) -> void {
        for (std::uint32_t i = mother.first_placement; i < mother.first_placement + mother.placement_count; ++i) {
            const Placement& placement = detector.placements[i];
            if (roles_[i] == none && within[placement.volume] == 0) continue;
            const Affine pose = mother_pose * placement.pose;
            path.push_back(i);
            if (roles_[i] != none) {
                const Bounds& box = geometry.bounds(placement.volume);
                const bool centred = box.empty() || box.padded(1e-6).contains({});
                list_.push_back({{}, placement.volume, path, pose, pose.point(centred ? DVec3{} : box.centre())});
            }
            self(self, detector.volumes[placement.volume], pose);
            path.pop_back();
        }
    };
    visit(visit, detector.volumes[detector.world], {});
}

void Sensors::assign_ids(const Detector& detector) {
    for (std::size_t up = 1; up <= kMaxDepth; ++up) {
        std::vector<bool> seen;
        const bool distinct = std::ranges::all_of(list_, [&](Sensor& sensor) {
            if (up > sensor.path.size()) return false;
            sensor.id = SensorId(detector.placements[sensor.path[sensor.path.size() - up]].copy);
            if (sensor.id >= kSensorIdLimit || (sensor.id < seen.size() && seen[sensor.id])) return false;
            if (sensor.id >= seen.size()) seen.resize(2 * std::size_t(sensor.id) + 1);
            seen[sensor.id] = true;
            return true;
        });
        if (distinct) return;
    }
    for (std::uint32_t id = 0; Sensor& sensor : list_) sensor.id = SensorId(id++);
}

}  // namespace lucerna
