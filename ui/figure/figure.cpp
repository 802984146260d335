#include "ui/figure/figure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ui/figure/scale.hpp"
#include "view/palette.hpp"

namespace lucerna::ui {
namespace {

using Style = Figure::Series::Style;

std::uint32_t hex_of(Vec3 colour) {
    return view::to_byte(colour.x) << 16 | view::to_byte(colour.y) << 8 | view::to_byte(colour.z);
}
std::uint32_t faded(std::uint32_t colour, std::uint32_t paper, float strength) {
    return hex_of(view::mix(view::rgb(paper), view::rgb(colour), strength));
}

std::uint32_t viridis(double fraction) {
    const std::uint32_t stops[] = {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                   0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
    return hex_of(view::gradient(stops, float(fraction)));
}

Scale scale_of(const Figure& figure, bool upright, double from, double to) {
    const Figure::Axis& axis = upright ? figure.y : figure.x;
    if (axis.low != axis.high) return {axis.low, axis.high, axis.logarithmic, from, to, 0};
    double least = HUGE_VAL, most = -HUGE_VAL;
    for (const Figure::Series& series : figure.series) {
        const std::vector<double>& values = upright ? series.y : series.x;
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (!std::isfinite(values[i]) || (axis.logarithmic && values[i] <= 0)) continue;
            const double error = upright && !axis.logarithmic && i < series.errors.size() ? series.errors[i] : 0;
            least = min(least, values[i] - error);
            most = max(most, values[i] + error);
        }
    }
    return {least, most, axis.logarithmic && least <= most, from, to};
}

class Page {
public:
    Page(const Figure& figure, int width, int height, bool white)
        : figure_(figure),
          drawing_{width, height, white ? 0xffffffU : 0x12161cU, white ? 0x20242aU : 0xdde2eaU},
          em_(min(width / 42.0, height / 26.0)),
          low_{5.2 * em_, 4 * em_},
          high_{width - (figure.cells ? 7.5 : 1.6) * em_, height - 3.7 * em_},
          x_(scale_of(figure, false, low_.x, high_.x)),
          y_(scale_of(figure, true, high_.y, low_.y)) {}

    Drawing draw() {
        add_label(drawing_, {figure_.title, {low_.x, 1.7 * em_}, 1.25 * em_, 0}, drawing_.width - low_.x - em_);
        add_label(drawing_, {figure_.note, {low_.x, 3.2 * em_}, 0.9 * em_, 0}, drawing_.width - low_.x - em_);
        if (figure_.cells) draw_cells(*figure_.cells);
        draw_ticks();
        for (std::size_t i = 0; i < figure_.series.size(); ++i) draw_series(figure_.series[i], colour(i));
        const std::array corners{low_, DVec2{high_.x, low_.y}, high_, DVec2{low_.x, high_.y}};
        for (std::size_t i = 0; i < 4; ++i) line(corners[i], corners[(i + 1) % 4], 0.07, drawing_.ink);
        draw_legend();
        return std::move(drawing_);
    }

private:
    std::uint32_t colour(std::size_t series) const {
        const std::uint32_t plain = curve_colour(series, figure_.series.size());
        return drawing_.paper == 0xffffff ? plain : faded(plain, 0xffffff, 0.7f);
    }
    void line(DVec2 from, DVec2 to, double ems, std::uint32_t colour) {
        drawing_.strokes.push_back({from, to, ems * em_, colour});
    }
    bool holds(double x) const { return x >= low_.x - 0.5 && x <= high_.x + 0.5; }
    // What lies beyond an axis, or is not above zero on a logarithmic one, is put at its end.
    double across(double value) const { return std::isnan(x_(value)) ? low_.x : clamp(x_(value), low_.x, high_.x); }
    double up(double value) const { return std::isnan(y_(value)) ? high_.y : clamp(y_(value), low_.y, high_.y); }

    void draw_ticks() {
        const std::uint32_t grid = faded(drawing_.ink, drawing_.paper, 0.1f);
        const Figure::Axis& axis = figure_.x;
        const std::vector<double> places = axis.names.empty() ? x_.ticks() : axis.places;
        for (std::size_t i = 0; i < places.size(); ++i) {
            const double at = x_(places[i]);
            line({at, high_.y}, {at, high_.y + 0.35 * em_}, 0.07, drawing_.ink);
            add_label(drawing_,
                      {axis.names.empty() ? fmt::format("{:.7g}", places[i]) : axis.names[i],
                       {at, high_.y + 1.4 * em_},
                       em_,
                       0.5},
                      0.95 * (high_.x - low_.x) / double(places.size()));
        }
        for (const double value : y_.ticks()) {
            const double at = y_(value);
            if (!figure_.cells) drawing_.boxes.push_back({{low_.x, at - 0.5}, {high_.x, at + 0.5}, grid});
            line({low_.x - 0.35 * em_, at}, {low_.x, at}, 0.07, drawing_.ink);
            add_label(drawing_, {fmt::format("{:.7g}", value), {low_.x - 0.6 * em_, at + 0.35 * em_}, em_, 1},
                      2.9 * em_);
        }
        add_label(drawing_, {axis.label, {(low_.x + high_.x) / 2, high_.y + 2.9 * em_}, 1.1 * em_, 0.5},
                  high_.x - low_.x);
        add_label(drawing_, {figure_.y.label, {1.3 * em_, (low_.y + high_.y) / 2}, 1.1 * em_, 0.5, true},
                  high_.y - low_.y);
    }

