// The files that were opened last, kept in the user's configuration folder.
#pragma once

#include <filesystem>
#include <vector>

namespace lucerna::ui {

/// The latest first.
std::vector<std::filesystem::path> recent_files();
/// Does nothing if the list cannot be written.
void remember_file(const std::filesystem::path& file);

/// These two are empty if there is none.
std::filesystem::path home_folder();
std::filesystem::path configuration_file(const char* name);
/// Does nothing if it cannot be written.
void write_configuration(const char* name, const std::string& text);

}  // namespace lucerna::ui
