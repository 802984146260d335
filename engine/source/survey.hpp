// Questions about a scene that the host asks while it places sources, answered by transport's navigator.
#pragma once

#include <functional>
#include <span>

#include "geometry/trace.hpp"
#include "lucerna/progress.hpp"
#include "scene/scene.hpp"

namespace lucerna {

/// The part of a ray that lies in one volume.
struct RaySegment {
    double start, length;  ///< along the ray
    std::uint32_t volume, placement, material;
    SensorRow sensor;     ///< that holds it, or kNoSensor
    bool ends_on_mirror;  ///< on a metal or painted surface
    bool leaves_world;
};

/// A volume at one of its places in the world.
struct Copy {
    std::uint32_t volume;
    std::vector<std::uint32_t> path;
    Affine pose;
};

class Survey {
public:
    /// Both must outlive it. Once `progress` is stopped, a question that needs the navigator throws Interrupted.
    Survey(const Scene& scene, const Progress& progress)
        : scene_(scene), progress_(progress), view_(scene.host_view()) {}

    const Scene& scene() const { return scene_; }
    /// Such as "Water".
    std::string material_name(std::uint32_t material) const;
    /// Such as "Water (volume Tank)".
    std::string describe(std::uint32_t volume) const;
    std::uint32_t material_of(std::uint32_t volume) const { return view_.volumes[volume].material; }
    /// Whether it has a RINDEX, without which no light enters it.
    bool is_optical(std::uint32_t material) const { return view_.optics.medium(material, 3).index > 0; }

    /// kNone outside the world. A point on a boundary is on the side that `lean` points to.
    std::uint32_t volume_at(DVec3 point, DVec3 lean = {0, 0, 1}) const;
    /// See is_in_own_material().
    bool in_own_material(std::uint32_t volume, Vec3 local_point) const;
    /// Hands over one segment after another, while `visit` returns true. Returns false if the ray is lost, as a photon
    /// would be: when relocating it did not help.
    bool walk(const Ray& ray, const std::function<bool(const RaySegment&)>& visit) const;

    /// The copies of the volumes or placements that match "GLOB" or "GLOB:COPY", with commas between, at most `most`.
    /// Throws InputError, with a suggestion, if there are none.
    std::vector<Copy> find_copies(const std::string& name, std::size_t most) const;
    /// The copies of the flagged placements, in tree order.
    std::vector<Copy> copies_of(const std::vector<bool>& placements, std::size_t most) const;

private:
    const Scene& scene_;
    const Progress& progress_;
    SceneView view_;
};

/// Such as "(0, 12.5, -300)".
std::string format_point(DVec3 point, int digits = 7);

}  // namespace lucerna
