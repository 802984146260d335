// The names that a panel offers in its lists.
#include <algorithm>

#include "ui/panels/panels.hpp"

namespace lucerna::ui {
namespace {

std::vector<std::string> sorted_once(std::vector<std::string> names) {
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
}

}  // namespace

std::vector<std::string> volume_names(const Scene& scene) {
    std::vector<std::string> names;
    for (std::uint32_t i = 0; i < scene.detector().volumes.size(); ++i) {
        if (scene.geometry().copies(i) > 0) names.emplace_back(display_name(scene.detector().volumes[i].name));
    }
    return sorted_once(std::move(names));
}

std::vector<std::string> material_names(const Scene& scene) {
    const Detector& detector = scene.detector();
    std::vector<std::string> names;
    for (std::uint32_t i = 0; i < detector.volumes.size(); ++i) {
        if (scene.geometry().copies(i) > 0)
            names.emplace_back(display_name(detector.materials[detector.volumes[i].material].name));
    }
    return sorted_once(std::move(names));
}

std::vector<std::string> surface_names(const Scene& scene) {
    std::vector<std::string> names;
    for (const OpticalSurface& surface : std::span(scene.detector().surfaces).first(scene.first_entry_surface()))
        names.emplace_back(display_name(surface.name));
    return sorted_once(std::move(names));
}

}  // namespace lucerna::ui
