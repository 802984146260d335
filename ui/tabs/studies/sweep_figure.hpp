#pragma once

#include "study/sweep.hpp"
#include "ui/figure/drawing.hpp"

namespace lucerna::ui {

/// What a sweep's plots show.
struct SweepQuantity {
    const char* title;
    Estimate SweepPoint::* member;
    double scale;
};
inline constexpr std::array<SweepQuantity, 6> kSweepQuantities{
    {{"Detection efficiency (%)", &SweepPoint::efficiency, 100},
     {"Mean hit time (ns)", &SweepPoint::mean_time, 1},
     {"Median hit time (ns)", &SweepPoint::median_time, 1},
     {"Spread of hit times (ns)", &SweepPoint::time_spread, 1},
     {"Charge of an event (pe)", &SweepPoint::charge, 1},
     {"Resolution of the charge (%)", &SweepPoint::resolution, 100}}};

/// One curve's points that have a value, from left to right.
struct SweepCurve {
    SweepCurve(const Sweep& sweep, std::size_t curve, const SweepQuantity& quantity);

    std::vector<double> x, y, error;
};

/// The efficiency and the mean time, or with a response the charge and its resolution, against the first key, with a
/// curve for each value of the second.
Drawing sweep_figure(const Sweep& sweep, const std::string& detector);

}  // namespace lucerna::ui
