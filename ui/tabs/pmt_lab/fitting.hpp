#pragma once

#include "scene/scene.hpp"
#include "setup/settings.hpp"

namespace lucerna::ui {

/// With this tube for every sensor: on the surfaces that detect, or else on the volumes. Tubes that are new to the
/// setup face the open medium.
Settings with_tube(Settings setup, const Scene& scene, const PmtCategory& tube);

/// With it for the sensors of some ids, such as "0-99,120", or with none for all. Throws InputError.
Settings with_tube_for(Settings setup, const Scene& scene, PmtCategory tube, std::string_view ids);

}  // namespace lucerna::ui
