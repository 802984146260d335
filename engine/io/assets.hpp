// The files under assets/, which are built into the program.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace lucerna {

struct Asset {
    std::string_view name;  ///< its path in the source tree, such as "assets/examples/tank.gdml"
    std::string_view bytes;
};

std::span<const Asset> assets();

/// Throws Error if there is none of that name.
std::string_view asset(std::string_view name);

/// Paths that start so name a file of assets/examples/.
inline constexpr std::string_view kExamplePrefix = "example:";
inline constexpr std::string_view kMainExample = "example:tank.toml";

bool is_example(const std::filesystem::path& file);

/// The text of a file on disk, or of a built-in example. Throws InputError.
std::string read_file_or_example(const std::filesystem::path& file);

}  // namespace lucerna
