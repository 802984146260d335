#include "io/npy.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <ranges>

#include "core/error.hpp"
#include "core/files_read.hpp"
#include "core/text.hpp"

namespace lucerna {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kHeaderBytes = 128, kLongestHeader = 1 << 16;

/// What follows `'key':` in the header's dictionary.
std::string_view entry(std::string_view header, std::string_view key) {
    const std::size_t at = header.find(key), colon = header.find(':', at);
    return colon == std::string_view::npos ? std::string_view{} : trim(header.substr(colon + 1));
}

}  // namespace

NpyReader::NpyReader(const std::filesystem::path& file) : file_(file), in_(file, std::ios::binary) {
    note_file_read(file);
    if (!in_) throw InputError("{}: cannot open: {}", file.native(), std::strerror(errno));
    std::error_code failure;
    const std::uint64_t size = std::filesystem::file_size(file, failure);
    if (failure) throw InputError("{}: cannot read: {}", file.native(), failure.message());

    std::array<char, 12> lead{};
    in_.read(lead.data(), lead.size());
    if (!in_ || std::string_view(lead.data(), kMagic.size()) != kMagic) {
        throw InputError(
            "{}: {}; write it with numpy.save", file.native(),
            lead[0] == 'P' && lead[1] == 'K' ? "this is a .npz archive, not one array" : "this is not a .npy file");
    }
    const std::size_t length_bytes = lead[6] == 1 ? 2 : 4;
    std::uint32_t length = 0;
    std::memcpy(&length, &lead[8], length_bytes);
    data_offset_ = 8 + length_bytes + length;
    if (length > kLongestHeader || data_offset_ > size)
        throw InputError("{}: its header is damaged; save it again", file.native());
    std::string header(length, ' ');
    read_at(8 + length_bytes, std::as_writable_bytes(std::span(header)));
    parse_header(header);

    auto needed = double(value_bytes_);
    for (const std::uint64_t extent : shape_) needed *= double(extent);
    if (needed != double(size - data_offset_)) {
        throw InputError("{}: it holds {} bytes of data, but {} takes {:.0f}; {}", file.native(), size - data_offset_,
                         description(), needed,
                         needed > double(size - data_offset_) ? "it was cut short, so copy or save it again"
                                                              : "save one array in each file");
    }
}

void NpyReader::parse_header(const std::string& header) {
    const std::string_view descr = entry(header, "descr"), shape = entry(header, "shape");
    const bool plain = descr.size() > 4 && descr[4] == descr[0] && std::strchr("fiu", descr[2]) != nullptr &&
                       std::strchr("1248", descr[3]) != nullptr && descr[2] != 0 && descr[3] != 0;
    if (!plain) {
        throw InputError("{}: it does not hold plain numbers; save it as numpy.asarray(x, numpy.float32)",
                         file_.native());
    }
    big_endian_ = descr[1] == '>';
    type_ = descr.substr(2, 2);
    value_bytes_ = descr[3] - '0';
    fortran_order_ = entry(header, "fortran_order").starts_with("True");

    const std::size_t close = shape.find(')');
    if (!shape.starts_with('(') || close == std::string_view::npos)
        throw InputError("{}: its header has no shape; save it again", file_.native());
    for (const auto part : std::views::split(shape.substr(1, close - 1), ',')) {
        const std::string_view word = trim({part.begin(), part.end()});
        if (word.empty()) continue;
        std::uint64_t extent = 0;
        const bool read = std::from_chars(word.data(), word.data() + word.size(), extent).ec == std::errc{};
        if (!read || (!shape_.empty() && double(extent) * double(row_values_) > 0x1p32)) {
            throw InputError("{}: its shape has the extent '{}'; save it again", file_.native(), word);
        }
        if (!shape_.empty()) row_values_ *= extent;
        shape_.push_back(extent);
    }
}

std::string NpyReader::description() const {
    const char* kind = type_[0] == 'f' ? "float" : type_[0] == 'i' ? "int" : "uint";
    return fmt::format("{}{} ({})", kind, 8 * value_bytes_, fmt::join(shape_, ", "));
}

void NpyReader::read(std::uint64_t first, std::span<std::byte> out) {
    if (out.empty()) return;
    if (fortran_order_) {
        read_columns(first, out);
    } else {
        read_at(data_offset_ + first * row_bytes(), out);
    }
    for (std::size_t at = 0; big_endian_ && at < out.size(); at += value_bytes_)
        std::ranges::reverse(out.subspan(at, value_bytes_));
}

void NpyReader::read_columns(std::uint64_t first, std::span<std::byte> out) {
    const std::size_t count = out.size() / row_bytes();
    std::vector<std::byte> column(count * value_bytes_);
    for (std::size_t stored = 0; stored < row_values_; ++stored) {
        // In the file the first index runs fastest; in a row, the last does.
        std::size_t place = 0;
        for (std::size_t axis = 1, rest = stored; axis < shape_.size(); rest /= shape_[axis++])
            place = place * shape_[axis] + rest % shape_[axis];
        read_at(data_offset_ + (stored * rows() + first) * value_bytes_, column);
        for (std::size_t row = 0; row < count; ++row) {
            std::memcpy(&out[row * row_bytes() + place * value_bytes_], &column[row * value_bytes_], value_bytes_);
        }
    }
}

void NpyReader::read_at(std::uint64_t offset, std::span<std::byte> out) {
    in_.seekg(std::streamoff(offset));
    if (!in_.read(reinterpret_cast<char*>(out.data()), std::streamsize(out.size()))) {
        throw InputError("{}: it ends early; was it changed while being read?", file_.native());
    }
}

NpyWriter::NpyWriter(const std::filesystem::path& file, std::string_view dtype, std::vector<std::size_t> row_shape,
                     const std::filesystem::path& shown)
    : file_(file, shown), dtype_(dtype), row_shape_(std::move(row_shape)) {
    write_header(0);
}

void NpyWriter::write(std::span<const std::byte> rows) {
    file_.write(rows);
    bytes_ += rows.size();
}

void NpyWriter::close() {
    std::size_t row_bytes = dtype_.back() - '0';
    for (const std::size_t extent : row_shape_) row_bytes *= extent;
    file_.rewind();
    write_header(row_bytes == 0 ? 0 : bytes_ / row_bytes);
    file_.close();
}

void NpyWriter::write_header(std::uint64_t rows) {
    const std::string dictionary = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}), }}", dtype_,
                                               rows, fmt::join(row_shape_, ", "));
    constexpr std::size_t kLength = kHeaderBytes - 10;
    file_.write(fmt::format("{}{:c}{:c}{:c}{:c}{:<{}}\n", kMagic, 1, 0, kLength, 0, dictionary, kLength - 1));
}

}  // namespace lucerna
