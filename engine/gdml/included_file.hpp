#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace lucerna::gdml {

/// The regular file that an entity or a module names, from the first folder that has it.
std::optional<std::filesystem::path> find_included_file(std::string_view name,
                                                        const std::vector<std::filesystem::path>& folders);

}  // namespace lucerna::gdml
