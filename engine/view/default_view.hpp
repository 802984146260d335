// Defaults that make any detector a good picture: where to look, and what to see through.
#pragma once

#include "scene/scene.hpp"
#include "setup/view_style.hpp"
#include "view/ray_cast.hpp"

namespace lucerna::view {

struct DefaultView {
    Bounds region;            ///< the part of the world that holds the sensors and the light
    Bounds focus;             ///< what a camera should frame
    std::vector<Look> looks;  ///< by volume, coloured by material
    std::vector<SensorTie> ties;
    std::vector<std::uint32_t> namesakes;
    bool enclosed = false;  ///< its inside is hidden unless something is cut away
    Axis up = Axis::z;
};

/// `lights` are where the sources are, if that is known.
DefaultView choose_default_view(const Scene& scene, std::span<const DVec3> lights);

/// By placement.
std::vector<SensorTie> sensor_ties(const Scene& scene);

/// For each volume, the first that has its display name. Exporters write a volume anew for each of its copies, and
/// people think of those as one.
std::vector<std::uint32_t> first_namesakes(const Detector& detector);

/// Whether its material has a refractive index.
bool is_clear(const Detector& detector, std::uint32_t volume);
bool is_gas(const Detector& detector, std::uint32_t volume);

/// One of a dozen muted colours.
Vec3 muted_colour(std::size_t index);

}  // namespace lucerna::view
