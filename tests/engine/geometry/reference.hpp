// A slow navigator in double, which finds every root of every surface along a ray and locates the points between.
#pragma once

#include <random>
#include <string>

#include "geometry/trace.hpp"
#include "textbook.hpp"

namespace lucerna::test {

class Reference {
public:
    /// The world's daughters lie within `radius` of `centre`. The detector must outlive this.
    Reference(const Detector& detector, DVec3 centre, double radius);

    /// The volume and placement at a point, as in a Crossing. Of daughters that overlap, the last counts.
    Crossing locate(DVec3 point) const;
    /// From the start to where the ray leaves the ball about the centre.
    std::vector<Crossing> trace(const Ray& ray) const;

    /// A ray that crosses a face, grazes or touches it, or meets an edge, a corner or a seam, or runs along one.
    Ray aim(std::mt19937& random) const;
    /// One through the middle, which meets no edge and lies in no face.
    Ray any_ray(std::mt19937& random) const;

    /// Empty if the trace is right, else what is wrong. A float direction strays from the true line, so a volume is
    /// right at a point if it comes within 2^-19 of the path's length of it.
    std::string judge(const Ray& ray, const Trace& trace) const;

private:
    void add_volume(std::uint32_t volume, const Affine& pose);
    std::vector<double> roots(const Ray& ray) const;
    std::vector<const Implicit*> nearest_surfaces(DVec3 point, std::size_t count) const;
    bool comes_near(const Crossing& place, DVec3 point, double margin) const;
    bool near_apex(DVec3 point) const;
    double range(const Ray& ray) const { return length(ray.origin - centre_) + radius_; }

    const Detector& detector_;
    DVec3 centre_;
    double radius_;
    std::vector<Implicit> surfaces_;
};

}  // namespace lucerna::test
