// Reads whole files, plain or gzipped.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name

namespace lucerna {

/// The most that a file may hold once unpacked: several times a mesh of a million facets.
inline constexpr std::size_t kMaxTextBytes = std::size_t{1} << 30;

/// The bytes of a file, unpacked if it is gzipped. Throws InputError with the cause.
std::string read_file_bytes(const std::filesystem::path& file, std::size_t max_bytes = kMaxTextBytes);

/// The same, without any UTF-8 byte-order mark. Throws InputError for a file that is not 8-bit text. Titles and
/// comments may hold any bytes, so the caller checks the parts that it reads, with require_utf8().
std::string read_text_file(const std::filesystem::path& file);

/// Reads a text file of any size, some megabytes of whole lines at a time, with the checks of read_text_file().
class TextBlocks {
public:
    explicit TextBlocks(std::filesystem::path file);

    /// Empty at the end.
    std::string next();

private:
    std::filesystem::path file_;
    std::shared_ptr<gzFile_s> stream_;
    std::string rest_;  ///< the start of the next block
    std::size_t lines_ = 0;
};

/// With U+FFFD in place of whatever is not UTF-8.
std::string valid_utf8(std::string_view bytes);

/// Throws InputError, which begins with `place`, unless the text is valid UTF-8.
void require_utf8(std::string_view text, std::string_view place);

}  // namespace lucerna
