// Takes a straight ray through every boundary on a stretch, with transport's navigator.
#pragma once

#include "geometry/navigator.hpp"
#include "view/projection.hpp"

namespace lucerna::view {

template <bool ComplexSolids>
class SightWalk {
public:
    LUCERNA_HD SightWalk(const GeometryView& geometry, Path& path) : navigator(geometry, path) {}

    /// Goes to the first point of the stretch that is in the world. Returns false if it finds none. The navigator
    /// knows nothing outside the world, so where that is no box, its edge is sought by steps and then by halving.
    LUCERNA_HD bool start(const Sightline& ray, Stretch stretch) {
        constexpr int kSteps = 24, kHalvings = 10;
        if (!(stretch.begin < stretch.end)) return false;
        end_ = stretch.end;
        distance = stretch.begin;
        float stride = (stretch.end - stretch.begin) / kSteps;
        for (int steps = 0, halvings = 0; steps < kSteps;) {
            Vec3 unused{};
            navigator.locate(advance(ray.origin, distance, ray.direction), ray.direction, unused);
            const bool inside = navigator.volume != kNone;
            if (inside && (steps == 0 || halvings >= kHalvings)) return true;
            if (halvings < kHalvings && (inside || halvings > 0)) {
                stride /= 2;
                ++halvings;
            } else {
                ++steps;
            }
            distance += inside ? -stride : stride;
        }
        return false;
    }

    /// Flies to the next boundary, and stays on this side of it. Returns false at the end of the stretch, or if the
    /// ray is lost.
    LUCERNA_HD bool fly() {
        step = navigator.fly(max(end_ - distance, 0.0f));
        distance += step.distance;
        return step.arrival == Arrival::boundary;
    }

    /// Returns false if that leaves the world.
    LUCERNA_HD bool cross() {
        Vec3 unused{};
        navigator.cross(step.beyond, unused);
        return navigator.volume != kNone;
    }

    Navigator<ComplexSolids> navigator;
    Step step{};
    float distance = 0;  ///< from the ray's origin

private:
    float end_ = 0;
};

}  // namespace lucerna::view
