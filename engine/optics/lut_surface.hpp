// Geant4's look-up-table surfaces, from Janecek and Moses' measurements of where wrapped crystals reflect light.
#pragma once

#include "optics/reflection.hpp"

namespace lucerna {

/// For each whole degree of incidence, the cumulative weights of the directions. Geant4 never draws the last row of
/// either angle. The first polar row is left out too, since it lies in the surface.
struct LutTable {
    static constexpr std::uint32_t kIncidences = 91, kPolarRows = 43, kAzimuthRows = 36;
    static constexpr std::uint32_t kDirections = kPolarRows * kAzimuthRows;
};

/// `table` is a LutTable. Where it has no weight, the reflection is a mirror's.
LUCERNA_HD void reflect_by_lut(SurfaceTable table, Vec3 normal, Light& light, Random& random) {
    const IncidenceFrame frame(light.direction, normal);
    const std::uint32_t first = std::uint32_t(frame.degrees + 0.5f) * LutTable::kDirections;
    const float total = table.number(first + LutTable::kDirections - 1);
    Vec3 direction = mirrored(light.direction, normal);
    if (total > 0) {
        const std::uint32_t drawn = table.first_at_least(first, LutTable::kDirections, total * random.uniform());
        const std::uint32_t polar_row = drawn % LutTable::kPolarRows + 1, azimuth_row = drawn / LutTable::kPolarRows;
        const Vec2 theta = unit_circle((4 * float(polar_row) - 90) / 360);
        const Vec2 phi = unit_circle((5 * float(azimuth_row) - 90) / 360);
        direction = phi.x * (theta.x * normal - theta.y * frame.onward) + phi.y * frame.across;
    }
    turn_as_by_mirror(light, normalize(direction), normal);
}

/// It reflects, passes and absorbs by its properties, as a metal does. The table gives only the direction.
LUCERNA_HD Flag interact_at_lut(SurfaceTable table, Coating chances, Vec3 normal, Light& light, Random& random,
                                ShareDraws* draws) {
    const float excess = random.uniform() - chances.reflectivity;
    ShareDraws::note(draws, excess, chances.transmittance);
    if (excess > 0) return excess <= chances.transmittance ? Flag::transmit : chances.stop(random);
    reflect_by_lut(table, normal, light, random);
    return Flag::specular_reflect;
}

}  // namespace lucerna
