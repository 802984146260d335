#include "geometry/region.hpp"

#include <algorithm>

namespace lucerna {
namespace {

bool holds(const Polygon& polygon, DVec2 p) {
    bool inside = false;
    for (DVec2 a = polygon.back(); const DVec2 b : polygon) {
        if ((a.y < p.y) != (b.y < p.y) && p.x < a.x + (b.x - a.x) * ((p.y - a.y) / (b.y - a.y))) inside = !inside;
        a = b;
    }
    return inside;
}

bool holds(const Region& region, DVec2 p) {
    using enum shapes::Boolean::Operation;
    if (region.operands.empty()) return !region.polygon.empty() && holds(region.polygon, p);
    const auto holds_p = [p](const Region& operand) { return holds(operand, p); };
    const auto& operands = region.operands;
    if (region.operation == unite) return std::ranges::any_of(operands, holds_p);
    if (region.operation == intersect) return std::ranges::all_of(operands, holds_p);
    return holds_p(operands.front()) && std::none_of(operands.begin() + 1, operands.end(), holds_p);
}

/// An edge of one of the polygons, with coordinates along it (x) and to its left (y).
struct PolygonEdge {
    DVec2 from, to, along;
    double length;

    DVec2 local(DVec2 p) const {
        const double x = p.x - from.x, y = p.y - from.y;
        return {along.x * x + along.y * y, along.x * y - along.y * x};
    }
    DVec2 at(double x, double y = 0) const {
        const double share = x / length;
        return {std::lerp(from.x, to.x, share) - y * along.y, std::lerp(from.y, to.y, share) + y * along.x};
    }
};

void gather_edges(const Region& region, double tolerance, std::vector<PolygonEdge>& edges) {
    for (const Region& operand : region.operands) gather_edges(operand, tolerance, edges);
    for (std::size_t i = 0; i < region.polygon.size(); ++i) {
        const DVec2 a = region.polygon[i], b = region.polygon[(i + 1) % region.polygon.size()];
        const double length = std::hypot(b.x - a.x, b.y - a.y);
        if (length > tolerance) edges.push_back({a, b, {(b.x - a.x) / length, (b.y - a.y) / length}, length});
    }
}

/// What the other edges do to one.
struct Meetings {
    std::vector<double> cuts;   ///< ascending: its ends, and where they touch or cross it
    std::vector<DVec2> shared;  ///< the stretches that earlier ones run along
    double widest = 0;          ///< as in OutlineEdge

    Meetings(const PolygonEdge& edge, const std::vector<PolygonEdge>& all, double tolerance) : cuts{0, edge.length} {
        const auto cut = [&](double x) {
            if (x > tolerance && x < edge.length - tolerance) cuts.push_back(x);
        };
        for (const PolygonEdge& other : all) {
            const DVec2 a = edge.local(other.from), b = edge.local(other.to);
            const bool a_on = std::fabs(a.y) <= tolerance, b_on = std::fabs(b.y) <= tolerance;
            if (a_on) cut(a.x);
            if (b_on) cut(b.x);
            if (!a_on && !b_on && (a.y < 0) != (b.y < 0)) cut(std::lerp(a.x, b.x, a.y / (a.y - b.y)));
            if (!a_on || !b_on || max(a.x, b.x) < tolerance || min(a.x, b.x) > edge.length - tolerance) continue;
            if (&other < &edge) shared.push_back({min(a.x, b.x), max(a.x, b.x)});
            widest = std::max({widest, other.from.x, other.to.x});
        }
        std::ranges::sort(cuts);
        cuts.erase(std::ranges::unique(cuts, [&](double a, double b) { return b - a <= tolerance; }).begin(),
                   cuts.end());
    }

    bool is_shared(double x) const {
        return std::ranges::any_of(shared, [x](DVec2 stretch) { return stretch.x < x && x < stretch.y; });
    }
};

}  // namespace

std::vector<OutlineEdge> outline_of(const Region& region, double tolerance) {
    std::vector<PolygonEdge> edges;
    gather_edges(region, tolerance, edges);
    std::vector<OutlineEdge> outline;
    for (const PolygonEdge& edge : edges) {
        const Meetings met(edge, edges, tolerance);
        // The region is on the left (1) or the right (-1) of a stretch, or else that is no part of the outline.
        for (int last_side = 0, i = 1; i < std::ssize(met.cuts); ++i) {
            const double middle = (met.cuts[i - 1] + met.cuts[i]) / 2;
            const int side = met.is_shared(middle) ? 0
                                                   : int(holds(region, edge.at(middle, tolerance))) -
                                                         int(holds(region, edge.at(middle, -tolerance)));
            const DVec2 start = edge.at(met.cuts[i - 1]), end = edge.at(met.cuts[i]);
            if (side != 0 && side != last_side) outline.push_back({start, start, met.widest});
            if (side != 0) (side > 0 ? outline.back().to : outline.back().from) = end;
            last_side = side;
        }
    }
    return outline;
}

}  // namespace lucerna
