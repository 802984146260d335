// Geant4's DAVIS surfaces, from Roncali and Cherry's ray tracing over the measured topography of crystals.
#pragma once

#include "optics/reflection.hpp"

namespace lucerna {

/// A reflectivity for each whole degree of incidence; then where each block of samples begins, and where the last
/// ends; then the samples. Reflected light has the first half of the blocks. A sample is an azimuth in 65536ths of a
/// turn, and above it a polar angle in 65535ths of a half turn.
struct DavisTable {
    static constexpr std::uint32_t kIncidences = 91, kBlocks = 2 * kIncidences;
    static constexpr std::uint32_t kBlockStarts = kIncidences, kSamples = kBlockStarts + kBlocks + 1;
};

/// `table` is a DavisTable. REFLECTIVITY and TRANSMITTANCE play no part.
LUCERNA_HD Flag interact_at_davis(SurfaceTable table, Coating chances, Vec3 normal, Light& light, Random& random) {
    const IncidenceFrame frame(light.direction, normal);
    const std::uint32_t degree = min(std::uint32_t(frame.degrees), 89U);
    const bool reflects = random.uniform() <= table.number(degree);
    if (!reflects && chances.efficiency > 0) return chances.stop(random);
    if (degree == 0) {
        if (reflects) light.direction = -light.direction;
        return reflects ? Flag::specular_reflect : Flag::transmit;
    }

    const std::uint32_t block = reflects ? degree - 1 : DavisTable::kIncidences + degree;
    const std::uint32_t first = table.words[DavisTable::kBlockStarts + block];
    const std::uint32_t count = table.words[DavisTable::kBlockStarts + block + 1] - first;
    if (count == 0) return Flag::surface_absorb;
    const std::uint32_t sample = table.words[first + min(std::uint32_t(float(count) * random.uniform()), count - 1)];
    const Vec2 azimuth = unit_circle(float(sample & 0xffff) / 65536);
    const Vec2 polar = unit_circle(float(sample >> 16) / (2 * 65535));
    const Vec3 direction =
        normalize(polar.y * (azimuth.x * frame.onward + azimuth.y * frame.across) + polar.x * normal);
    if (!reflects) {
        turn_as_by_mirror(light, direction, normal);
        return Flag::transmit;
    }
    // Geant4 leaves the polarisation as it was, although it is no longer transverse.
    light.direction = direction;
    return Flag::specular_reflect;
}

}  // namespace lucerna
