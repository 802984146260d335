// Opticks' recipes for photons: 24 words, whose meaning depends on the first.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "core/math.hpp"

namespace lucerna {

enum class Gencode : std::uint32_t {
    scintillation_r4695 = 5,
    torch = 6,
    carrier = 14,
    cerenkov = 15,
    scintillation = 16,
    frame = 17,
    cerenkov_modified = 18,
    input_photon = 19,
    input_simtrace = 20,
    light_source = 64,  ///< Lucerna's own: a source of the setup
};

enum class TorchShape : std::uint32_t { disc = 1, line, point, circle, rectangle, sphere_marsaglia, sphere };

inline constexpr std::array<std::string_view, 7> kTorchShapeNames{
    "disc", "line", "point", "circle", "rectangle", "sphere_marsaglia", "sphere"};

struct Torch {
    Vec3 centre{0, 0, -90};
    float time = 0;
    Vec3 direction{0, 0, 1};
    float weight = 0;
    Vec3 polarisation{1, 0, 0};  ///< not used
    float wavelength = 420;
    Vec2 zenith{0, 1}, azimuth{0, 1};  ///< fractions; for a rectangle, its limits in z and x
    float radius = 50, distance = 0;
    std::uint32_t mode = 255;  ///< not used
    TorchShape shape = TorchShape::disc;

    bool operator==(const Torch&) const = default;
};

struct alignas(16) Genstep {
    Gencode code;
    std::uint32_t track, material_line, count;
    std::uint32_t body[20];

    /// The body as the struct that `code` calls for.
    template <class Body>
    LUCERNA_HD Body as() const {
        static_assert(sizeof(Body) == sizeof body);
        Body value;
        memcpy(static_cast<void*>(&value), body, sizeof body);
        return value;
    }
};
static_assert(sizeof(Genstep) == 96);

template <class Body>
Genstep make_genstep(Gencode code, std::uint32_t count, const Body& body) {
    static_assert(sizeof(Body) == sizeof Genstep::body);
    Genstep genstep{code, 0, 0, count, {}};
    std::memcpy(genstep.body, &body, sizeof body);
    return genstep;
}

}  // namespace lucerna
