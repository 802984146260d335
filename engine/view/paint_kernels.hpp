// Kernels that draw a sample of photons over the geometry pass.
#pragma once

#include "view/brush.hpp"
#include "view/outcome.hpp"
#include "view/palette.hpp"
#include "view/unroll.hpp"

namespace lucerna::view {

struct Colouring {
    LightColour by = LightColour::wavelength;
    Range times{0, 1};
    std::uint64_t histories[kCategories]{};  ///< the keys that have a colour

    LUCERNA_HD Vec3 operator()(const Outcome& outcome, float wavelength, float time) const {
        if (by == LightColour::wavelength) return wavelength_colour(wavelength);
        if (by == LightColour::time) return time_colour(times.fraction(time));
        if (by == LightColour::fate) return fate_colour(outcome.track_end.fate());
        if (by == LightColour::source) return category_colour(outcome.source % kCategories);
        std::uint32_t rank = 0;
        while (rank < kCategories && histories[rank] != outcome.history.key) ++rank;
        return category_colour(rank);
    }
    bool operator==(const Colouring&) const = default;
};

/// Some of the rows of a Tracks.
struct ChosenTracks {
    Span<const Photon> points;
    Span<const Outcome> outcomes;
    std::uint32_t capacity;
    Span<const std::uint32_t> rows;
    std::uint32_t stride;

    LUCERNA_HD std::uint32_t row(std::size_t i) const { return rows[i * stride]; }
    LUCERNA_HD const Photon* begin(std::size_t i) const { return &points[std::size_t(row(i)) * capacity]; }
    LUCERNA_HD bool has(const Photon* track, std::uint32_t point) const {
        return point < capacity && track[point].flag() != Flag::none;
    }
    /// The point that begins the step in flight at `time`, or null.
    LUCERNA_HD const Photon* step_at(std::size_t i, float time) const {
        const Photon* const track = begin(i);
        if (time < track->time || time > outcomes[row(i)].track_end.time) return nullptr;
        for (std::uint32_t k = 1; has(track, k); ++k) {
            if (time < track[k].time) return track + k - 1;
        }
        return nullptr;
    }
};

LUCERNA_HD Vec3 position_at(const Photon* step, float time) {
    const float duration = step[1].time - step->time;
    return mix(step->position, step[1].position, duration > 0 ? clamp((time - step->time) / duration, 0.0f, 1.0f) : 1);
}

/// For each chosen track.
struct PaintPhotons {
    Brush brush;
    ChosenTracks tracks;
    Colouring colouring;
    float time, radius, weight;
    float vector_length;  ///< of the polarisation, in pixels; 0 draws a dot instead

    LUCERNA_HD void operator()(std::size_t i) const {
        const Photon* const step = tracks.step_at(i, time);
        if (step == nullptr) return;
        const Vec3 point = position_at(step, time);
        if (vector_length > 0) {
            const Vec3 half = 0.5f * vector_length * brush.projection.pixel_size(brush.projection.to_view(point).z) *
                              step->polarisation;
            brush.line(point - half, point + half, rgb(0xff9e64), rgb(0xff9e64), {weight, weight});
        } else {
            brush.dot(point, radius, colouring(tracks.outcomes[tracks.row(i)], step->wavelength, time), weight);
        }
    }
};

/// For each step of each chosen track: the part that lies within a span of time.
struct PaintSteps {
    Brush brush;
    ChosenTracks tracks;
    Colouring colouring;
    Range times;  ///< if it has a beginning, the line fades towards it
    float weight;

    LUCERNA_HD void operator()(std::size_t i) const {
        const std::size_t which = i / tracks.capacity;
        const auto k = std::uint32_t(i % tracks.capacity);
        const Photon* const step = tracks.begin(which) + k;
        if (!tracks.has(step - k, k + 1)) return;
        const float from = max(step->time, times.low), to = min(step[1].time, times.high);
        if (!(from < to)) return;
        const Outcome& outcome = tracks.outcomes[tracks.row(which)];
        const bool fades = times.low > -kInfinity;
        brush.line(position_at(step, from), position_at(step, to), colouring(outcome, step->wavelength, from),
                   colouring(outcome, step->wavelength, to),
                   {fades ? weight * times.fraction(from) : weight, fades ? weight * times.fraction(to) : weight});
    }
};

/// For each `stride`th outcome.
struct PaintEnds {
    Brush brush;
    Span<const Outcome> outcomes;
    std::uint32_t stride;
    Filter filter;
    Colouring colouring;
    Clip clip;
    Unroll unroll;
    bool hits, others;
    float until, radius, weight;

