#pragma once

#include <memory>

#include "io/setup.hpp"

namespace lucerna {

/// Reads and compiles the setup's geometry. Throws InputError.
std::shared_ptr<const Model> load_model(const Setup& setup);

/// The same, with the setup's sensors and optics.
std::shared_ptr<const Scene> load_scene(const Setup& setup);

}  // namespace lucerna
