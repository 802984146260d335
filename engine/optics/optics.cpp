#include "optics/optics.hpp"

#include <algorithm>

#include "optics/compile.hpp"

namespace lucerna {

Optics::Optics(const Detector& detector, OpticsOptions options, const std::vector<bool>& surfaces_in_use)
    : options_(std::move(options)) {
    const auto level = [](bool full, bool extended) {
        return extended ? Physics::extended : full ? Physics::full : Physics::basic;
    };
    OpticsTables tables;
    for (const Material& material : detector.materials) {
        PropertyReader reader("material", material.name, material.origin, material.properties);
        const bool needs_full_physics = compile_material(material, options_.reemission, reader, tables);
        materials_.push_back(
            {level(needs_full_physics, std::ranges::any_of(tables.materials.back().shifters, &Shifter::is_poisson)),
             reader.notes()});
    }
    for (const OpticalSurface& surface : detector.surfaces) {
        PropertyReader reader("surface", surface.name, surface.origin, surface.properties);
        const bool in_use = surfaces_in_use.empty() || surfaces_in_use[surfaces_.size()];
        const bool needs_full_physics = compile_surface(surface, options_, in_use, reader, tables);
        surfaces_.push_back({level(needs_full_physics, tables.surfaces.back().is_extended()), reader.notes()});
    }
    bins_ = arena_.add(tables.curves.bins);
    segments_ = arena_.add(tables.curves.segments);
    extras_ = arena_.add(tables.curves.extras);
    material_grids_ = arena_.add(tables.material_grids);
    material_records_ = arena_.add(tables.materials);
    surface_records_ = arena_.add(tables.surfaces);
    components_ = arena_.add(tables.components);
    spectrum_points_ = arena_.add(tables.spectrum_points);
    surface_words_ = arena_.add(tables.surface_words);
}

OpticsView Optics::view(const std::byte* base) const {
    return {.curves = {bins_.in(base), segments_.in(base), extras_.in(base)},
            .material_grids = material_grids_.in(base),
            .materials = material_records_.in(base),
            .surfaces = surface_records_.in(base),
            .components = components_.in(base),
            .spectrum_points = spectrum_points_.in(base),
            .surface_words = surface_words_.in(base),
            .exponential_wls_delay = options_.exponential_wls_delay};
}

Physics Optics::physics_needed(const std::vector<bool>& materials_in_use,
                               const std::vector<bool>& surfaces_in_use) const {
    const auto most_of = [](const std::vector<Summary>& all, const std::vector<bool>& in_use) {
        LUCERNA_EXPECT(in_use.size() == all.size());
        Physics most = Physics::basic;
        for (std::size_t i = 0; i < all.size(); ++i) most = in_use[i] ? std::max(most, all[i].physics) : most;
        return most;
    };
    return std::max(most_of(materials_, materials_in_use), most_of(surfaces_, surfaces_in_use));
}

}  // namespace lucerna
