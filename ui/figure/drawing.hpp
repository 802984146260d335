// Boxes, lines, dots and words on paper, saved with no display and no OpenGL.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/math.hpp"

namespace lucerna::ui {

/// In pixels from the top left. Colours are 0xRRGGBB.
struct Drawing {
    /// With round ends, so that one of no length is a dot.
    struct Stroke {
        DVec2 from, to;
        double width;
        std::uint32_t colour;
    };
    struct Label {
        std::string text;
        DVec2 at;       ///< on its baseline
        double size;    ///< an em
        double anchor;  ///< where `at` is along it: 0, 0.5 or 1
        bool upward = false;
    };

    /// Boxes lie under the strokes.
    struct Box {
        DVec2 low, high;
        std::uint32_t colour;
    };

    int width, height;
    std::uint32_t paper = 0xffffff, ink = 0x20242a;
    std::vector<Box> boxes;
    std::vector<Stroke> strokes;
    std::vector<Label> labels;

    /// As SVG or PDF if the name ends so, else as PNG. Throws Error.
    void save(const std::filesystem::path& file) const;
    static double width_of(const std::string& text, double size);
};

/// The code points of UTF-8.
std::vector<int> letters_of(const std::string& text);
/// One page, with a point to a pixel and the window's font built in.
std::string to_pdf(const Drawing& drawing);

}  // namespace lucerna::ui
