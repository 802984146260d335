// All that is drawn over the ray cast of the geometry, as plain data.
#pragma once

#include "view/palette.hpp"
#include "view/sample.hpp"
#include "view/unroll.hpp"

namespace lucerna::ui {

struct Colouring {
    LightColour by = LightColour::wavelength;
    view::Range times{0, 1};
    std::uint64_t histories[view::kCategories]{};  ///< the keys that have a colour

    bool operator==(const Colouring&) const = default;
};

/// A line, or a disc if its ends are the same.
struct Mark {
    Vec3 start;
    std::uint32_t colour;
    Vec3 end;
    float size;  ///< a line's width or a disc's radius, in points; if negative, the radius in mm

    bool operator==(const Mark&) const = default;
};

struct SensorState {
    Vec3 position;
    float radius;
    float hits, first_time;  ///< it is lit if it has any, from that time on
    float value, unused;     ///< the value gives the colour, on a scale that is not of counts

    bool operator==(const SensorState&) const = default;
};

/// How sensors are coloured: by the square root of a count, from none up; by a time; or by a change either way.
struct SensorScale {
    enum class Kind { count, time, change };

    Kind kind = Kind::count;
    std::string title;
    view::Range range{0, 1};
    std::size_t coloured = 0, below = 0, above = 0;  ///< sensors, and those of them that are beyond the range

    Vec3 colour(float fraction) const {
        return kind == Kind::count  ? view::heat_colour(fraction)
               : kind == Kind::time ? view::time_colour(fraction)
                                    : view::change_colour(fraction);
    }
    Vec3 colour_of(const SensorState& sensor) const {
        return colour(kind == Kind::count ? std::sqrt(sensor.hits / range.high) : range.fraction(sensor.value));
    }
    bool operator==(const SensorScale&) const = default;
};

/// The pointers may be null, and stand for their contents in a comparison.
struct Overlay {
    std::shared_ptr<const view::EventSample> sample;
    std::shared_ptr<const view::Tracks> tracks;
    std::shared_ptr<const std::vector<SensorState>> sensors;
    std::shared_ptr<const std::vector<Mark>> marks;
    view::Filter filter;
    LightStyle style;
    Colouring colouring;
    SensorScale sensor_scale;
    view::Unroll unroll;
    view::Range span{0, 1};               ///< ns, over which sensors brighten
    float time = 0, trail = 0;            ///< ns
    float ends_until = kInfinity;         ///< ns; likewise for sensors
    float slab = kInfinity;               ///< mm either side of an orthographic projection's plane
    float scale = 1;                      ///< pixels to a point of the screen
    std::size_t most_photons = SIZE_MAX;  ///< in flight; of more, every n-th is drawn
    bool outlines = true, white = false;

    bool operator==(const Overlay&) const = default;
};

}  // namespace lucerna::ui
