// Questions about points and rays in one volume or one bare solid, answered by transport's navigator.
#pragma once

#include "lucerna/progress.hpp"
#include "scene/review/survey.hpp"

namespace lucerna::auditing {

struct SurfacePoint {
    DVec3 point;
    DVec3 normal;  ///< outward
};

struct Location {
    Side deepest;            ///< its volume is kNone outside the mother
    std::uint32_t daughter;  ///< the mother's own placement that holds the point, or kNone
};

/// The next boundary along a ray.
struct Face {
    double distance;
    DVec3 point, normal;
    std::uint32_t daughter;  ///< the placement entered; kNone on leaving the mother
};

/// Points and directions are in the coordinates of the volume named.
class Prober {
public:
    explicit Prober(const Survey& survey);

    Location locate(std::uint32_t mother, DVec3 point) const;
    /// From a point that is in the mother itself.
    std::optional<Face> next_face(std::uint32_t mother, DVec3 point, DVec3 direction, double limit) const;

    // These see the volume's solid alone, without its daughters.
    bool contains(std::uint32_t volume, DVec3 point) const;
    /// To its surface, from either side; infinite if the ray misses.
    double distance(std::uint32_t volume, DVec3 point, DVec3 direction) const;
    /// About `count` points spread over its surface, the same on every call. None for an empty solid.
    std::vector<SurfacePoint> surface_points(std::uint32_t volume, std::size_t count) const;

private:
    GeometryView within(std::uint32_t mother) const;
    GeometryView around(std::uint32_t volume) const;

    const Survey& survey_;
    std::vector<std::uint32_t> holders_;  ///< by solid: the volume of `bare_` that holds it alone
    Geometry bare_;
};

}  // namespace lucerna::auditing
