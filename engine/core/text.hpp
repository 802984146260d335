// Text as people save it, and small helpers for names.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lucerna {

/// The most that a text file may hold once unpacked: several times a mesh of a million facets.
inline constexpr std::size_t kMaxTextBytes = std::size_t{1} << 30;

/// The whole of a file, unpacked if it is gzipped, as by to_utf8(). Line ends are left as they are.
/// Throws InputError with the cause.
std::string read_text_file(const std::filesystem::path& file, std::size_t max_bytes = kMaxTextBytes);

/// Drops a byte-order mark, and converts UTF-16 of either byte order, with or without one. Bytes that are not valid
/// UTF-8 are taken as Windows-1252, which includes Latin-1.
std::string to_utf8(std::string bytes);

/// Changes ASCII letters only.
std::string lower_case(std::string_view text);

/// Without the ASCII white space at each end.
std::string_view trim(std::string_view text);

/// Whether all of `text` matches, where `*` stands for any run of characters and `?` for one. Letter case counts.
bool matches_glob(std::string_view pattern, std::string_view text);

/// The choice that `word` is most likely a slip for, if any is close. Letter case is ignored.
std::optional<std::string> closest_match(std::string_view word, const std::vector<std::string>& choices);

}  // namespace lucerna
