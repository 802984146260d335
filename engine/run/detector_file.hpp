// Writes a setup's detector, with its changes, as GDML that Geant4 reads.
#pragma once

#include "setup/settings.hpp"

namespace lucerna {

/// Returns warnings of what the setup changes and GDML cannot hold. Throws InputError or Error.
std::vector<std::string> write_detector(const Settings& setup, const Scene& scene, const std::filesystem::path& out,
                                        bool overwrite);

}  // namespace lucerna
