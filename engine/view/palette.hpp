// Colour scales, shared by the shaders, which get them as a texture, and the legends that explain.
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

/// The spectrum, lightened to show on a dark ground. Ultraviolet goes from violet to an icy blue, which keeps light
/// cool beside the warm colours of sensors.
LUCERNA_HD Vec3 wavelength_colour(float wavelength) {
    const std::uint32_t ultraviolet[] = {0x8fe8ff, 0xa4d2ff, 0xb4bcff, 0xbba6ff, 0xa987ff};
    const std::uint32_t visible[] = {0xa987ff, 0x6f8cff, 0x3fb6ff, 0x2fe6c0, 0x7bee4a,
                                     0xffd83a, 0xff7a33, 0xff4438, 0xd8303a};
    return wavelength < 380 ? gradient(ultraviolet, (wavelength - 100) / 280)
                            : gradient(visible, (wavelength - 380) / 320);
}

/// Light is drawn deeper on paper.
LUCERNA_HD Vec3 on_ground(Vec3 colour, bool white) {
    return white ? 0.76f * Vec3{colour.x * square(colour.x), colour.y * square(colour.y), colour.z * square(colour.z)}
                 : colour;
}

/// From dark to bright, for counts.
LUCERNA_HD Vec3 heat_colour(float fraction) {
    const std::uint32_t stops[] = {0x76288e, 0xb42c86, 0xe2455e, 0xf7712e, 0xfdb022, 0xfff06a};
    return gradient(stops, fraction);
}

/// A sensor that has seen no light.
LUCERNA_HD Vec3 dark_sensor_colour(bool white) { return rgb(white ? 0xb6bfce : 0x4a5568); }

/// A solid's colour as it is drawn: dim on a dark ground and pale on paper, so that light and sensors stand out.
LUCERNA_HD Vec3 solid_on_ground(Vec3 colour, bool white) {
    return white ? mix(colour, {1, 1, 1}, 0.42f) : 0.72f * colour;
}

/// From early to late.
LUCERNA_HD Vec3 time_colour(float fraction) {
    const std::uint32_t stops[] = {0xfde74c, 0x86d957, 0x2fbf9b, 0x3893c9, 0x6f62d6};
    return gradient(stops, fraction);
}

/// From less, through no change, to more.
LUCERNA_HD Vec3 change_colour(float fraction) {
    const std::uint32_t stops[] = {0x2166d1, 0x74b3ec, 0xe6e6e6, 0xf79a63, 0xd92b2b};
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
