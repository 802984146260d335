#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "gdml/detector.hpp"

namespace lucerna {

/// Reads a GDML file, plain or gzipped. `setup` names the <setup> to use; by default "Default", or else the first.
/// Throws InputError with the file, the line and the cause.
Detector read_gdml(const std::filesystem::path& file, const std::string& setup = {},
                   std::span<const Replacement> replacements = {});

/// Reads GDML held in memory. `file` appears in messages, and modules are looked for beside it.
Detector parse_gdml(std::string_view text, const std::filesystem::path& file, const std::string& setup = {},
                    std::span<const Replacement> replacements = {});

}  // namespace lucerna
