#include "study/fit/ranking.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/csv.hpp"
#include "optics/property_names.hpp"
#include "setup/value.hpp"
#include "study/fit/derivatives.hpp"

namespace lucerna {
namespace {

/// Times, spectra and the shares of components change when the light comes or its colour, but have no scale for how
/// much.
bool scales_light(const Property& property, PropertyOwner owner, const Settings& setup) {
    const std::string& name = property.name;
    const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
    const bool has_particles =
        std::ranges::any_of(setup.source.sources, [](const LightSource& source) { return !uses(source, "count"); }) ||
        (setup.source.file && setup.source.file->kind == SourceFile::Kind::steps);
    if (has("YIELD")) return has_particles && name.ends_with("SCINTILLATIONYIELD") && is_used_property(owner, name);
    if (has("TIME") || has("COMPONENT") || has("FRUSTRATED") || name == "GROUPVEL" || name == "RESOLUTIONSCALE")
        return false;
    if (name == "REEMISSIONPROB" && !setup.scene.optics.reemission) return false;
    return is_used_property(owner, name) && std::ranges::max(property.values) > 0;
}

}  // namespace

std::vector<std::string> optical_keys(const Simulation& simulation) {
    const Scene& scene = *simulation.scene();
    const Detector& detector = scene.detector();
    const Settings& setup = simulation.settings();
    std::vector<std::string> keys;
    const auto add = [&](std::string key) {
        if (std::ranges::count(keys, key) == 0) keys.push_back(std::move(key));
    };
    const auto key_of = [](const char* section, const auto& owner, std::string_view property) {
        return fmt::format("{}.{}.{}.scale", section, format_key(display_name(owner.name)), property);
    };
    for (std::uint32_t i = 0; i < detector.volumes.size(); ++i) {
        const Material& material = detector.materials[detector.volumes[i].material];
        if (scene.geometry().copies(i) == 0 || find_property(material.properties, "RINDEX") == nullptr) continue;
        if (in_effect(material, "RAYLEIGH")) add(key_of("material", material, "RAYLEIGH"));
        for (const Property& property : material.properties) {
            if (scales_light(property, PropertyOwner::material, setup))
                add(key_of("material", material, property.name));
        }
    }
    const std::vector<bool> in_world = surfaces_in_world(detector, scene.geometry());
    for (std::uint32_t i = 0; i < scene.first_entry_surface(); ++i) {
        const OpticalSurface& surface = detector.surfaces[i];
        if (!in_world[i]) continue;
        for (const Property& property : surface.properties) {
            if (scales_light(property, PropertyOwner::surface, setup)) add(key_of("surface", surface, property.name));
        }
        if (scene.host_view().optics.surfaces[i].facets != SurfaceRecord::Facets::none && surface.value > 0)
            add(key_of("surface", surface, "value"));
    }
    for (const PmtTube& tube : scene.cathodes().tubes()) {
        if (tube.category < setup.scene.pmt.categories.size())
            add(fmt::format("pmt.category.{}.qe_scale", format_key(setup.scene.pmt.categories[tube.category].name)));
    }
    for (std::size_t i = 0; i < setup.scene.sensors.groups.size(); ++i) {
        if (setup.scene.sensors.groups[i].energies.empty()) add(fmt::format("sensors.group.{}.efficiency", i + 1));
    }
    return keys;
}

Ranking rank_properties(const Simulation& simulation, bool differences, Progress& progress) {
    const Settings setup = setup_for_derivatives(simulation, progress);
    Simulation own = simulation.fork();
    own.update(setup);
    Ranking ranking;
    std::vector<Method> methods;
    for (const std::string& key : optical_keys(own)) {
        progress.check();
        try {
            const Method method = method_for(own, {key}, value_of(own, key), false);
            if (method.by_score || differences) methods.push_back(method);
        } catch (const InputError& error) {
            ranking.warnings.push_back(fmt::format("left out: {}", error.what()));
        }
    }
    const Derivatives found = run_derivatives(own, setup, methods, {.by_sensor = false}, {1, setup.run.seed}, progress);
    ranking.hits = found.hits.values[0];
    if (ranking.hits == 0)
        throw InputError("none of {} photons was detected, so nothing can be ranked; use more, or move the source",
                         found.photons);
    ranking.warnings.insert(ranking.warnings.end(), found.warnings.begin(), found.warnings.end());
    for (const Derivative& by : found.by)
        ranking.rows.push_back(
            {by.key, by.at, by.values[0] * by.at / ranking.hits, by.errors[0] * by.at / ranking.hits, by.by_score});
    // What is mostly noise does not come before what is known.
    std::ranges::stable_sort(ranking.rows, std::greater{}, [](const Sensitivity& row) {
        return std::pair(std::fabs(row.change) > 2 * row.error, std::fabs(row.change));
    });
    return ranking;
}

std::string to_csv(const Ranking& ranking) {
    std::string table = "key,value,method,change_percent,error_percent\n";
    for (const Sensitivity& row : ranking.rows)
        table += fmt::format("{},{},{},{:.7g},{:.3g}\n", csv_text(row.key), row.value,
                             row.by_score ? "score" : "difference", row.change, row.error);
    return table;
}

}  // namespace lucerna
