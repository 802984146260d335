// The points and lines that a view draws of gensteps and of simtrace.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "source/genstep.hpp"

namespace lucerna::view {

/// Where light was made: a charged particle's step, or a point.
struct Emitter {
    Vec3 start, end;
};

inline constexpr std::size_t kMaxEmitters = 20'000, kMaxIntersections = 200'000;

/// Where a genstep makes its light, if it says.
std::optional<Emitter> emitter_of(const Genstep& genstep);

/// Adds the intersections among these rows of simtrace.
void add_intersections(std::span<const std::byte> rows, std::vector<Vec3>& points);

}  // namespace lucerna::view
