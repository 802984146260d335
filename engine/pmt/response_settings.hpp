// How sensors and their electronics turn photoelectrons into what is recorded. docs/response.md has the models.
// Times are in ns, and charges in photoelectrons.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace lucerna {

/// A measured curve, linear between its points.
struct MeasuredCurve {
    std::vector<double> at, values;  ///< `at` ascends

    bool empty() const { return at.empty(); }
    bool operator==(const MeasuredCurve&) const = default;
};

/// A time that is the sum of a constant, a Gaussian, an exponential, a flat part and a draw from a table.
struct TimeDistribution {
    double centre = 0, sigma = 0, tail = 0, width = 0;
    MeasuredCurve table;

    bool operator==(const TimeDistribution&) const = default;
};

/// A Gaussian peak with an exponential share, or a table. Either is scaled to a mean of one photoelectron.
struct ChargeDistribution {
    double width = 0;  ///< of the peak, over its place
    double exponential_share = 0, exponential_start = 0, exponential_mean = 1;
    MeasuredCurve table;

    bool operator==(const ChargeDistribution&) const = default;
};

/// The voltage of one photoelectron against the time since it came.
struct PulseShape {
    enum class Form { exponentials, log_normal, table };

    Form form = Form::exponentials;
    double rise = 3, fall = 10;  ///< time constants
    double median = 10.5, sigma = 0.15;
    MeasuredCurve table;

    bool operator==(const PulseShape&) const = default;
};

struct SensorCalibration {
    std::uint32_t id;
    std::optional<double> gain, offset;  ///< without one, the drawn value stands

    bool operator==(const SensorCalibration&) const = default;
};

struct Electronics {
    enum class Digitiser { gate, threshold, constant_fraction };

    Digitiser digitiser = Digitiser::gate;
    double window_start = -100, window = 1000;  ///< of dark counts and waveforms, from the event's start
    double gate = 200, dead_time = 0, threshold = 0.25, time_step = 0;

    // Of waveforms.
    double sample_time = 2;
    PulseShape shape;
    double gain = 1e7, load_ohm = 50;
    double noise_mv = 0, baseline_mv = 100, range_mv = 2000;
    std::uint32_t bits = 14;
    double threshold_mv = 2.5, fraction = 0.4, gate_lead = 10;
    std::uint32_t baseline_samples = 0;  ///< 0 takes the baseline as known
    bool keep_empty = false;             ///< also save waveforms with neither a pulse nor a digit

    std::size_t samples() const { return std::size_t(window / sample_time) + 1; }
    bool operator==(const Electronics&) const = default;
};

struct ResponseGroup {
    enum class Kind { pmt, sipm };

    std::string name, preset, note;
    std::string sensors;  ///< ids, or globs on names; empty for all that no other group has
    Kind kind = Kind::pmt;

    TimeDistribution transit;
    ChargeDistribution charge;
    double gain_spread = 0, offset_spread = 0;  ///< from sensor to sensor, fixed by its id
    std::filesystem::path calibration;
    std::vector<SensorCalibration> calibrations;  ///< from that file, by ascending id
    double dark_rate_khz = 0;
    double afterpulses = 0;  ///< of a PMT the chance of one, and of a SiPM the mean number
    TimeDistribution afterpulse_delay;
    double slow_afterpulse_share = 0;
    TimeDistribution slow_afterpulse_delay;

    // Of a PMT.
    double early_share = 0, early_time = -30, early_charge = 0.05;
    double late_share = 0;
    TimeDistribution late_delay;

    // Of a SiPM.
    std::uint32_t cells = 3600;
    double recovery = 30, crosstalk = 0;
    bool recovery_lowers_efficiency = true, cell_by_position = true, crosstalk_anywhere = false;

    Electronics electronics;

    bool operator==(const ResponseGroup&) const = default;
};

struct ResponseSettings {
    std::vector<ResponseGroup> groups;
    /// An event is recorded if so many sensors have a digit within the window. With 0 every event is.
    std::uint32_t trigger_sensors = 0;
    double trigger_window = 200;

    bool empty() const { return groups.empty(); }
    /// Of the longest waveform.
    std::size_t samples() const {
        std::size_t most = 0;
        for (const ResponseGroup& group : groups) most = std::max(most, group.electronics.samples());
        return most;
    }
    bool operator==(const ResponseSettings&) const = default;
};

}  // namespace lucerna
