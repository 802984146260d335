// Where and when light starts, more precisely than the floats of Opticks' layouts can say.
#pragma once

#include "core/span.hpp"
#include "core/wide.hpp"
#include "source/genstep.hpp"
#include "source/photon.hpp"

namespace lucerna {

/// Up to this many ns, floats are at most half a picosecond apart.
inline constexpr double kLateTime = 4096;

/// Transport keeps a photon's time in floats. An early start is part of that time, and a late one is added after.
struct StartTime {
    double late = 0;
    float early = 0;

    static StartTime at(double time) {
        return std::fabs(time) > kLateTime ? StartTime{time, 0} : StartTime{0, float(time)};
    }
    double whole() const { return late + early; }
};

/// What goes with a genstep. The rests are what rounding to float took from a particle's step.
struct GenstepSite {
    StartTime start;
    Vec3 position_rest{}, displacement_rest{};
    std::uint32_t material = kNone;  ///< of a particle's step
    std::uint32_t component = 0;     ///< of scintillation, from 1
};

/// From the genstep's own values, and with no material.
GenstepSite site_of(const Genstep& genstep);

/// A photon of a file, or of a light map. Without a polarisation it draws one.
struct InputPhoton {
    WideVec position;
    Vec3 direction, polarisation;
    float wavelength;
    float early_start;
    double late_start;

    void start_at(double time) {
        early_start = StartTime::at(time).early;
        late_start = StartTime::at(time).late;
    }
};
static_assert(sizeof(InputPhoton) == sizeof(Photon));

inline InputPhoton input_photon(const Photon& photon) {
    InputPhoton input{{photon.position, {}}, photon.direction, photon.polarisation, photon.wavelength};
    input.start_at(photon.time);
    return input;
}

}  // namespace lucerna
