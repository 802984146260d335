#include "ui/png.hpp"

#include <png.h>

#include <vector>

#include "core/error.hpp"
#include "io/output_file.hpp"

namespace lucerna::ui {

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
    out.write(std::span<const std::byte>(bytes).first(size));
    out.commit();
}

}  // namespace lucerna::ui
