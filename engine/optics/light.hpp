// What optical processes act on, and the flags that name their outcomes.
#pragma once

#include <cstdint>

#include "core/math.hpp"

namespace lucerna {

/// One bit for each thing that can happen to a photon, numbered as in Opticks.
enum class Flag : std::uint32_t {
    none = 0,
    cerenkov = 1U << 0,           ///< CK
    scintillation = 1U << 1,      ///< SI
    torch = 1U << 2,              ///< TO
    bulk_absorb = 1U << 3,        ///< AB
    reemit = 1U << 4,             ///< RE
    scatter = 1U << 5,            ///< SC
    detect = 1U << 6,             ///< SD
    surface_absorb = 1U << 7,     ///< SA
    diffuse_reflect = 1U << 8,    ///< DR
    specular_reflect = 1U << 9,   ///< SR
    boundary_reflect = 1U << 10,  ///< BR
    transmit = 1U << 11,          ///< BT
    abort = 1U << 12,             ///< NA: lost by the navigator
    collect = 1U << 13,           ///< EC
    cull = 1U << 14,              ///< EX
    miss = 1U << 15,              ///< MI: reached the world's surface
};

LUCERNA_HD constexpr std::uint32_t bit(Flag flag) { return std::uint32_t(flag); }

/// Whether a photon ends with this flag.
LUCERNA_HD bool is_final(Flag flag) {
    constexpr std::uint32_t kFinal = bit(Flag::detect) | bit(Flag::collect) | bit(Flag::surface_absorb) |
                                     bit(Flag::cull) | bit(Flag::bulk_absorb) | bit(Flag::miss) | bit(Flag::abort);
    return (bit(flag) & kFinal) != 0;
}

/// The part of a photon that optics changes. The vectors are of unit length, in any orthonormal frame.
struct Light {
    Vec3 direction;
    Vec3 polarisation;
    float wavelength;  // nm

    LUCERNA_HD float energy_ev() const { return float(kHc) / wavelength; }
};

}  // namespace lucerna
