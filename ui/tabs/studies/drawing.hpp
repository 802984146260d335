// Lines, dots and words on white paper, saved with no display and no OpenGL.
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

    int width, height;
    std::vector<Stroke> strokes;
    std::vector<Label> labels;

    /// As SVG if the name ends so, else as PNG. Throws Error.
    void save(const std::filesystem::path& file) const;
    static double width_of(const std::string& text, double size);
};

}  // namespace lucerna::ui
