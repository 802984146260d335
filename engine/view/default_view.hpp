// Defaults that make any detector a good picture: where to look, and what to see through.
#pragma once

#include "scene/scene.hpp"
#include "setup/view_style.hpp"
#include "view/ray_cast.hpp"

namespace lucerna::view {

struct DefaultView {
    /// Of the part that holds the sensors and the light. A cylinder lies along `axis`.
    enum class Shape { box, cylinder, sphere };

    /// A turning plane lies this fraction of the camera's distance in front of the target, which so stays whole.
    static constexpr double kLead = 0.04;

    Bounds region;            ///< the part of the world that is drawn
    Bounds focus;             ///< what a camera should frame
    std::vector<Look> looks;  ///< by volume, coloured by material
    std::vector<SensorTie> ties;
    std::vector<std::uint32_t> namesakes;
    Shape shape = Shape::box;
    Axis axis = Axis::z, up = Axis::z;
    bool enclosed = false;  ///< its inside is hidden unless something is cut away
    Bounds room;            ///< the space just within its walls
    DVec3 towards_eye{};    ///< for the first camera; zero if no direction is better than another

    /// Points on the outline of the focus, in its shape.
    std::vector<DVec3> hull() const;
    /// Of the plane that cuts a round wall away before a camera; zero if there is none.
    DVec3 turning_normal(DVec3 back) const;
    /// Adds up to three planes that take away the walls before a camera. Flat walls are cut along the detector's own
    /// axes, and a round one by a plane that turns with the camera. `back` points from the target to the eye.
    void cut_away(Clip& clip, DVec3 target, DVec3 back, double distance) const;
};

/// From the geometry alone; first_sight.hpp improves on it. `lights` are where the sources are, if that is known.
DefaultView choose_default_view(const Scene& scene, std::span<const DVec3> lights);

/// Gives each material a colour, the most distinct ones going to the volumes that are listed first.
void colour_materials(const Scene& scene, std::span<const std::uint32_t> first_volumes, std::vector<Look>& looks);

/// By placement.
std::vector<SensorTie> sensor_ties(const Scene& scene);

/// For each volume, the first that has its display name. Exporters write a volume anew for each of its copies, and
/// people think of those as one.
std::vector<std::uint32_t> first_namesakes(const Detector& detector);

bool is_gas(const Detector& detector, std::uint32_t volume);

/// One of a dozen muted colours.
Vec3 muted_colour(std::size_t index);

}  // namespace lucerna::view
