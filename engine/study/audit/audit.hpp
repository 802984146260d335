// The optical audit: what in a detector's file will make light behave otherwise than its author meant.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lucerna/progress.hpp"
#include "scene/review/review.hpp"

namespace lucerna {

struct Audit {
    std::vector<Finding> findings;  ///< the gravest first
    std::string coverage;           ///< how much of the geometry was searched, and how finely
};

/// Everything, in seconds at most. `effort` multiplies the work that the search for overlaps and gaps may take.
/// Throws Interrupted.
Audit audit(const Scene& scene, Progress& progress, double effort = 1);

}  // namespace lucerna
