// The response of sensors as kernels read it, and the rows that they write. Times are in ns.
#pragma once

#include <array>
#include <string_view>

#include "core/random.hpp"
#include "core/span.hpp"
#include "pmt/response_settings.hpp"
#include "scene/sensor_numbers.hpp"

namespace lucerna {

enum class PulseOrigin : std::uint8_t { photon, early, late, dark, crosstalk, afterpulse };
inline constexpr std::array<std::string_view, 6> kPulseOriginNames{"photon", "early",     "late",
                                                                   "dark",   "crosstalk", "afterpulse"};

/// A row of pulse.
struct PulseRow {
    double sensor_id, time, charge, origin;
};

/// A row of digit.
struct DigitRow {
    double sensor_id, time, charge;
};

/// A function that is linear between its points, whose x ascend.
struct Polyline {
    std::uint32_t first = 0, count = 0;  ///< among the points of all

    /// `x` lies within its range.
    LUCERNA_HD float at(Span<const Vec2> points, float x) const {
        std::uint32_t low = first, high = first + count - 1;
        while (high - low > 1) {
            const std::uint32_t middle = (low + high) / 2;
            (points[middle].x < x ? low : high) = middle;
        }
        const Vec2 a = points[low], b = points[high];
        return b.x > a.x ? a.y + (b.y - a.y) * ((x - a.x) / (b.x - a.x)) : b.y;
    }
};

struct TimeSampler {
    float centre, sigma, tail, width;
    Polyline quantiles;

    LUCERNA_HD float draw(Span<const Vec2> points, Random& random) const {
        float time = centre;
        if (sigma > 0) time += sigma * random.gaussian();
        if (tail > 0) time += tail * random.exponential();
        if (width > 0) time += width * random.uniform();
        return quantiles.count > 0 ? time + quantiles.at(points, random.uniform()) : time;
    }
};

struct ChargeSampler {
    float width, exponential_share, exponential_start, exponential_mean;
    Polyline quantiles;
    float scale;  ///< that makes the mean 1

    LUCERNA_HD float draw(Span<const Vec2> points, Random& random) const {
        if (quantiles.count > 0) return scale * quantiles.at(points, random.uniform());
        if (exponential_share > 0 && random.uniform() < exponential_share)
            return scale * (exponential_start + exponential_mean * random.exponential());
        float charge = width > 0 ? 0 : 1;
        while (charge <= 0) charge = 1 + width * random.gaussian();
        return scale * charge;
    }
};

/// Of unit area.
struct ShapeModel {
    PulseShape::Form form;
    float first, second;  ///< the rise and the fall; or the median and sigma
    Polyline table;
    float begin, end;  ///< outside these it counts as 0

    LUCERNA_HD float at(Span<const Vec2> points, float time) const {
        if (time <= begin || time >= end) return 0;
        if (form == PulseShape::Form::table) return table.at(points, time);
        if (form == PulseShape::Form::log_normal)
            return std::exp(-0.5f * square(std::log(time / first) / second)) /
                   (time * second * std::sqrt(float(kTwoPi)));
        const float decay = std::exp(-time / second);
        if (first == 0) return decay / second;
        // The difference of two exponentials, in a form that holds as their time constants meet.
        const float x = time * (1 / first - 1 / second);
        return decay * time / (first * second) * (x > 0 ? -std::expm1(-x) / x : 1);
    }
};

struct SensorModel {
    bool is_sipm;
    TimeSampler transit, late_delay, afterpulse_delay, slow_afterpulse_delay;
    ChargeSampler charge;
    float early_share, early_time, early_charge, late_share;
    float afterpulses, slow_afterpulse_share, crosstalk, recovery;
    std::uint32_t cells;
    bool recovery_lowers_efficiency, crosstalk_anywhere;
    double dark_rate;  ///< 1/ns
    double dark_lead;  ///< how long before the window a dark count can still leave a trace in it
};

struct ElectronicsModel {
    Electronics::Digitiser digitiser;
    double window_start, window, gate, dead_time, time_step, sample_time;
    float threshold;
    ShapeModel shape;
    // In ADC counts.
    float area;  ///< of one photoelectron, times ns
    float noise, baseline, highest, sample_threshold;
    float fraction;
    std::uint32_t samples, lead_samples, gate_samples, baseline_samples;
    bool keep_empty;
};

struct GroupModel {
    SensorModel sensor;
    ElectronicsModel electronics;
};

/// A sensor that responds.
struct ResponseChannel {
    SensorId id;
    std::uint32_t group;
    float gain, offset;
    // A SiPM's cells. The axes take a point from the corner to its column and row; they are 0 if cells are drawn.
    std::uint32_t columns, rows;
    Vec3 corner, column_axis, row_axis;
};

/// Borrows ResponseTables, on the host or a device.
struct ResponseView {
    Span<const GroupModel> groups;
    Span<const ResponseChannel> channels;  ///< by ascending id
    Span<const Vec2> points;
};

}  // namespace lucerna
