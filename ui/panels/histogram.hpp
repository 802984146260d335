#pragma once

#include "ui/panels/panels.hpp"

namespace lucerna::ui {

/// Counts in even bins, which are joined to suit the zoom.
struct FineBins {
    double low = 0, width = 1;
    std::span<const std::uint64_t> counts;
    double weight = 1;           ///< what each count stands for
    std::uint64_t overflow = 0;  ///< counts beyond the last bin
};

FineBins hit_times_of(const view::FilteredTallies& filtered);

/// A plot of counts with their errors: the whole event, and over it the part that the filter leaves.
class Histogram {
public:
    struct Labels {
        std::string name;  ///< of its files
        std::string title, quantity, unit;
        std::string counted = "Hits";
    };
    struct Data {
        FineBins all;
        std::optional<FineBins> chosen;
        std::uint64_t edition;  ///< the axes are fitted afresh when it changes, unless the user has moved them
        double tail = 0.003;    ///< the fraction that the first view may leave out at the right
        std::optional<FineBins> pinned;
        std::optional<double> mark;  ///< a place that gets a line
    };

    explicit Histogram(Labels labels) : labels_(std::move(labels)) {}

    /// If `range` is given, dragging across the plot sets it, and a click clears it. Returns whether it changed.
    bool draw(Host& host, const Data& data, view::Range* range);
    /// Where it was clicked, when it was last drawn.
    std::optional<double> clicked() const { return clicked_; }

    bool log_x = false, log_y = false;

private:
    bool drag_range(view::Range& range, double bin_width);

    Labels labels_;
    std::uint64_t edition_ = 0;
    std::pair<double, double> limits_{0, 1};
    bool moved_ = false, refit_ = true;
    std::optional<double> drag_start_, clicked_;
};

/// The three plots of hits.
class HitPlots {
public:
    void draw_times(Workbench& workbench);
    void draw_wavelengths(Workbench& workbench);
    void draw_occupancy(Workbench& workbench);

private:
    Histogram times_{{"hit_times", "Hit times", "Time", "ns"}},
        wavelengths_{{"hit_wavelengths", "Wavelengths of hits", "Wavelength", "nm"}};
    Histogram occupancy_{{"hits_per_sensor", "Hits per sensor", "Hits on a sensor", "", "Sensors"}};
};

}  // namespace lucerna::ui
