// Dichroic filters, which pass light or reflect it by its wavelength and angle, and absorb none.
#pragma once

#include "optics/reflection.hpp"

namespace lucerna {

/// The number of wavelengths; the wavelengths, rising; and for each whole degree of incidence, their transmittances.
struct DichroicTable {
    static constexpr std::uint32_t kIncidences = 91;
};

/// `table` is a DichroicTable. Linear in wavelength, and constant beyond the ends.
LUCERNA_HD float filter_transmittance(SurfaceTable table, Vec3 normal, const Light& light) {
    const std::uint32_t count = table.words[0];
    const std::uint32_t row = 1 + count * (1 + std::uint32_t(IncidenceFrame(light.direction, normal).degrees + 0.5f));
    const std::uint32_t above = max(table.first_at_least(1, count, light.wavelength), 1U), below = above - 1;
    const float low = table.number(1 + below), high = table.number(1 + above);
    const float along = clamp((light.wavelength - low) / (high - low), 0.0f, 1.0f);
    return table.number(row + below) + along * (table.number(row + above) - table.number(row + below));
}

}  // namespace lucerna
