#include "ui/tabs/studies/sweep_figure.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "ui/figure/scale.hpp"

namespace lucerna::ui {
namespace {

constexpr int kPanelWidth = 800, kHeight = 680;
constexpr double kLeft = 125, kRight = 35, kTop = 80, kBottom = 100, kText = 22, kLegendLine = 32;
constexpr std::uint32_t kFrame = 0x3c424a, kGrid = 0xe6e8eb;

void draw_axes(Drawing& drawing, const SweepAxis& axis, const Scale& x, const Scale& y, DVec2 low, DVec2 high) {
    const std::vector<double> places = axis.numeric ? x.ticks() : axis.places;
    for (std::size_t i = 0; i < places.size(); ++i) {
        const double at = x(places[i]);
        drawing.strokes.push_back({{at, low.y}, {at, high.y}, 1.5, kGrid});
        drawing.strokes.push_back({{at, high.y}, {at, high.y - 8}, 1.5, kFrame});
        add_label(drawing,
                  {axis.numeric ? fmt::format("{:.8g}", places[i]) : axis.values[i], {at, high.y + 32}, kText, 0.5},
                  0.9 * (high.x - low.x) / double(places.size()));
    }
    for (const double value : y.ticks()) {
        const double at = y(value);
        drawing.strokes.push_back({{low.x, at}, {high.x, at}, 1.5, kGrid});
        drawing.strokes.push_back({{low.x, at}, {low.x + 8, at}, 1.5, kFrame});
        add_label(drawing, {fmt::format("{:.8g}", value), {low.x - 10, at + 8}, kText, 1}, kLeft - 55);
    }
    const std::array corners{low, DVec2{high.x, low.y}, high, DVec2{low.x, high.y}};
    for (std::size_t i = 0; i < 4; ++i) drawing.strokes.push_back({corners[i], corners[(i + 1) % 4], 1.5, kFrame});
}

void draw_panel(Drawing& drawing, const Sweep& sweep, const SweepQuantity& quantity, double left) {
    std::vector<SweepCurve> curves;
    double least = HUGE_VAL, most = -HUGE_VAL;
    for (std::size_t k = 0; k < sweep.curves(); ++k) {
        const SweepCurve& curve = curves.emplace_back(sweep, k, quantity);
        for (std::size_t i = 0; i < curve.y.size(); ++i) {
            least = min(least, curve.y[i] - curve.error[i]);
            most = max(most, curve.y[i] + curve.error[i]);
        }
    }
    const SweepAxis& axis = sweep.axes[0];
    const DVec2 low{left + kLeft, kTop}, high{left + kPanelWidth - kRight, kHeight - kBottom};
    const auto [first, last] = std::ranges::minmax(axis.places);
    const double padding = axis.numeric ? 0 : 0.4;
    const Scale x(first - padding, last + padding, axis.logarithmic, low.x, high.x),
        y(least, most, false, high.y, low.y);
    draw_axes(drawing, axis, x, y, low, high);
    add_label(drawing, {axis.title(), {(low.x + high.x) / 2, kHeight - 26}, kText + 2, 0.5}, high.x - low.x);
    drawing.labels.push_back({quantity.title, {left + 38, (low.y + high.y) / 2}, kText + 2, 0.5, true});

    for (std::size_t k = 0; k < curves.size(); ++k) {
        const SweepCurve& curve = curves[k];
        const std::uint32_t colour = curve_colour(k, curves.size());
        for (std::size_t i = 0; i < curve.x.size(); ++i) {
            const DVec2 at{x(curve.x[i]), y(curve.y[i])};
            const double top = y(curve.y[i] + curve.error[i]), bottom = y(curve.y[i] - curve.error[i]);
            if (i > 0 && axis.numeric)
                drawing.strokes.push_back({{x(curve.x[i - 1]), y(curve.y[i - 1])}, at, 2, colour});
            drawing.strokes.push_back({{at.x, top}, {at.x, bottom}, 2, colour});
            for (const double end : {top, bottom})
                drawing.strokes.push_back({{at.x - 5, end}, {at.x + 5, end}, 2, colour});
            drawing.strokes.push_back({at, at, 10, colour});
        }
    }
}

/// To the right of the panels. Of many curves it names an even choice.
void draw_legend(Drawing& drawing, const SweepAxis& axis) {
    constexpr double kWidest = 420;
    constexpr auto kMaxLines = std::size_t((kHeight - kTop - kBottom) / kLegendLine) - 1;
    const double left = drawing.width;
    double width = Drawing::width_of(axis.title(), kText), y = kTop + kText;
    add_label(drawing, {axis.title(), {left, y}, kText, 0}, kWidest);
    for (std::size_t k = 0; k < axis.values.size(); k += 1 + (axis.values.size() - 1) / kMaxLines) {
        y += kLegendLine;
        const std::uint32_t colour = curve_colour(k, axis.values.size());
        const std::string value = axis.numeric ? fmt::format("{:.6g}", axis.places[k]) : axis.values[k];
        drawing.strokes.push_back({{left, y - 8}, {left + 36, y - 8}, 2, colour});
        drawing.strokes.push_back({{left + 18, y - 8}, {left + 18, y - 8}, 10, colour});
        add_label(drawing, {value, {left + 48, y}, kText, 0}, kWidest - 48);
        width = max(width, 48 + Drawing::width_of(value, kText));
    }
    drawing.width += int(min(width, kWidest) + kRight);
}

}  // namespace

SweepCurve::SweepCurve(const Sweep& sweep, std::size_t curve, const SweepQuantity& quantity) {
    const std::vector<double>& places = sweep.axes[0].places;
    std::vector<std::size_t> order(places.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return places[i]; });
    for (const std::size_t i : order) {
        const std::size_t point = curve * places.size() + i;
        const Estimate estimate = point < sweep.points.size() ? sweep.points[point].*quantity.member : Estimate{};
        if (std::isnan(estimate.value)) continue;
        x.push_back(places[i]);
        y.push_back(quantity.scale * estimate.value);
        error.push_back(std::isnan(estimate.error) ? 0 : quantity.scale * estimate.error);
    }
}

Drawing sweep_figure(const Sweep& sweep, const std::string& detector) {
    Drawing drawing{2 * kPanelWidth, kHeight};
    const auto [fewest, most] = std::ranges::minmax(sweep.points, {}, &SweepPoint::photons);
    const std::string photons = fewest.photons == most.photons ? fmt::to_string(most.photons)
                                                               : fmt::format("{} to {}", fewest.photons, most.photons);
    add_label(drawing, {fmt::format("{}, {} photons a point", detector, photons), {kLeft, 50}, kText + 4, 0},
              2 * kPanelWidth - kLeft - kRight);
    const bool has_resolution = !std::isnan(sweep.points.front().resolution.value);
    draw_panel(drawing, sweep, kSweepQuantities[sweep.has_response ? 4 : 0], 0);
    draw_panel(drawing, sweep, kSweepQuantities[has_resolution ? 5 : 1], kPanelWidth);
    if (sweep.axes.size() > 1) draw_legend(drawing, sweep.axes[1]);
    return drawing;
}

}  // namespace lucerna::ui
