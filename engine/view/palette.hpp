// Colour scales, shared by the kernels that draw and the legends that explain.
#pragma once

#include "source/photon.hpp"
#include "view/colour.hpp"

namespace lucerna::view {

template <int N>
LUCERNA_HD Vec3 gradient(const std::uint32_t (&stops)[N], float fraction) {
    const float place = clamp(fraction, 0.0f, 1.0f) * (N - 1);
    const int low = min(int(place), N - 2);
    return mix(rgb(stops[low]), rgb(stops[low + 1]), place - float(low));
}

inline constexpr float kShortestColoured = 300, kLongestColoured = 700;  // nm

/// The spectrum, lightened to show on a dark ground. Ultraviolet fades to pink.
LUCERNA_HD Vec3 wavelength_colour(float wavelength) {
    const std::uint32_t stops[] = {0xf2b8ff, 0xe09bff, 0xc084ff, 0x6f8cff, 0x3fb6ff, 0x2fe6c0,
                                   0x7bee4a, 0xffd83a, 0xff7a33, 0xff4438, 0xd8303a};
    return gradient(stops, (wavelength - kShortestColoured) / (kLongestColoured - kShortestColoured));
}

/// From dark to bright, for counts.
LUCERNA_HD Vec3 heat_colour(float fraction) {
    const std::uint32_t stops[] = {0x3b2a5e, 0x7a2f7c, 0xbb4068, 0xea6a45, 0xfba838, 0xfcec9a};
    return gradient(stops, fraction);
}

/// From early to late.
LUCERNA_HD Vec3 time_colour(float fraction) {
    const std::uint32_t stops[] = {0xfde74c, 0x86d957, 0x2fbf9b, 0x3893c9, 0x6f62d6};
    return gradient(stops, fraction);
}

inline constexpr std::uint32_t kCategories = 8;

/// For things with no order. Those beyond kCategories are grey.
LUCERNA_HD Vec3 category_colour(std::uint32_t index) {
    const std::uint32_t colours[] = {0x56b4e9, 0xf0a030, 0x3ecf8e, 0xee6f9c, 0xf0e442, 0xa78bfa, 0xef6548, 0x7fdbda};
    return rgb(index < kCategories ? colours[index] : 0x8a919c);
}

LUCERNA_HD Vec3 fate_colour(Fate fate) {
    const std::uint32_t order[] = {2, 1, 0, 5, 4, 6};
    return category_colour(order[std::uint32_t(fate)]);
}

}  // namespace lucerna::view
