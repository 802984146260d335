// A plot as plain data, which can be laid out on paper at any size.
#pragma once

#include <optional>

#include "ui/figure/drawing.hpp"

namespace lucerna::ui {

struct Figure {
    struct Axis {
        std::string label;         ///< with its unit
        double low = 0, high = 0;  ///< if they are equal, the axis takes in all the series
        bool logarithmic = false;
        std::vector<std::string> names;  ///< if given, they stand at `places` in place of numbers
        std::vector<double> places;
    };
    struct Series {
        /// Steps have one more x than y: the edges of their bins.
        enum class Style { line, points, line_and_points, steps, filled_steps };

        std::string label;
        Style style = Style::line;
        std::vector<double> x, y, errors;
    };
    /// Values over the plane, row by row from the bottom left. Those that are not a number stay blank.
    struct Cells {
        Axis scale;
        std::size_t columns = 1;
        std::vector<double> values;
    };

    std::string title;
    std::string note;  ///< such as the number of entries
    Axis x, y;
    std::vector<Series> series;
    std::optional<Cells> cells;
};

/// Text and lines grow with the size, which is in pixels or points.
Drawing lay_out(const Figure& figure, int width, int height, bool white);

}  // namespace lucerna::ui
