#include "optics/curve_builder.hpp"

#include <algorithm>

#include "optics/properties.hpp"

namespace lucerna {
namespace {

/// Up to this many segments are quicker to walk than to index.
constexpr std::size_t kLongestWalk = 4;
constexpr std::size_t kBinsPerSegment = 4;
/// A line from a value this many times another would lose the smaller one to rounding.
constexpr double kSteepRatio = 16;
constexpr double kHighestEnergy = 1e30;  // eV
constexpr double kSteepestSlope = 1e37;

using Values = std::vector<double>;

Values values_beside(std::span<const Property> columns, double energy_ev, Side side) {
    Values values;
    for (const Property& column : columns) values.push_back(value_beside(column, energy_ev, side));
    return values;
}

/// Every energy at which some column bends or steps.
std::vector<double> knots_of(std::span<const Property> columns) {
    std::vector<double> knots;
    for (const Property& column : columns) {
        if (!is_flat(column)) knots.insert(knots.end(), column.energies.begin(), column.energies.end());
    }
    std::ranges::sort(knots);
    knots.erase(std::unique(knots.begin(), knots.end()), knots.end());
    return knots;
}

float rounded(double energy_ev) { return float(clamp(energy_ev, -kHighestEnergy, kHighestEnergy)); }

void add_segment(CurveBuilder& curves, float top, float anchor, const Values& values, const Values& slopes) {
    const auto lines_from = [&](std::size_t first) {
        Lines lines{};
        for (std::size_t k = 0; k < 4; ++k) {
            lines.value[k] = float(values[first + k]);
            lines.slope[k] = float(clamp(slopes[first + k], -kSteepestSlope, kSteepestSlope));
        }
        return lines;
    };
    const bool wide = values.size() > 4;
    curves.segments.push_back({top, anchor, wide ? std::uint32_t(curves.extras.size()) : kNone, lines_from(0)});
    if (wide) curves.extras.push_back(lines_from(4));
}

void add_interval(CurveBuilder& curves, std::span<const Property> columns, double low_ev, double high_ev) {
    const float low = rounded(low_ev), high = rounded(high_ev);
    if (low == high) return;
    const Values start = values_beside(columns, low_ev, Side::above),
                 end = values_beside(columns, high_ev, Side::below);
    Values slopes(columns.size());
    bool falls_steeply = false;
    for (std::size_t k = 0; k < columns.size(); ++k) {
        if (start[k] != end[k]) slopes[k] = (end[k] - start[k]) / (double(high) - double(low));
        falls_steeply |= std::abs(start[k]) > kSteepRatio * std::abs(end[k]);
    }
    // Each half of a steep interval is measured from its own end.
    add_segment(curves, falls_steeply ? std::nextafter(0.5f * (low + high), low) : high, low, start, slopes);
    if (falls_steeply) add_segment(curves, high, high, end, slopes);
}

/// Indexes the segments from `first` to the last, if that is worth while.
Grid index_segments(CurveBuilder& curves, std::uint32_t first) {
    const std::vector<Segment>& segments = curves.segments;
    std::uint32_t segment = first;
    while (segments[segment].top <= 0) ++segment;
    const std::size_t count = segments.size() - segment;
    if (count <= kLongestWalk) return {segment, 0, 0, 0};

    Grid grid{std::uint32_t(curves.bins.size()), float_bits(segments[segment].top),
              float_bits(segments[segments.size() - 2].top), 0};
    while ((grid.high - grid.low) >> grid.shift > kBinsPerSegment * count) ++grid.shift;
    for (std::uint32_t bits = grid.low; bits <= grid.high; bits += 1U << grid.shift) {
        while (std::bit_cast<float>(bits) > segments[segment].top) ++segment;
        curves.bins.push_back(segment);
    }
    return grid;
}

}  // namespace

Grid CurveBuilder::add(std::span<const Property> columns) {
    LUCERNA_EXPECT(columns.size() == 4 || columns.size() == 8);
    const auto first = std::uint32_t(segments.size());
    const std::vector<double> knots = knots_of(columns);
    const Values level(columns.size(), 0.0);
    if (!knots.empty()) add_segment(*this, rounded(knots[0]), 0, values_beside(columns, knots[0], Side::below), level);
    for (std::size_t i = 1; i < knots.size(); ++i) add_interval(*this, columns, knots[i - 1], knots[i]);
    add_segment(*this, kInfinity, 0, values_beside(columns, HUGE_VAL, Side::above), level);
    return index_segments(*this, first);
}

}  // namespace lucerna
