// The names that a panel offers in its lists.
#include <algorithm>

#include <fmt/format.h>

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

std::vector<NumericKey> keys_to_vary(const Settings& setup, const Scene& scene) {
    std::vector<NumericKey> keys = numeric_keys(setup);
    std::erase_if(keys, [](const NumericKey& key) { return key.key.starts_with("view."); });
    const auto add = [&](std::string key, double value) {
        if (std::ranges::count(keys, key, &NumericKey::key) == 0) keys.push_back({std::move(key), value});
    };
    const Detector& detector = scene.detector();
    for (const Define& define : detector.defines) {
        if (define.is_used) add("define." + define.name, define.value);
    }
    for (const OpticalSurface& surface :
         std::span(detector.surfaces).first(min<std::size_t>(scene.first_entry_surface(), detector.surfaces.size()))) {
        const std::string lead = fmt::format("surface.{}.", display_name(surface.name));
        add(lead + "value", surface.value);
        for (const Property& property : surface.properties) {
            add(lead + property.name, property.values.empty() ? 0 : std::ranges::max(property.values));
            add(lead + property.name + ".scale", 1);
        }
    }
    for (const Material& material : detector.materials) {
        for (const Property& property : material.properties)
            add(fmt::format("material.{}.{}.scale", display_name(material.name), property.name), 1);
    }
    return keys;
}

}  // namespace lucerna::ui
