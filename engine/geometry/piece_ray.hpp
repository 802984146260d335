// A ray in one piece's coordinates, and a place where it may cross that piece.
#pragma once

#include "geometry/surfaces.hpp"

namespace lucerna {

/// The true distance lies between `low` and `high`. A candidate that is not sure may be no crossing at all.
struct Candidate {
    float t = kInfinity, low = kInfinity, high = kInfinity;
    std::uint32_t face = 0;
    bool sure = false;

    LUCERNA_HD bool exists() const { return low < kInfinity; }
};

/// A rough ray works in float throughout. A precise one evaluates surfaces at its origin in float pairs, so that its
/// distances have relative errors only: it is exact from close by.
template <bool Precise>
struct PieceRay {
    WideVec origin;   ///< `lo` is unused in a rough ray
    Vec3 direction;   ///< not of unit length in a scaled solid
    float rough;      ///< the error of a surface function evaluated in float
    float touch;      ///< a precise origin this near to a surface is on it
    bool is_aligned;  ///< no rotation has mixed its coordinates, and so each has an error relative to itself

    LUCERNA_HD float snap(float value) const { return Precise && std::fabs(value) <= touch ? 0.0f : value; }

    LUCERNA_HD float value(const Plane& plane) const {
        return Precise ? snap(plane_value(plane, origin)) : plane_value(plane, origin.hi);
    }

    /// The error of a root at `t`, where the surface function changes by 1 in `per_unit` mm.
    LUCERNA_HD float error(float t, float per_unit) const {
        return Precise ? touch * per_unit + 0.5f * kFloatError * std::fabs(t) * min(per_unit, 0x1p20f)
                       : rough * per_unit;
    }

    /// Likewise for a side of a slab. `x` is the origin's coordinate across it.
    LUCERNA_HD float slab_error(float t, float per_unit, float x, float half) const {
        return Precise || !is_aligned ? error(t, per_unit)
                                      : (kFloatError * (std::fabs(x) + half) + 4 * touch) * per_unit;
    }

    /// Whether the ray lies in a surface, as far as its rounded direction can tell, and does not sink into it.
    LUCERNA_HD static bool lies_in(float value, float slope) {
        return Precise && value == 0 && slope >= 0 && slope < kFloatError;
    }
};

}  // namespace lucerna
