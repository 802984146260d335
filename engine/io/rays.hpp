#pragma once

#include <filesystem>
#include <vector>

#include "geometry/trace.hpp"

namespace lucerna {

/// A table of x,y,z,dx,dy,dz. Directions are normalised. Throws InputError, naming the line.
std::vector<Ray> read_rays(const std::filesystem::path& file);

}  // namespace lucerna
