#include "core/text_file.hpp"

#include <zlib.h>

#include <algorithm>
#include <boost/nowide/utf/convert.hpp>
#include <memory>
#include <system_error>
#include <vector>

#include "core/error.hpp"

namespace lucerna {

std::string read_file_bytes(const std::filesystem::path& file, std::size_t max_bytes) {
    std::error_code ignored;
    if (std::filesystem::is_directory(file, ignored)) throw InputError("{}: is a folder; name a file", file.string());
    // zlib passes through whatever is not gzip.
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzopen(file.c_str(), "rb"), gzclose);
    if (!stream) throw InputError("{}: cannot be opened: {}", file.string(), std::generic_category().message(errno));
    const auto check_size = [&](std::size_t size) {
        if (size <= max_bytes) return;
        throw InputError("{}: holds more than the limit of {} bytes once unpacked; split it", file.string(), max_bytes);
    };

    std::string bytes;
    if (std::filesystem::is_regular_file(file, ignored) && gzdirect(stream.get()) != 0) {
        const std::size_t size = std::filesystem::file_size(file, ignored);
        check_size(size);
        bytes.reserve(size);
    }
    std::vector<char> block(std::size_t{1} << 18);
    int status = Z_OK, system_cause = 0;
    while (status == Z_OK) {
        const int count = gzread(stream.get(), block.data(), unsigned(block.size()));
        system_cause = errno;
        gzerror(stream.get(), &status);  // after every read, since the next one forgets that the data was cut short
        if (count <= 0) break;
        check_size(bytes.size() + std::size_t(count));
        bytes.append(block.data(), std::size_t(count));
    }
    if (status == Z_ERRNO)
        throw InputError("{}: cannot be read: {}", file.string(), std::generic_category().message(system_cause));
    if (status != Z_OK) {
        throw InputError("{}: the gzip data is {}; copy or pack the file again", file.string(),
                         status == Z_BUF_ERROR ? "cut short" : "damaged");
    }
    return bytes;
}

std::string read_text_file(const std::filesystem::path& file) {
    std::string text = read_file_bytes(file);
    if (text.starts_with("\x93NUMPY")) {
        throw InputError("{}: this is a NumPy array, not text; where an array will do, unpack it and name it .npy",
                         file.native());
    }
    if (text.starts_with("PK\x03\x04"))
        throw InputError("{}: this is a spreadsheet or a zip archive, not text; save it as CSV", file.native());
    if (const std::size_t nul = text.find('\0'); nul != std::string::npos) {
        throw InputError(
            "{}:{}: there is a NUL byte here, so the file is UTF-16, damaged or not text; save it as UTF-8",
            file.native(), 1 + std::ranges::count(std::string_view(text).substr(0, nul), '\n'));
    }
    if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
    return text;
}

std::string valid_utf8(std::string_view bytes) {
    return boost::nowide::utf::convert_string<char>(bytes.data(), bytes.data() + bytes.size());
}

void require_utf8(std::string_view text, std::string_view place) {
    if (valid_utf8(text) != text) throw InputError("{}: this line is in another encoding; save it as UTF-8", place);
}

}  // namespace lucerna
