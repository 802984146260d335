// The one rule for what an output file may replace.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace lucerna {

enum class OutputKind { table, scan, crossings, comparison, picture, sweep, map, run, detector, fit };

/// Whether it holds a summary of Lucerna's.
bool is_result_folder(const std::filesystem::path& folder);
/// Whether Lucerna gives that name to a file in such a folder.
bool is_result_name(const std::string& name);

/// What kind of Lucerna's output a file is, by how it begins. Absent for any other file.
std::optional<OutputKind> kind_of_output(const std::filesystem::path& file);

/// An output never replaces a file that this process has read. Without `overwrite`, which asks for that very file, it
/// replaces only an earlier one of its own kind, and never a sweep, a map, a run, a detector or a fit, which take long
/// to make. Throws InputError, or OutputExists where `overwrite` would do; and so does a place that cannot be written.
void check_output(const std::filesystem::path& file, OutputKind kind, bool overwrite);

/// The formats that have no header of Lucerna's own carry this: a PNG in a text chunk, and a movie in its comment.
inline constexpr std::string_view kPictureMark = "Made by Lucerna";
/// Begins the setup that a fit writes.
inline constexpr std::string_view kFittedMark = "# With the values that Lucerna fitted.\n";
/// Turns the last space in the header of a finished .npy file into a tab.
void mark_npy(const std::filesystem::path& file);

}  // namespace lucerna
