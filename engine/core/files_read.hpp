// The files that this process has read, so that no output takes the place of an input, however it came to be one.
#pragma once

#include <filesystem>

namespace lucerna {

/// Every reader of files calls it.
void note_file_read(const std::filesystem::path& file);

/// Under any of its names.
bool was_file_read(const std::filesystem::path& file);

}  // namespace lucerna