    void draw_series(const Figure::Series& series, std::uint32_t colour) {
        const bool steps = series.style == Style::steps || series.style == Style::filled_steps;
        for (std::size_t i = 0; i < series.y.size() && i + (steps ? 1 : 0) < series.x.size(); ++i) {
            const double middle = x_(steps ? (series.x[i] + series.x[i + 1]) / 2 : series.x[i]);
            if (!holds(middle) || std::isnan(series.y[i])) continue;
            const DVec2 at{across(series.x[i]), up(series.y[i])};
            const bool joined = i > 0 && !std::isnan(series.y[i - 1]) && series.style != Style::points;
            if (joined) line({steps ? at.x : across(series.x[i - 1]), up(series.y[i - 1])}, at, 0.11, colour);
            if (steps) line(at, {across(series.x[i + 1]), at.y}, 0.11, colour);
            if (series.style == Style::filled_steps)
                drawing_.boxes.push_back({at, {across(series.x[i + 1]), high_.y}, faded(colour, drawing_.paper, 0.2f)});
            if (series.style == Style::points || series.style == Style::line_and_points) line(at, at, 0.4, colour);
            if (i < series.errors.size() && series.errors[i] > 0)
                line({middle, up(series.y[i] - series.errors[i])}, {middle, up(series.y[i] + series.errors[i])}, 0.07,
                     colour);
        }
    }

    void draw_legend() {
        if (figure_.series.size() < 2) return;
        double width = 0;
        for (const Figure::Series& series : figure_.series)
            width = max(width, Drawing::width_of(series.label, 0.9 * em_));
        const double left = high_.x - width - 0.7 * em_;
        for (std::size_t i = 0; i < figure_.series.size(); ++i) {
            const double y = low_.y + (1.4 + 1.2 * double(i)) * em_;
            if (y > high_.y) break;
            line({left - 1.5 * em_, y - 0.3 * em_}, {left - 0.5 * em_, y - 0.3 * em_}, 0.25, colour(i));
            drawing_.labels.push_back({figure_.series[i].label, {left, y}, 0.9 * em_, 0});
        }
    }

    void draw_cells(const Figure::Cells& cells) {
        constexpr int kSteps = 64;
        const Figure::Axis& axis = cells.scale;
        const Scale fraction(axis.low, axis.high, axis.logarithmic, 0, 1, 0);
        const std::size_t rows = cells.values.size() / cells.columns;
        const auto corner = [&](std::size_t column, std::size_t row) {
            return DVec2{std::lerp(low_.x, high_.x, double(column) / double(cells.columns)),
                         std::lerp(high_.y, low_.y, double(row) / double(rows))};
        };
        for (std::size_t i = 0; i < cells.values.size(); ++i) {
            const std::size_t column = i % cells.columns, row = i / cells.columns;
            if (!std::isnan(cells.values[i]))
                drawing_.boxes.push_back({corner(column, row + 1), corner(column + 1, row),
                                          viridis(fraction(max(cells.values[i], axis.low)))});
        }
        const double left = high_.x + 0.8 * em_, right = left + em_;
        const auto level = [&](double share) { return std::lerp(high_.y, low_.y, share); };
        for (int i = 0; i < kSteps; ++i)
            drawing_.boxes.push_back(
                {{left, level((i + 1.0) / kSteps)}, {right, level(double(i) / kSteps)}, viridis((i + 0.5) / kSteps)});
        for (const double value : fraction.ticks())
            add_label(drawing_,
                      {fmt::format("{:.7g}", value), {right + 0.3 * em_, level(fraction(value)) + 0.35 * em_}, em_, 0},
                      3.3 * em_);
        add_label(drawing_, {axis.label, {drawing_.width - 0.7 * em_, level(0.5)}, 1.1 * em_, 0.5, true},
                  high_.y - low_.y);
    }

    const Figure& figure_;
    Drawing drawing_;
    double em_;
    DVec2 low_, high_;  ///< the corners of the frame
    Scale x_, y_;
};

}  // namespace

Drawing lay_out(const Figure& figure, int width, int height, bool white) {
    return Page(figure, width, height, white).draw();
}

}  // namespace lucerna::ui
