// Reading optical properties on the host, and those that Geant4 derives from others.
#pragma once

#include <optional>

#include "gdml/detector.hpp"

namespace lucerna {

enum class Side { below, above };

/// The limit of a curve from one side of an energy. The sides differ where a repeated energy makes a step.
double value_beside(const Property& property, double energy_ev, Side side);

/// Whether it has the same value at every energy.
bool is_flat(const Property& property);

/// The energy at which a curve is read where a constant belongs.
inline constexpr double kNominalEnergy = 3;  // eV

/// A property that should be a constant. Older files write these as flat curves.
std::optional<double> find_constant(const Properties& properties, std::string_view name);

/// The speed of light in mm/ns: GROUPVEL if it is positive and follows RINDEX, else derived from RINDEX, else c.
Property group_velocity(const Material& material);

/// The Rayleigh scattering length in mm: RAYLEIGH, else derived for "Water" or from ISOTHERMAL_COMPRESSIBILITY.
std::optional<Property> rayleigh_length(const Material& material);

}  // namespace lucerna
