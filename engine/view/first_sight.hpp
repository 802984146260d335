// Suits the default view to the light: what to frame, from where, which walls to cut away and what to see through.
#pragma once

#include "view/default_view.hpp"
#include "view/pilot.hpp"

namespace lucerna::view {

/// `lights` are where the sources are.
void suit_to_light(DefaultView& view, const Scene& scene, std::span<const DVec3> lights, const PilotLight& light);

/// The volumes that a picture shows, but for sensors; those that cover most of it come first.
std::vector<std::uint32_t> volumes_in_sight(const Scene& scene, const Projection& projection, const Clip& clip,
                                            std::span<const Look> looks, Visibility visibility = {});

}  // namespace lucerna::view
