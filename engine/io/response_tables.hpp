// The tables that a lab measures for a sensor's response. Each reader throws InputError, naming the line.
#pragma once

#include "pmt/response_settings.hpp"

namespace lucerna {

enum class Measured { time_spectrum, charge_spectrum, pulse_shape };

/// Two columns, in any order of rows; or three, of which the first two are the edges of bins.
MeasuredCurve read_measured_curve(const std::filesystem::path& file, Measured what);

/// The columns id, and gain or offset or both.
std::vector<SensorCalibration> read_calibrations(const std::filesystem::path& file);

}  // namespace lucerna
