// Packs properties into the segments of optics/curves.hpp.
#pragma once

#include <span>
#include <vector>

#include "gdml/detector.hpp"
#include "optics/curves.hpp"

namespace lucerna {

struct CurveBuilder {
    std::vector<std::uint32_t> bins;
    std::vector<Segment> segments;
    std::vector<Lines> extras;

    /// Puts four columns, or eight, on one grid. A constant may be infinite; all else must be well within float's
    /// range.
    Grid add(std::span<const Property> columns);
};

}  // namespace lucerna
