#pragma once

#include "lucerna/fit.hpp"

namespace lucerna {

/// The keys of every optical property in the world that can change how much light is detected.
std::vector<std::string> optical_keys(const Simulation& simulation);

}  // namespace lucerna
