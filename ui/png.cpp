#include "ui/png.hpp"

#include <png.h>
#include <zlib.h>

#include <array>
#include <vector>

#include "core/error.hpp"
#include "io/output_file.hpp"
#include "io/output_guard.hpp"

namespace lucerna::ui {
namespace {

/// libpng's simple interface writes no text.
std::string comment_chunk() {
    const std::string body = fmt::format("tEXtComment{}{}", '\0', kPictureMark);
    std::array<png_byte, 4> length{}, check{};
    png_save_uint_32(length.data(), png_uint_32(body.size() - 4));
    png_save_uint_32(check.data(),
                     png_uint_32(crc32(0, reinterpret_cast<const Bytef*>(body.data()), uInt(body.size()))));
    return std::string(length.begin(), length.end()) + body + std::string(check.begin(), check.end());
}

}  // namespace

void write_png(const std::filesystem::path& file, int width, int height, std::span<const std::uint8_t> rgba) {
    std::vector<std::uint8_t> rgb(rgba.size() / 4 * 3);
    for (std::size_t i = 0; i < rgb.size(); ++i) rgb[i] = rgba[i / 3 * 4 + i % 3];

    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = png_uint_32(width),
                    .height = png_uint_32(height),
                    .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::vector<std::byte> bytes(size);
    if (png_image_write_to_memory(&image, bytes.data(), &size, 0, rgb.data(), 0, nullptr) == 0) {
        throw Error("{}: the picture could not be encoded: {}", file.native(), &image.message[0]);
    }
    OutputFile out(file);
    // The text goes after the signature and the header, which have a fixed size.
    constexpr std::size_t kHeaderEnd = 33;
    out.write(std::span<const std::byte>(bytes).first(kHeaderEnd));
    out.write(std::string_view(comment_chunk()));
    out.write(std::span<const std::byte>(bytes).subspan(kHeaderEnd, size - kHeaderEnd));
    out.commit();
}

}  // namespace lucerna::ui
