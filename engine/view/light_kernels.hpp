// Kernels that lay a sample out as the shaders read it. They write into memory that OpenGL owns.
#pragma once

#include "view/outcome.hpp"
#include "view/ray_cast.hpp"
#include "view/unroll.hpp"

namespace lucerna::view {

template <class Row>
struct CopyRows {
    Span<const Row> from;
    Row* to;
    LUCERNA_HD void operator()(std::size_t i) const { to[i] = from[i]; }
};

/// The record of some tracks. The shaders take it point by point, so that neighbouring photons read neighbouring
/// memory.
struct RecordRows {
    Span<const Photon> points;
    std::uint32_t capacity, rows;

    LUCERNA_HD const Photon& by_point(std::size_t i) const { return points[i % rows * capacity + i / rows]; }
};

struct alignas(16) Place {
    Vec3 position;
    float time;  ///< kNever beyond the end of a track
};
inline constexpr float kNever = 1e30f;

/// For each point of each track.
struct PackPlaces {
    RecordRows record;
    Place* out;

    LUCERNA_HD void operator()(std::size_t i) const {
        const Photon& point = record.by_point(i);
        out[i] = {point.position, point.flag() == Flag::none ? kNever : point.time};
    }
};

/// For each point of each track: 11 bits of its wavelength in nm, and 7 for each part of its polarisation.
struct PackStates {
    RecordRows record;
    std::uint32_t* out;

    LUCERNA_HD void operator()(std::size_t i) const {
        const Photon& point = record.by_point(i);
        std::uint32_t bits = std::uint32_t(clamp(point.wavelength + 0.5f, 0.0f, 2047.0f));
        for (int axis = 0; axis < 3; ++axis)
            bits |= std::uint32_t(63 * clamp(point.polarisation[axis], -1.0f, 1.0f) + 63.5f) << (11 + 7 * axis);
        out[i] = bits;
    }
};

/// For each `stride`th of the chosen outcomes.
struct PackEnds {
    Span<const Outcome> outcomes;
    Span<const std::uint32_t> chosen;
    std::size_t stride;
    Unroll unroll;
    Outcome* out;

    LUCERNA_HD void operator()(std::size_t i) const {
        Outcome outcome = outcomes[chosen[i * stride]];
        outcome.position = unroll(outcome.position);
        out[i] = outcome;
    }
};

/// For each outcome. A sensor has `bins` counts over the span, and one more for the hits that come later.
struct CountArrivals {
    Span<const Outcome> outcomes;
    Filter filter;
    Range span;
    std::uint32_t bins;
    Span<std::uint64_t> counts;

    LUCERNA_HD void operator()(std::size_t i) const {
        const Outcome& outcome = outcomes[i];
        const TrackEnd& end = outcome.track_end;
        if (outcome.is_hit == 0 || end.sensor == kNoSensor || !filter.passes(outcome)) return;
        const auto bin = std::uint32_t(clamp(span.fraction(end.time), 0.0f, 1.0f) * float(bins));
        atomic_count(counts[std::size_t(end.sensor) * (bins + 1) + bin]);
    }
};

/// For each sensor: the share of its hits that have come by the end of each bin.
struct SumArrivals {
    Span<const std::uint64_t> counts;
    std::uint32_t bins;
    float* out;

    LUCERNA_HD void operator()(std::size_t sensor) const {
        const std::uint64_t* const own = &counts[sensor * (bins + 1)];
        std::uint64_t total = 0, so_far = 0;
        for (std::uint32_t bin = 0; bin <= bins; ++bin) total += own[bin];
        for (std::uint32_t bin = 0; bin < bins; ++bin) {
            so_far += own[bin];
            out[sensor * bins + bin] = total > 0 ? float(so_far) / float(total) : 1;
        }
    }
};

/// For each chosen track: offers its distance from a pixel at some time, in the high bits, and its row.
struct FindNearestPhoton {
    static constexpr int kRowBits = 27;

    RecordRows record;
    Span<const std::uint32_t> chosen;
    Projection projection;
    Clip clip;
    Range depths;
    float time, reach;
    Vec2 pixel;
    std::uint32_t* nearest;

    LUCERNA_HD void operator()(std::size_t i) const {
        const Photon* const track = &record.points[std::size_t(chosen[i]) * record.capacity];
        if (time < track->time) return;
        for (std::uint32_t k = 1; k < record.capacity && track[k].flag() != Flag::none; ++k) {
            if (time >= track[k].time) continue;
            const Photon& from = track[k - 1];
            const Vec3 point = mix(from.position, track[k].position, (time - from.time) / (track[k].time - from.time));
            const Vec3 view = projection.to_view(point);
            if (!depths.holds(view.z) || clip.cuts(point)) return;
            const Vec2 at = projection.to_pixel(view);
            const float fraction = std::sqrt(square(at.x - pixel.x) + square(at.y - pixel.y)) / reach;
            if (fraction < 1) atomic_min(*nearest, std::uint32_t(fraction * 31) << kRowBits | chosen[i]);
            return;
        }
    }
};

}  // namespace lucerna::view
