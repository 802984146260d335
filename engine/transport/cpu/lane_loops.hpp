// For the files that are compiled to be vectorised; engine/CMakeLists.txt lists them.
#pragma once

#include "core/lanes.hpp"
#include "transport/cpu/packet_volumes.hpp"

/// For a function that holds loops over lanes. It is called only where there are PacketVolumes, so AVX2 is present.
#define LUCERNA_VECTORISED [[gnu::target("avx2"), gnu::flatten, gnu::noinline]]

namespace lucerna {

/// Calls `work(lane)` for every lane, in vector registers if `work` has no loop or call, and reads only Lanes and local
/// variables. The results are the same bits either way. GCC gives up if a record stays in memory, as one may that is
/// const or is chosen by `?:`; .ci/run looks for that.
template <class Work>
void for_each_lane(Work work) {
#pragma omp simd
    for (std::size_t lane = 0; lane < kLaneCount; ++lane) work(lane);
}

/// Hands `work` a copy of the solid's piece whose form the compiler knows, so that only the code of that form is left.
template <class Work>
void with_known_form(const PlainSolid& solid, Work work) {
    if (solid.form == PlainSolid::Form::box)
        return work(Piece::known_as(solid.piece, Piece::slab_xy | Piece::slab_z, Curve::none));
    if (solid.form == PlainSolid::Form::ball) return work(Piece::known_as(solid.piece, 0, Curve::quadric));
    work(Piece::known_as(solid.piece, Piece::slab_z, Curve::quadric));
}

}  // namespace lucerna
