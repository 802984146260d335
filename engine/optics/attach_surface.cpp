#include "optics/attach_surface.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/words.hpp"

namespace lucerna {
namespace {

template <class Named>
std::string did_you_mean(const std::string& name, const std::vector<Named>& all) {
    std::vector<std::string> names;
    for (const Named& one : all) names.emplace_back(display_name(one.name));
    const std::optional<std::string> near = closest_match(name, names);
    return near ? fmt::format("; did you mean '{}'?", *near) : "";
}

std::uint32_t placement_named(const Detector& detector, const std::string& name) {
    std::vector<std::uint32_t> found;
    for (std::uint32_t i = 0; i < detector.placements.size(); ++i) {
        const Placement& placement = detector.placements[i];
        if (placement.first_cell == kNone && (placement.name == name || display_name(placement.name) == name))
            found.push_back(i);
    }
    if (found.size() == 1) return found[0];
    if (found.empty()) throw InputError("no physvol is named '{}'{}", name, did_you_mean(name, detector.placements));
    throw InputError("{} physvols are named '{}', and a border joins just two; use a skin", found.size(), name);
}

}  // namespace

void attach_skin(Detector& detector, std::uint32_t surface, std::string_view volumes) {
    std::vector<bool> chosen(detector.volumes.size());
    for (const std::string& glob : split_list(volumes, ',')) {
        bool matched = false;
        for (std::size_t i = 0; i < chosen.size(); ++i) {
            const std::string& name = detector.volumes[i].name;
            if (name == glob || matches_glob(glob, display_name(name))) chosen[i] = matched = true;
        }
        if (!matched) throw InputError("no volume is named '{}'{}", glob, did_you_mean(glob, detector.volumes));
    }
    std::erase_if(detector.skins, [&](const SkinSurface& skin) { return chosen[skin.volume]; });
    for (std::uint32_t i = 0; i < chosen.size(); ++i) {
        if (!chosen[i]) continue;
        detector.skins.push_back({fmt::format("{}_on_{}", display_name(detector.surfaces[surface].name),
                                              display_name(detector.volumes[i].name)),
                                  surface, i});
    }
}

void attach_border(Detector& detector, std::uint32_t surface, std::string_view placements) {
    const std::vector<std::string> names = split_list(placements, ',');
    if (names.size() != 2) throw InputError("name the physvol that light leaves, and then the one that it enters");
    const std::uint32_t from = placement_named(detector, names[0]), to = placement_named(detector, names[1]);
    std::erase_if(detector.borders, [&](const BorderSurface& border) {
        return border.from_placement == from && border.to_placement == to;
    });
    detector.borders.push_back(
        {fmt::format("{}_to_{}", display_name(names[0]), display_name(names[1])), surface, from, to});
}

}  // namespace lucerna
