// Kernels that carry core's arithmetic to a backend.
#pragma once

#include "core/random.hpp"
#include "core/span.hpp"
#include "core/wide.hpp"

namespace lucerna::test {

struct DrawUniform {
    Span<float> draws;
    LUCERNA_HD void operator()(std::size_t i) const {
        Random random(7, 0, i / 8);
        for (std::size_t k = 0; k <= i % 8; ++k) draws[i] = random.uniform();
    }
};

/// The distance of `points[i] + 1234.5 * (0.6, 0, 0.8)` from the origin.
struct AdvanceAndMeasure {
    Span<const WideVec> points;
    Span<Wide> distances;
    LUCERNA_HD void operator()(std::size_t i) const {
        const WideVec p = advance(points[i], 1234.5f, {0.6f, 0, 0.8f});
        distances[i] = wide_sqrt(dot(p, p));
    }
};

}  // namespace lucerna::test
