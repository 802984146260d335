#include "optics/optics.hpp"

#include "optics/compile.hpp"

namespace lucerna {

Optics::Optics(const Detector& detector, const OpticsOptions& options) : options_(options) {
    OpticsTables tables;
    for (const Material& material : detector.materials) {
        PropertyReader reader("material", material.name, material.origin, material.properties);
        const bool needs_full_physics = compile_material(material, options.reemission, reader, tables);
        materials_.push_back({needs_full_physics, reader.notes()});
    }
    for (const OpticalSurface& surface : detector.surfaces) {
        PropertyReader reader("surface", surface.name, surface.origin, surface.properties);
        const bool needs_full_physics = compile_surface(surface, reader, tables);
        surfaces_.push_back({needs_full_physics, reader.notes()});
    }
    bins_ = arena_.add(tables.curves.bins);
    segments_ = arena_.add(tables.curves.segments);
    extras_ = arena_.add(tables.curves.extras);
    material_grids_ = arena_.add(tables.material_grids);
    material_records_ = arena_.add(tables.materials);
    surface_records_ = arena_.add(tables.surfaces);
    components_ = arena_.add(tables.components);
    spectrum_points_ = arena_.add(tables.spectrum_points);
}

OpticsView Optics::view(const std::byte* base) const {
    return {.curves = {bins_.in(base), segments_.in(base), extras_.in(base)},
            .material_grids = material_grids_.in(base),
            .materials = material_records_.in(base),
            .surfaces = surface_records_.in(base),
            .components = components_.in(base),
            .spectrum_points = spectrum_points_.in(base),
            .exponential_wls_delay = options_.exponential_wls_delay};
}

bool Optics::needs_full_physics(const std::vector<bool>& materials_in_use,
                                const std::vector<bool>& surfaces_in_use) const {
    const auto any_needs_full_physics = [](const std::vector<Summary>& all, const std::vector<bool>& in_use) {
        LUCERNA_EXPECT(in_use.size() == all.size());
        for (std::size_t i = 0; i < all.size(); ++i) {
            if (in_use[i] && all[i].needs_full_physics) return true;
        }
        return false;
    };
    return any_needs_full_physics(materials_, materials_in_use) || any_needs_full_physics(surfaces_, surfaces_in_use);
}

}  // namespace lucerna
