#include "core/text.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <numeric>
#include <system_error>

#include "core/error.hpp"

namespace lucerna {
namespace {

constexpr char32_t kReplacement = 0xfffd;

void append_utf8(std::string& text, char32_t code) {
    if (code < 0x80) return text.push_back(char(code));
    const int trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    text.push_back(char((0xff80U >> trailing) | (code >> (6 * trailing))));
    for (int i = trailing - 1; i >= 0; --i) text.push_back(char(0x80 | ((code >> (6 * i)) & 0x3f)));
}

/// The length of the valid UTF-8 sequence that starts `text`, or 0.
std::size_t sequence_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) return 1;
    const std::size_t length = lead < 0xc2 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : lead < 0xf5 ? 4 : 0;
    if (length == 0 || length > text.size()) return 0;
    char32_t code = lead & (0x7fU >> length);
    for (std::size_t i = 1; i < length; ++i) {
        if ((text[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
    return overlong || (code >= 0xd800 && code < 0xe000) || code > 0x10ffff ? 0 : length;
}

char32_t from_windows_1252(unsigned char byte) {
    // The one stretch where it differs from Latin-1.
    static constexpr std::array<char16_t, 32> kFrom0x80{0x20ac, 0x81,   0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021,
                                                        0x2c6,  0x2030, 0x160,  0x2039, 0x152,  0x8d,   0x17d,  0x8f,
                                                        0x90,   0x2018, 0x2019, 0x201c, 0x201d, 0x2022, 0x2013, 0x2014,
                                                        0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0x9d,   0x17e,  0x178};
    return byte >= 0x80 && byte < 0xa0 ? kFrom0x80[byte - 0x80] : byte;
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
    const auto unit = [&](std::size_t at) {
        const char32_t a = static_cast<unsigned char>(bytes[at]), b = static_cast<unsigned char>(bytes[at + 1]);
        return big_endian ? a << 8 | b : b << 8 | a;
    };
    std::string text;
    text.reserve(bytes.size() / 2);
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
        char32_t code = unit(at);
        if (code >> 10 == 0x36 && at + 3 < bytes.size() && unit(at + 2) >> 10 == 0x37) {
            at += 2;
            code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
        } else if (code >= 0xd800 && code < 0xe000) {
            code = kReplacement;
        }
        append_utf8(text, code);
    }
    if (bytes.size() % 2 != 0) append_utf8(text, kReplacement);
    return text;
}

/// Edits that turn one word into the other, a swap of neighbours counting as one.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        older.swap(old);
        old.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = std::min(row[j], older[j - 2] + 1);
            }
        }
    }
    return row.back();
}

/// Hands each block of the file's unpacked bytes to `take`. zlib passes through whatever is not gzip.
template <class Take>
void read_blocks(gzFile stream, const std::filesystem::path& file, Take take) {
    std::vector<char> block(std::size_t{1} << 18);
    int status = Z_OK, system_cause = 0;
    while (status == Z_OK) {
        const int count = gzread(stream, block.data(), unsigned(block.size()));
        system_cause = errno;
        gzerror(stream, &status);  // after every read, since the next one forgets that the data was cut short
        if (count <= 0) break;
        take(std::string_view(block.data(), std::size_t(count)));
    }
    if (status == Z_ERRNO) {
        throw InputError("{}: cannot be read: {}", file.string(), std::generic_category().message(system_cause));
    }
    if (status != Z_OK) {
        throw InputError("{}: the gzip data is {}; copy or pack the file again", file.string(),
                         status == Z_BUF_ERROR ? "cut short" : "damaged");
    }
}

}  // namespace

