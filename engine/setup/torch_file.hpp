#pragma once

#include <filesystem>

#include "source/settings.hpp"

namespace lucerna {

/// The source of a file in eic-opticks' JSON format. Throws InputError.
LightSource read_torch(const std::filesystem::path& file);

}  // namespace lucerna
