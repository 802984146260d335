// Colours as vectors from 0 to 1, and packed in the byte order R, G, B, A.
#pragma once

#include "core/math.hpp"

namespace lucerna::view {

LUCERNA_HD constexpr Vec3 rgb(std::uint32_t hex) {
    return {float(hex >> 16 & 255) / 255, float(hex >> 8 & 255) / 255, float(hex & 255) / 255};
}

LUCERNA_HD std::uint32_t to_byte(float value) { return std::uint32_t(clamp(value, 0.0f, 1.0f) * 255 + 0.5f); }

LUCERNA_HD std::uint32_t pack_colour(Vec3 colour, float alpha = 1) {
    return to_byte(colour.x) | to_byte(colour.y) << 8 | to_byte(colour.z) << 16 | to_byte(alpha) << 24;
}

LUCERNA_HD Vec3 colour_of(std::uint32_t packed) {
    return (1.0f / 255) * Vec3{float(packed & 255), float(packed >> 8 & 255), float(packed >> 16 & 255)};
}
LUCERNA_HD float alpha_of(std::uint32_t packed) { return float(packed >> 24) * (1.0f / 255); }

LUCERNA_HD Vec3 mix(Vec3 from, Vec3 to, float fraction) { return from + fraction * (to - from); }

}  // namespace lucerna::view
