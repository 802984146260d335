#include "core/text_file.hpp"

#include <zlib.h>

#include <algorithm>
#include <boost/nowide/utf/convert.hpp>
#include <memory>
#include <system_error>
#include <utility>

#include "core/error.hpp"
#include "core/files_read.hpp"

namespace lucerna {

namespace {

constexpr std::size_t kReadBytes = std::size_t{1} << 18, kBlockBytes = std::size_t{4} << 20;

/// zlib passes through whatever is not gzip.
std::shared_ptr<gzFile_s> open_stream(const std::filesystem::path& file) {
    std::error_code ignored;
    if (std::filesystem::is_directory(file, ignored)) throw InputError("{}: is a folder; name a file", file.string());
    gzFile_s* const stream = gzopen(file.c_str(), "rb");
    if (stream == nullptr)
        throw InputError("{}: cannot be opened: {}", file.string(), std::generic_category().message(errno));
    note_file_read(file);
    return {stream, gzclose};
}

/// Returns false at the end of the file.
bool read_more(gzFile_s& stream, const std::filesystem::path& file, std::string& bytes) {
    const auto block = std::make_unique_for_overwrite<char[]>(kReadBytes);
    const int count = gzread(&stream, block.get(), kReadBytes);
    const int system_cause = errno;
    int status = Z_OK;
    gzerror(&stream, &status);  // after every read, since the next one forgets that the data was cut short
    if (status == Z_ERRNO)
        throw InputError("{}: cannot be read: {}", file.string(), std::generic_category().message(system_cause));
    if (status != Z_OK) {
        throw InputError("{}: the gzip data is {}; copy or pack the file again", file.string(),
                         status == Z_BUF_ERROR ? "cut short" : "damaged");
    }
    bytes.append(block.get(), std::size_t(std::max(count, 0)));
    return count > 0;
}

void check_size(const std::filesystem::path& file, std::size_t size, std::size_t max_bytes) {
    if (size > max_bytes)
        throw InputError("{}: holds more than the limit of {} bytes once unpacked; split it", file.string(), max_bytes);
}

std::string as_text(std::string text, const std::filesystem::path& file, std::size_t lines_before) {
    if (text.starts_with("\x93NUMPY")) {
        throw InputError("{}: this is a NumPy array, not text; where an array will do, unpack it and name it .npy",
                         file.native());
    }
    if (text.starts_with("PK\x03\x04"))
        throw InputError("{}: this is a spreadsheet or a zip archive, not text; save it as CSV", file.native());
    if (const std::size_t nul = text.find('\0'); nul != std::string::npos) {
        throw InputError(
            "{}:{}: there is a NUL byte here, so the file is UTF-16, damaged or not text; save it as UTF-8",
            file.native(), lines_before + 1 + std::ranges::count(std::string_view(text).substr(0, nul), '\n'));
    }
    if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
    return text;
}

}  // namespace

std::string read_file_bytes(const std::filesystem::path& file, std::size_t max_bytes) {
    const std::shared_ptr<gzFile_s> stream = open_stream(file);
    std::string bytes;
    std::error_code ignored;
    if (std::filesystem::is_regular_file(file, ignored) && gzdirect(stream.get()) != 0) {
        const std::size_t size = std::filesystem::file_size(file, ignored);
        check_size(file, size, max_bytes);
        bytes.reserve(size);
    }
    while (read_more(*stream, file, bytes)) check_size(file, bytes.size(), max_bytes);
    return bytes;
}

std::string read_text_file(const std::filesystem::path& file) { return as_text(read_file_bytes(file), file, 0); }

TextBlocks::TextBlocks(std::filesystem::path file) : file_(std::move(file)), stream_(open_stream(file_)) {}

std::string TextBlocks::next() {
    std::string block = std::exchange(rest_, {});
    for (std::size_t searched = 0; read_more(*stream_, file_, block);) {
        check_size(file_, block.size(), kMaxTextBytes);
        if (block.size() < kBlockBytes) continue;
        // Not at the very end, which may part a carriage return from its line feed.
        const std::size_t end =
            std::string_view(block).substr(searched, block.size() - searched - 1).find_last_of("\r\n");
        if (end != std::string::npos) {
            const std::size_t cut = searched + end + (block.compare(searched + end, 2, "\r\n") == 0 ? 2 : 1);
            rest_ = block.substr(cut);
            block.resize(cut);
            break;
        }
        searched = block.size() - 1;
    }
    const std::size_t lines_before = std::exchange(lines_, lines_ + std::ranges::count(block, '\n'));
    return as_text(std::move(block), file_, lines_before);
}

std::string valid_utf8(std::string_view bytes) {
    return boost::nowide::utf::convert_string<char>(bytes.data(), bytes.data() + bytes.size());
}

void require_utf8(std::string_view text, std::string_view place) {
    if (valid_utf8(text) != text) throw InputError("{}: this line is in another encoding; save it as UTF-8", place);
}

}  // namespace lucerna
