#pragma once

#include "geometry/model.hpp"

namespace lucerna {

/// The placements from the world down to the current volume, and room for those beyond a boundary. It is kept apart
/// from the Navigator because on a GPU an indexed array lives in memory, and would drag its neighbours there.
struct Path {
    std::uint32_t placements[kMaxDepth];
    std::uint32_t entered[kMaxDepth];
};

/// Borrows a Path, or any two arrays as long as the geometry is deep.
template <class Word>
struct BorrowedPath {
    Word* placements;
    Word* entered;

    LUCERNA_HD BorrowedPath(Word* its_placements, Word* its_entered)
        : placements(its_placements), entered(its_entered) {}
    template <class Owner>
    LUCERNA_HD BorrowedPath(Owner& path) : placements(&path.placements[0]), entered(&path.entered[0]) {}
};

using PathRef = BorrowedPath<std::uint32_t>;
using PathView = BorrowedPath<const std::uint32_t>;

}  // namespace lucerna
