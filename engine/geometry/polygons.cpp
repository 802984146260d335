#include "geometry/polygons.hpp"

#include <algorithm>
#include <map>

namespace lucerna {
namespace {

/// Heights that differ by less, as sums in a file often do, are one.
constexpr double kSameHeight = 1e-9;

struct Edge {
    std::size_t index;
    DVec2 x;  ///< at the bottom and the top of the band
};

}  // namespace

double signed_area(const Polygon& polygon) {
    double twice = 0;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const DVec2 a = polygon[i], b = polygon[(i + 1) % polygon.size()];
        twice += a.x * b.y - a.y * b.x;
    }
    return twice / 2;
}

bool is_convex(const Polygon& polygon) {
    Polygon corners = polygon;
    corners.erase(std::ranges::unique(corners).begin(), corners.end());
    if (corners.size() > 1 && corners.front() == corners.back()) corners.pop_back();
    const double sense = signed_area(corners) < 0 ? -1 : 1;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const DVec2 a = corners[i], b = corners[(i + 1) % corners.size()], c = corners[(i + 2) % corners.size()];
        const double turn = sense * ((b.x - a.x) * (c.y - b.y) - (b.y - a.y) * (c.x - b.x));
        if (turn < -1e-12 * std::hypot(b.x - a.x, b.y - a.y) * std::hypot(c.x - b.x, c.y - b.y)) return false;
    }
    return true;
}

std::vector<Trapezoid> cut_into_trapezoids(const Polygon& polygon) {
    std::vector<double> heights;
    heights.reserve(polygon.size());
    for (const DVec2 corner : polygon) heights.push_back(corner.y);
    std::ranges::sort(heights);
    heights.erase(std::ranges::unique(heights, [](double a, double b) { return b - a < kSameHeight; }).begin(),
                  heights.end());

    std::vector<Trapezoid> parts;
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> part_between;
    for (std::size_t band = 0; band + 1 < heights.size(); ++band) {
        const double low = heights[band], high = heights[band + 1], middle = (low + high) / 2;
        std::vector<Edge> edges;
        for (std::size_t i = 0; i < polygon.size(); ++i) {
            const DVec2 a = polygon[i], b = polygon[(i + 1) % polygon.size()];
            if ((a.y < middle) == (b.y < middle)) continue;
            const auto x_at = [&](double y) { return std::lerp(a.x, b.x, clamp((y - a.y) / (b.y - a.y), 0.0, 1.0)); };
            edges.push_back({i, {x_at(low), x_at(high)}});
        }
        std::ranges::sort(edges, {}, [](const Edge& edge) { return edge.x.x + edge.x.y; });
        for (std::size_t i = 0; i + 1 < edges.size(); i += 2) {
            const Edge &left = edges[i], &right = edges[i + 1];
            if (right.x.x + right.x.y - left.x.x - left.x.y < kSameHeight) continue;
            // A corner elsewhere need not cut the region between the same two edges.
            const auto [known, fresh] = part_between.try_emplace({left.index, right.index}, parts.size());
            if (!fresh && parts[known->second].high == low) {
                Trapezoid& part = parts[known->second];
                part = {part.low, high, {part.left.x, left.x.y}, {part.right.x, right.x.y}};
            } else {
                known->second = parts.size();
                parts.push_back({low, high, left.x, right.x});
            }
        }
    }
    return parts;
}

}  // namespace lucerna
