#include "view/visibility.hpp"

#include <fmt/format.h>

#include <map>

#include "core/text.hpp"
#include "scene/sensors.hpp"

namespace lucerna::view {
namespace {

/// Of each placement in a volume.
std::vector<std::string> daughter_names(const Detector& detector, const Volume& mother) {
    std::vector<std::string> names;
    std::map<std::string, int> counts;
    for (std::uint32_t i = mother.first_placement; i < mother.first_placement + mother.placement_count; ++i) {
        std::string& name = names.emplace_back(path_name(detector, {&i, 1}));
        if (const int count = ++counts[name]; count > 1) name += fmt::format("#{}", count);
    }
    return names;
}

}  // namespace

std::string copy_name(const Detector& detector, std::span<const std::uint32_t> path) {
    std::string name;
    for (std::uint32_t volume = detector.world; const std::uint32_t placement : path) {
        const Volume& mother = detector.volumes[volume];
        name += daughter_names(detector, mother)[placement - mother.first_placement];
        volume = detector.placements[placement].volume;
    }
    return name;
}

std::optional<std::vector<std::uint32_t>> copy_named(const Detector& detector, std::string_view name) {
    std::vector<std::uint32_t> path;
    for (std::uint32_t volume = detector.world; !name.empty(); volume = detector.placements[path.back()].volume) {
        const std::vector<std::string> names = daughter_names(detector, detector.volumes[volume]);
        const auto found = std::ranges::find_if(names, [&](const std::string& first) {
            return name.starts_with(first) && (name.size() == first.size() || name[first.size()] == '/');
        });
        if (found == names.end()) return std::nullopt;
        path.push_back(detector.volumes[volume].first_placement + std::uint32_t(found - names.begin()));
        name.remove_prefix(found->size());
    }
    return path;
}

std::vector<std::uint32_t> visibility_words(const Detector& detector, const ViewSettings& settings) {
    if (settings.hidden.empty() && settings.isolated.empty()) return {};
    std::vector<std::uint32_t> words(Visibility::kHeader + detector.placements.size());
    words[1] = std::uint32_t(detector.placements.size());
    std::vector<std::uint32_t> by_volume(detector.volumes.size());
    const auto choose = [&](const std::string& name, Visibility::Mark mark) {
        bool any = false;
        if (const auto path = name.starts_with('/') ? copy_named(detector, name) : std::nullopt) {
            words.insert(words.end(), {mark, std::uint32_t(path->size())});
            words.insert(words.end(), path->begin(), path->end());
            return true;
        }
        for (std::size_t i = 0; i < by_volume.size(); ++i) {
            if (!matches_glob(name, display_name(detector.volumes[i].name))) continue;
            by_volume[i] |= mark;
            any = true;
        }
        return any;
    };
    for (const std::string& name : settings.hidden) choose(name, Visibility::hidden);
    for (const std::string& name : settings.isolated) {
        if (choose(name, Visibility::isolated)) words[0] = 1;
    }
    for (std::size_t i = 0; i < detector.placements.size(); ++i)
        words[Visibility::kHeader + i] = by_volume[detector.placements[i].volume];
    return words;
}

}  // namespace lucerna::view
