#include "scene/sensor_rules.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "scene/sensors.hpp"

namespace lucerna {
namespace {

bool is_tagged(const Volume& volume) {
    return volume.name.find("OpDetSensitive") != std::string::npos ||
           std::ranges::any_of(volume.auxiliaries, [](const Auxiliary& auxiliary) {
               return auxiliary.value == "PhotonDetector" ||
                      (auxiliary.type == "DetType" && auxiliary.value == "opticalphoton");
           });
}

bool matches_name(std::string_view glob, std::string_view name) {
    return matches_glob(glob, display_name(name)) || matches_glob(glob, name);
}

std::vector<bool> placements_of(const Detector& detector, const std::vector<bool>& volumes) {
    std::vector<bool> flags;
    flags.reserve(detector.placements.size());
    for (const Placement& placement : detector.placements) flags.push_back(volumes[placement.volume]);
    return flags;
}

bool has_word(std::string_view name, std::initializer_list<const char*> words) {
    const std::string lower = lower_case(name);
    return std::ranges::any_of(words, [&](const char* word) { return lower.find(word) != std::string::npos; });
}

bool sounds_like_sensor(std::string_view name) {
    return has_word(name, {"pmt", "sipm", "mppc", "photo", "sensor", "opdet", "arapuca", "apd"}) &&
           !has_word(name,
                     {"support", "mount", "frame", "holder", "housing", "plate", "cable", "board", "insensitive"});
}

/// Of the two sides of a cathode, the greater is the sensor. In order, that is the one which the file lists, which
/// light cannot enter, which lies within the other, which is named like a sensor, or which is thinner.
auto claim_to_be_sensor(const Detector& detector, const Geometry& geometry, const std::vector<bool>& tagged,
                        std::uint32_t side, std::uint32_t other) {
    if (side == kNone) return std::tuple(false, false, false, false, -HUGE_VAL, side);
    const std::uint32_t index = detector.placements[side].volume;
    const Volume& volume = detector.volumes[index];
    const Volume& around = detector.volumes[other == kNone ? detector.world : detector.placements[other].volume];
    const DVec3 size = geometry.bounds(index).size();
    return std::tuple(bool(tagged[side]),
                      find_property(detector.materials[volume.material].properties, "RINDEX") == nullptr,
                      side - around.first_placement < around.placement_count, sounds_like_sensor(volume.name),
                      -min(size.x, min(size.y, size.z)), side);
}

}  // namespace

std::vector<bool> placements_in_world(const Detector& detector, const Geometry& geometry) {
    std::vector<bool> flags(detector.placements.size());
    for (std::uint32_t index = 0; index < detector.volumes.size(); ++index) {
        const Volume& volume = detector.volumes[index];
        if (geometry.copies(index) > 0)
            std::fill_n(flags.begin() + volume.first_placement, volume.placement_count, true);
    }
    return flags;
}

std::vector<bool> with_efficiency(const Detector& detector, const Geometry& geometry,
                                  const std::vector<bool>& skipped) {
    const auto detects = [&](std::uint32_t surface) {
        return (skipped.empty() || !skipped[surface]) && has_efficiency(detector.surfaces[surface]);
    };
    std::vector<bool> volumes(detector.volumes.size());
    for (const SkinSurface& skin : detector.skins) volumes[skin.volume] = detects(skin.surface);
    std::vector<bool> flags = placements_of(detector, volumes);
    std::set<std::pair<std::uint32_t, std::uint32_t>> cathodes;
    for (const BorderSurface& border : detector.borders) {
        if (detects(border.surface)) cathodes.emplace(border.from_placement, border.to_placement);
    }
    const std::vector<bool> tagged = tagged_as_sensors(detector);
    const auto claim = [&](std::uint32_t side, std::uint32_t other) {
        return claim_to_be_sensor(detector, geometry, tagged, side, other);
    };
    for (const auto& [from, to] : cathodes) {
        if (to == kNone || (cathodes.contains({to, from}) && claim(to, from) < claim(from, to))) continue;
        for (const std::uint32_t cell : cells_of(detector, to)) flags[cell] = true;
    }
    return flags;
}

std::vector<bool> with_all_within(const Detector& detector, std::vector<bool> flags) {
    std::vector<bool> volumes(detector.volumes.size());
    for (std::size_t index = detector.volumes.size(); index-- > 0;) {
        const Volume& volume = detector.volumes[index];
        for (std::uint32_t i = volume.first_placement; i < volume.first_placement + volume.placement_count; ++i) {
            if (volumes[index]) flags[i] = true;
            if (flags[i]) volumes[detector.placements[i].volume] = true;
        }
    }
    return flags;
}

std::vector<bool> tagged_as_sensors(const Detector& detector) {
    std::vector<bool> volumes;
    volumes.reserve(detector.volumes.size());
    for (const Volume& volume : detector.volumes) volumes.push_back(is_tagged(volume));
    std::vector<bool> flags = placements_of(detector, volumes);

    // remage lists placements by name.
    std::set<std::string_view> listed;
    for (const Auxiliary& block : detector.user_info) {
        if (block.type != "RMG_detector" || block.value != "optical") continue;
        for (const Auxiliary& entry : block.children) listed.insert(display_name(entry.type));
    }
    for (std::size_t i = 0; i < flags.size() && !listed.empty(); ++i) {
        if (listed.contains(display_name(detector.placements[i].name))) flags[i] = true;
    }
    return flags;
}

std::vector<bool> named(const Detector& detector, const Geometry& geometry, std::string_view globs) {
    const std::vector<bool> in_world = placements_in_world(detector, geometry);
    std::vector<bool> flags(detector.placements.size());
    for (const auto part : std::views::split(globs, ',')) {
        const std::string_view glob = trim({part.begin(), part.end()});
        bool found = false;
        for (std::size_t i = 0; i < flags.size(); ++i) {
            const Placement& placement = detector.placements[i];
            if (!in_world[i]) continue;
            if (matches_name(glob, detector.volumes[placement.volume].name) || matches_name(glob, placement.name)) {
                flags[i] = found = true;
            }
        }
        if (found) continue;
        std::vector<std::string> names{"auto", "efficiency", "tagged"};
        for (const Volume& volume : detector.volumes) names.emplace_back(display_name(volume.name));
        const auto near = closest_match(glob, names);
        throw InputError(
            "{}: no placed volume is named '{}', so it cannot be a sensor; {}", detector.file, glob,
            near ? fmt::format("did you mean '{}'?", *near) : "give a volume's name, with * for any part of it");
    }
    return flags;
}

std::vector<LikelySensors> likely_sensors(const Detector& detector, const Geometry& geometry) {
    struct Family {
        std::set<std::string_view> names;
        double copies = 0, weight = 1;
    };
    std::map<std::string_view, Family> families;  // by their names less any number at the end
    for (std::uint32_t index = 0; index < detector.volumes.size(); ++index) {
        if (geometry.copies(index) == 0 || !sounds_like_sensor(detector.volumes[index].name)) continue;
        const std::string_view name = display_name(detector.volumes[index].name);
        Family& family = families[name.substr(0, name.find_last_not_of("0123456789") + 1)];
        family.names.insert(name);
        family.copies += geometry.copies(index);
        family.weight = has_word(name, {"fake", "dummy", "container", "envelope"}) ? 0.1
                        : has_word(name, {"cathode", "window"})                    ? 3
                                                                                   : 1;
    }
    std::vector<std::pair<std::string_view, Family>> ranked(families.begin(), families.end());
    std::ranges::stable_sort(ranked, std::greater{},
                             [](const auto& entry) { return entry.second.weight * entry.second.copies; });
    std::vector<LikelySensors> likely;
    for (const auto& [stem, family] : ranked | std::views::take(3)) {
        likely.push_back({family.names.size() > 1 ? fmt::format("{}*", stem) : std::string(*family.names.begin()),
                          std::uint64_t(min(family.copies, 1e18))});
    }
    return likely;
}

std::vector<std::string> suggest_sensors(const Detector& detector, const Geometry& geometry) {
    std::vector<std::string> suggestions;
    for (const auto& [rule, count] : likely_sensors(detector, geometry))
        suggestions.push_back(fmt::format("sensors.rule='{}' ({} volume{})", rule, count, count == 1 ? "" : "s"));
    return suggestions;
}

}  // namespace lucerna
