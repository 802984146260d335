#pragma once

#include <memory>

#include "setup/settings.hpp"

namespace lucerna {

/// Reads and compiles the setup's geometry. Throws InputError.
std::shared_ptr<const Model> load_model(const Settings& setup);

/// The same, with the setup's sensors and optics.
std::shared_ptr<const Scene> load_scene(const Settings& setup);

/// Surfaces named with @ get the default tube, if the settings have none. Throws InputError.
std::shared_ptr<const Scene> make_scene(std::shared_ptr<const Model> model, SceneSettings settings);

}  // namespace lucerna
