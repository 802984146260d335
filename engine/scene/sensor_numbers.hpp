// The three numbers of a sensor. Each reads as an integer, but none can be given where another is wanted.
#pragma once

#include <cstdint>

#include "core/math.hpp"
#include "core/portability.hpp"

namespace lucerna {

/// Its place in Sensors::list(), which is in tree order. Tallies are by row.
enum SensorRow : std::uint32_t {};
/// What users call it: its copy number, where those are distinct.
enum SensorId : std::uint32_t {};
/// What Opticks' arrays hold: its id plus 1, or 0 for no sensor.
enum SensorIdentity : std::uint32_t {};

inline constexpr auto kNoSensor = SensorRow(kNone);
inline constexpr auto kNoIdentity = SensorIdentity(0);

/// Ids stay below this, so that an identity fits its 24 bits.
inline constexpr std::uint32_t kSensorIdLimit = (1U << 24) - 1;

LUCERNA_HD SensorIdentity identity_of(SensorId id) { return SensorIdentity(id + 1); }
/// Not for kNoIdentity.
LUCERNA_HD SensorId id_of(SensorIdentity identity) { return SensorId(identity - 1); }

/// Lets fmt print an id.
inline std::uint32_t format_as(SensorId id) { return id; }

}  // namespace lucerna