std::string read_text_file(const std::filesystem::path& file, std::size_t max_bytes) {
    std::error_code ignored;
    if (std::filesystem::is_directory(file, ignored)) throw InputError("{}: is a folder; name a file", file.string());
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzopen(file.c_str(), "rb"), gzclose);
    if (!stream) throw InputError("{}: cannot be opened: {}", file.string(), std::generic_category().message(errno));

    const auto check_size = [&](std::size_t size) {
        if (size <= max_bytes) return;
        throw InputError("{}: holds more than the limit of {} bytes once unpacked; split it", file.string(), max_bytes);
    };
    const bool regular = std::filesystem::is_regular_file(file, ignored);
    std::string bytes;
    if (regular && gzdirect(stream.get()) != 0) {
        const std::size_t size = std::filesystem::file_size(file, ignored);
        check_size(size);
        bytes.reserve(size);
    }

    // Past this size a packed file is only measured, so that refusing one takes little memory, and then read again.
    const std::size_t keep = regular && gzdirect(stream.get()) == 0 ? std::size_t{1} << 25 : max_bytes;
    std::size_t size = 0;
    read_blocks(stream.get(), file, [&](std::string_view block) {
        check_size(size += block.size());
        if (size <= keep) bytes += block;
    });
    if (size > keep) {
        gzrewind(stream.get());
        bytes.clear();
        bytes.reserve(size);
        read_blocks(stream.get(), file, [&](std::string_view block) {
            check_size(bytes.size() + block.size());
            bytes += block;
        });
    }
    return to_utf8(std::move(bytes));
}

std::string to_utf8(std::string bytes) {
    if (bytes.starts_with("\xff\xfe")) return from_utf16(std::string_view(bytes).substr(2), false);
    if (bytes.starts_with("\xfe\xff")) return from_utf16(std::string_view(bytes).substr(2), true);
    // With no mark, UTF-16 shows by the zero halves of its first two characters.
    if (bytes.size() >= 4 && (bytes[0] == 0) != (bytes[1] == 0) && (bytes[2] == 0) == (bytes[0] == 0) &&
        (bytes[3] == 0) == (bytes[1] == 0)) {
        return from_utf16(bytes, bytes[0] == 0);
    }
    if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);

    const std::string_view all = bytes;
    std::string text;
    std::size_t copied = 0;
    for (std::size_t at = 0; at < all.size(); ++at) {
        if (static_cast<unsigned char>(all[at]) < 0x80) continue;
        if (const std::size_t length = sequence_length(all.substr(at)); length > 0) {
            at += length - 1;
            continue;
        }
        text += all.substr(copied, at - copied);
        append_utf8(text, from_windows_1252(all[at]));
        copied = at + 1;
    }
    if (copied == 0) return bytes;
    text += all.substr(copied);
    return text;
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        if (c >= 'A' && c <= 'Z') c = char(c - 'A' + 'a');
    }
    return lower;
}

std::string_view trim(std::string_view text) {
    const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    return text;
}

bool matches_glob(std::string_view pattern, std::string_view text) {
    // Only the latest star ever needs to take more, so there is no deeper backtracking.
    std::size_t p = 0, t = 0, star = std::string_view::npos, star_end = 0;
    while (t < text.size()) {
        if (p < pattern.size() && pattern[p] == '*') {
            star = p++;
            star_end = t;
        } else if (p < pattern.size() && (pattern[p] == '?' || pattern[p] == text[t])) {
            t += pattern[p++] == '?' ? std::max<std::size_t>(1, sequence_length(text.substr(t))) : 1;
        } else if (star != std::string_view::npos) {
            p = star + 1;
            t = ++star_end;
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*', p) == std::string_view::npos;
}

std::optional<std::string> closest_match(std::string_view word, const std::vector<std::string>& choices) {
    constexpr std::size_t kLongestWord = 256;  // the comparison is quadratic
    if (word.empty() || word.size() > kLongestWord) return std::nullopt;
    const std::string lower = lower_case(word);
    std::size_t too_far = std::clamp<std::size_t>(word.size() / 3, 1, 4) + 1;
    std::optional<std::string> best;
    for (const std::string& choice : choices) {
        if (choice.size() >= word.size() + too_far || word.size() >= choice.size() + too_far) continue;
        const std::size_t distance = edit_distance(lower, lower_case(choice));
        if (distance < too_far && distance < std::max(word.size(), choice.size())) {
            too_far = distance;
            best = choice;
        }
    }
    return best;
}

}  // namespace lucerna
