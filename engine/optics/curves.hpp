// Functions of photon energy that are linear in pieces. Those of one material or surface share their pieces, so that
// one search serves them all.
#pragma once

#include "core/math.hpp"
#include "core/span.hpp"

namespace lucerna {

/// Four straight lines.
struct alignas(16) Lines {
    float value[4];  ///< at the segment's anchor
    float slope[4];  ///< per eV

    LUCERNA_HD float at(int column, float offset_ev) const { return value[column] + slope[column] * offset_ev; }
};

/// The energies above the previous segment's `top`, up to its own. The last of a grid reaches infinity.
struct Segment {
    float top, anchor;    // eV
    std::uint32_t extra;  ///< four more columns, in Curves::extras, or kNone
    Lines lines;
};

/// Finds a run of segments. A long run has an index, uniform in the bits of the energy and so nearly in its logarithm.
struct alignas(16) Grid {
    std::uint32_t first;      ///< the first bin if there is an index, else the first segment
    std::uint32_t low, high;  ///< bits of the energies that the index spans; both 0 without one
    std::uint32_t shift;      ///< a bin is 2^shift floats wide
};

struct Curves {
    Span<const std::uint32_t> bins;  ///< the segment that holds each bin's lowest energy
    Span<const Segment> segments;
    Span<const Lines> extras;

    LUCERNA_HD const Segment& find(Grid grid, float energy_ev) const {
        std::uint32_t i = grid.first;
        if (grid.high != 0)
            i = bins[i + ((clamp(float_bits(energy_ev), grid.low, grid.high) - grid.low) >> grid.shift)];
        while (energy_ev > segments[i].top) ++i;
        return segments[i];
    }
};

}  // namespace lucerna
