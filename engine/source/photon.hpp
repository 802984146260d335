// The rows of Opticks' arrays, byte for byte. docs/files.md describes each field.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "optics/light.hpp"
#include "scene/sensor_numbers.hpp"

namespace lucerna {

struct alignas(16) Photon {
    Vec3 position;
    float time;
    Vec3 direction;
    std::uint32_t count_instance;
    Vec3 polarisation;
    float wavelength;
    std::uint32_t boundary_flag;
    std::uint32_t index_identity;
    std::uint32_t index_low;
    std::uint32_t flag_mask;

    LUCERNA_HD Flag flag() const { return Flag(boundary_flag & 0xffff); }
    LUCERNA_HD SensorIdentity identity() const { return SensorIdentity(index_identity & 0xffffff); }
    LUCERNA_HD std::uint64_t index() const { return std::uint64_t(index_identity >> 24) << 32 | index_low; }
    LUCERNA_HD std::uint32_t hit_count() const { return count_instance >> 16; }
    LUCERNA_HD void set_hit_count(std::uint32_t count) { count_instance = count << 16 | (count_instance & 0xffff); }
};
static_assert(sizeof(Photon) == 64);

struct alignas(16) LitePhoton {
    std::uint32_t count_identity;
    float time;
    std::uint32_t angles;  ///< of the position in its sensor's frame
    std::uint32_t flag_mask;

    LUCERNA_HD SensorIdentity identity() const { return SensorIdentity(count_identity & 0xffff); }
    LUCERNA_HD std::uint32_t hit_count() const { return count_identity >> 16; }
    LUCERNA_HD void set_hit_count(std::uint32_t count) { count_identity = count << 16 | identity(); }
};

/// The cosine of a point's polar angle, and its azimuth in turns from -x.
LUCERNA_HD Vec2 local_angles(Vec3 p) {
    const float radius = length(p);
    return {radius > 0 ? p.z / radius : 0, std::atan2(p.y, p.x) * float(1 / kTwoPi) + 0.5f};
}

/// Words of sixteen 4-bit values, the first in the lowest bits.
template <int Words>
struct alignas(16) Nibbles {
    static constexpr std::uint32_t kCapacity = 16 * Words;
    std::uint64_t words[Words];

    LUCERNA_HD std::uint32_t operator[](std::uint32_t k) const { return words[k / 16] >> 4 * (k % 16) & 15; }
    /// The place must still hold 0.
    LUCERNA_HD void set(std::uint32_t k, std::uint32_t value) {
        words[k / 16] |= std::uint64_t(value & 15) << 4 * (k % 16);
    }
    /// How many come before the first 0.
    LUCERNA_HD std::uint32_t size() const {
        std::uint32_t k = 0;
        while (k < kCapacity && (*this)[k] != 0) ++k;
        return k;
    }
};

struct Sequence {
    Nibbles<2> history, boundaries;
};

/// A flag's bit number plus 1. MI does not fit, and is 0.
LUCERNA_HD std::uint32_t nibble_of(Flag flag) {
#ifdef __CUDA_ARCH__
    return std::uint32_t(__ffs(int(flag))) & 15;
#else
    return std::uint32_t(std::countr_zero(bit(flag)) + 1) & 15;
#endif
}

/// A row of prd.
struct alignas(16) Intersection {
    Vec3 normal;
    float distance;
    Vec2 angles;
    std::uint32_t instance_identity, primitive_boundary;
};

/// A row of rec.
struct alignas(16) PackedPoint {
    std::int16_t position_time[4];
    std::int8_t polarisation_wavelength[4];
    std::uint8_t unused[4];
};

/// The scales of rec.
struct Domain {
    float centre[4], extent[4];              ///< of x, y, z and t
    float light_centre[4], light_extent[4];  ///< of the polarisation and the wavelength
};

/// How a photon ended.
enum class Fate : std::uint32_t { detected, surface_absorbed, bulk_absorbed, escaped, truncated, lost };
inline constexpr int kFateCount = 6;
const char* name_of(Fate fate);

/// The fate of a photon that stopped with this flag.
LUCERNA_HD Fate fate_of(Flag last) {
    if (last == Flag::detect || last == Flag::collect) return Fate::detected;
    if (last == Flag::surface_absorb || last == Flag::cull) return Fate::surface_absorbed;
    if (last == Flag::bulk_absorb) return Fate::bulk_absorbed;
    if (last == Flag::miss) return Fate::escaped;
    return last == Flag::abort ? Fate::lost : Fate::truncated;
}

/// Which photons are hits.
struct HitMask {
    std::uint32_t bits = 0;  ///< a hit has all of these; with none given, it has SD or EC

    LUCERNA_HD bool selects(std::uint32_t flag_mask) const {
        return bits == 0 ? (flag_mask & (bit(Flag::detect) | bit(Flag::collect))) != 0 : (flag_mask & bits) == bits;
    }
    bool operator==(const HitMask&) const = default;
};

/// The abbreviations of the flags in a mask, such as "TO,SD".
std::string flag_names(std::uint32_t mask, std::string_view separator = ",");
/// The reverse. Throws InputError.
std::uint32_t parse_flags(std::string_view names);
/// Such as "TO BT SD".
std::string history_label(const Nibbles<2>& history);

}  // namespace lucerna
