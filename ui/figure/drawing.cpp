#include "ui/figure/drawing.hpp"

#include <fmt/format.h>
#include <imgui_internal.h>
#include <imstb_rectpack.h>

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <imstb_truetype.h>

#include "core/text.hpp"
#include "io/assets.hpp"
#include "io/output_file.hpp"
#include "ui/png.hpp"

namespace lucerna::ui {
namespace {

struct Font {
    explicit Font(double size) {
        stbtt_InitFont(&info, reinterpret_cast<const unsigned char*>(asset("font.ttf").data()), 0);
        scale = stbtt_ScaleForMappingEmToPixels(&info, float(size));
    }

    double advance(int letter) const {
        int units = 0;
        stbtt_GetCodepointHMetrics(&info, letter, &units, nullptr);
        return double(units) * scale;
    }

    stbtt_fontinfo info{};
    float scale;
};

class Raster {
public:
    explicit Raster(const Drawing& drawing)
        : width_(drawing.width),
          height_(drawing.height),
          ink_(drawing.ink),
          rgba_(std::size_t(4) * width_ * height_, 255) {
        draw(Drawing::Box{{0, 0}, {double(width_), double(height_)}, drawing.paper});
    }

    void draw(const Drawing::Box& box) {
        for (auto y = int(std::lround(box.low.y)); y < std::lround(box.high.y); ++y) {
            for (auto x = int(std::lround(box.low.x)); x < std::lround(box.high.x); ++x) blend(x, y, box.colour, 1);
        }
    }

    void draw(const Drawing::Stroke& stroke) {
        const auto [from, to, width, colour] = stroke;
        const double reach = width / 2 + 0.5, dx = to.x - from.x, dy = to.y - from.y;
        const auto span = [reach](double a, double b, int size) {
            return std::pair{int(clamp<double>(min(a, b) - reach, 0, size)),
                             int(clamp<double>(max(a, b) + reach + 1, 0, size))};
        };
        const auto [left, right] = span(from.x, to.x, width_);
        const auto [top, bottom] = span(from.y, to.y, height_);
        for (int y = top; y < bottom; ++y) {
            for (int x = left; x < right; ++x) {
                const double px = x + 0.5 - from.x, py = y + 0.5 - from.y;
                const double along = clamp((px * dx + py * dy) / max(dx * dx + dy * dy, 1e-12), 0.0, 1.0);
                blend(x, y, colour, min(1.0, reach - std::hypot(px - along * dx, py - along * dy)));
            }
        }
    }

    void draw(const Drawing::Label& label) {
        const Font font(label.size);
        double pen = -label.anchor * Drawing::width_of(label.text, label.size);
        for (const int letter : letters_of(label.text)) {
            int width = 0, height = 0, left = 0, top = 0;
            const double whole = std::floor(pen);
            unsigned char* const cover = stbtt_GetCodepointBitmapSubpixel(
                &font.info, font.scale, font.scale, float(pen - whole), 0, letter, &width, &height, &left, &top);
            for (int i = 0; i < width * height; ++i) {
                const int along = int(whole) + left + i % width, down = top + i / width;
                blend(int(label.at.x) + (label.upward ? down : along), int(label.at.y) + (label.upward ? -along : down),
                      ink_, cover[i] / 255.0);
            }
            stbtt_FreeBitmap(cover, nullptr);
            pen += font.advance(letter);
        }
    }

    void save(const std::filesystem::path& file) const { write_png(file, width_, height_, rgba_); }

private:
    void blend(int x, int y, std::uint32_t colour, double cover) {
        if (cover <= 0 || x < 0 || y < 0 || x >= width_ || y >= height_) return;
        for (int channel = 0; channel < 3; ++channel) {
            std::uint8_t& value = rgba_[4 * (std::size_t(y) * width_ + x) + channel];
            value =
                std::uint8_t(std::lround(std::lerp(double(value), double(colour >> (16 - 8 * channel) & 255), cover)));
        }
    }

    int width_, height_;
    std::uint32_t ink_;
    std::vector<std::uint8_t> rgba_;
};

std::string xml_text(const std::string& text) {
    std::string escaped;
    for (const int letter : letters_of(text)) {
        const bool plain = letter >= ' ' && letter < 127 && letter != '<' && letter != '>' && letter != '&';
        escaped += plain ? std::string(1, char(letter)) : fmt::format("&#{};", max(letter, int(' ')));
    }
    return escaped;
}

std::string to_svg(const Drawing& drawing) {
    std::string svg = fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" height="{1}" stroke-linecap="round" )"
        R"(font-family="Ubuntu, Helvetica, Arial, sans-serif" fill="#{2:06x}">)"
        "\n"
        R"(<rect width="{0}" height="{1}" fill="#{3:06x}"/>)"
        "\n",
        drawing.width, drawing.height, drawing.ink, drawing.paper);
    for (const auto& [low, high, colour] : drawing.boxes) {
        svg +=
            fmt::format(
                R"(<rect x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" fill="#{:06x}" shape-rendering="crispEdges"/>)",
                low.x, low.y, high.x - low.x, high.y - low.y, colour) +
            '\n';
    }
    for (const auto& [from, to, width, colour] : drawing.strokes) {
        svg += fmt::format(R"(<path d="M{:.2f} {:.2f}L{:.2f} {:.2f}" stroke="#{:06x}" stroke-width="{}"/>)", from.x,
                           from.y, to.x, to.y, colour, width) +
               '\n';
    }
    for (const auto& [text, at, size, anchor, upward] : drawing.labels) {
        const char* const side = anchor == 0 ? "start" : anchor == 1 ? "end" : "middle";
        svg += fmt::format(
            R"~(<text transform="translate({:.2f} {:.2f}) rotate({})" font-size="{:.3g}" text-anchor="{}">)~", at.x,
            at.y, upward ? -90 : 0, size, side);
        svg += xml_text(text) + "</text>\n";
    }
    return svg + "</svg>\n";
}

}  // namespace

std::vector<int> letters_of(const std::string& text) {
    std::vector<int> letters;
    for (const char *at = text.data(), *end = at + text.size(); at < end;) {
        unsigned letter = 0;
        at += max(1, ImTextCharFromUtf8(&letter, at, end));
        letters.push_back(int(letter));
    }
    return letters;
}

double Drawing::width_of(const std::string& text, double size) {
    const Font font(size);
    double width = 0;
    for (const int letter : letters_of(text)) width += font.advance(letter);
    return width;
}

void Drawing::save(const std::filesystem::path& file) const {
    if (lower_case(file.extension().native()) == ".svg") return write_text_file(file, to_svg(*this));
    if (lower_case(file.extension().native()) == ".pdf") return write_text_file(file, to_pdf(*this));
    Raster raster(*this);
    for (const Box& box : boxes) raster.draw(box);
    for (const Stroke& stroke : strokes) raster.draw(stroke);
    for (const Label& label : labels) raster.draw(label);
    raster.save(file);
}

}  // namespace lucerna::ui
