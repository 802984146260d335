#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

namespace lucerna::ui {

/// `rgba` runs from the top left, and its alpha is dropped. The file appears whole or not at all. Throws Error.
void write_png(const std::filesystem::path& file, int width, int height, std::span<const std::uint8_t> rgba);

}  // namespace lucerna::ui