    LUCERNA_HD void operator()(std::size_t i) const {
        const Outcome& outcome = outcomes[i * stride];
        if (!(outcome.is_hit != 0 ? hits : others) || outcome.track_end.time > until) return;
        if (!filter.passes(outcome) || clip.cuts(outcome.position)) return;
        brush.dot(unroll(outcome.position), radius, colouring(outcome, outcome.wavelength, outcome.track_end.time),
                  weight);
    }
};

/// A line, or a disc if its ends are the same.
struct Mark {
    Vec3 start, end;
    std::uint32_t colour;
    float size;  ///< a line's width or a disc's radius, in points; if negative, the radius in mm

    bool operator==(const Mark&) const = default;
};

struct PaintMarks {
    Brush brush;
    Span<const Mark> marks;

    LUCERNA_HD void operator()(std::size_t i) const {
        const Mark& mark = marks[i];
        const Vec3 colour = colour_of(mark.colour);
        const float weight = 3 * square(alpha_of(mark.colour));
        if (max_abs(mark.end - mark.start) > 0) {
            brush.line(mark.start, mark.end, colour, colour, {weight, weight}, mark.size);
        } else {
            const float radius =
                mark.size > 0 ? mark.size * brush.scale : max(-mark.size / brush.projection.pitch, brush.scale);
            brush.dot(mark.start, radius, colour, weight);
        }
    }
};

/// For each chosen track: offers its distance from a pixel, in the high bits, and its row.
struct FindNearestPhoton {
    static constexpr int kRowBits = 27;

    Brush brush;
    ChosenTracks tracks;
    float time, reach;
    Vec2 pixel;
    std::uint32_t* nearest;

    LUCERNA_HD void operator()(std::size_t i) const {
        const Photon* const step = tracks.step_at(i, time);
        if (step == nullptr) return;
        const Vec3 view = brush.projection.to_view(position_at(step, time));
        if (!(view.z >= brush.near && view.z <= brush.far)) return;
        const Vec2 at = brush.projection.to_pixel(view);
        const float fraction = std::sqrt(square(at.x - pixel.x) + square(at.y - pixel.y)) / reach;
        if (!(fraction < 1) || !brush.shows(int(at.x), int(at.y), view.z)) return;
        atomic_min(*nearest, std::uint32_t(fraction * 31) << kRowBits | tracks.row(i));
    }
};

struct SensorPaint {
    std::uint32_t colour;
    float from;  ///< ns; it is dark until then

    bool operator==(const SensorPaint&) const = default;
};

inline constexpr std::uint32_t kDarkSensor = 0x566173;

/// For each pixel. It also wipes the ink for the next picture.
struct ComposePicture {
    Span<const GeometryPixel> geometry_pass;
    Span<Ink> ink;
    Span<const SensorPaint> sensors;
    float time;
    Vec3 top, bottom;  ///< of the background
    bool glow;
    Span<std::uint32_t> picture;

    LUCERNA_HD void operator()(std::size_t i) const {
        const GeometryPixel pixel = geometry_pass[i];
        Vec3 colour =
            colour_of(pixel.colour) + (1 - alpha_of(pixel.colour)) * mix(top, bottom, float(i) / float(picture.size));
        if (pixel.sensor != kNoSensor) {
            const bool lit = pixel.sensor < sensors.size && sensors[pixel.sensor].from <= time;
            colour =
                colour + pixel.sensor_fraction * (lit ? colour_of(sensors[pixel.sensor].colour) : rgb(kDarkSensor));
        }
        if (const Ink stain = ink[i]; stain.blue_weight != 0) {
            const float density = stain.weight() / Ink::kOpaque;
            // Dense light whitens on a dark ground, and deepens on paper.
            const Vec3 light = glow ? mix(stain.colour(), {1, 1, 1}, clamp((density - 3) / (density + 12), 0.0f, 0.7f))
                                    : 0.8f * stain.colour();
            colour = mix(colour, light, 1 - std::exp(-2 * density));
            ink[i] = {};
        }
        picture[i] = pack_colour(colour);
    }
};

}  // namespace lucerna::view
