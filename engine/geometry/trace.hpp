// The volumes that straight rays pass through.
#pragma once

#include <span>
#include <vector>

#include "core/backend.hpp"
#include "geometry/geometry.hpp"

namespace lucerna {

struct Ray {
    DVec3 origin;
    DVec3 direction;  ///< of unit length
};

/// Where a ray starts, or enters a volume.
struct Crossing {
    double distance;
    std::uint32_t volume;     ///< kNone outside the world
    std::uint32_t placement;  ///< kNone for the world, and outside it
};

struct Trace {
    std::vector<Crossing> crossings;  ///< the start first
    std::uint32_t recoveries = 0;     ///< how often the navigator had to locate the ray afresh
    bool lost = false;                ///< it could not go on
};

/// Follows each ray through at most `max_crossings` boundaries, with the navigator that transport uses.
std::vector<Trace> trace_rays(Backend& backend, const Geometry& geometry, std::span<const Ray> rays,
                              std::uint32_t max_crossings);

/// The same, handing over each ray's number and trace in order and keeping none.
void trace_rays(Backend& backend, const Geometry& geometry, std::span<const Ray> rays, std::uint32_t max_crossings,
                const std::function<void(std::size_t, const Trace&)>& take);

}  // namespace lucerna
