// The event that is shown: its sample, the filter that every view obeys, and the animation's clock.
#pragma once

#include "ui/render/overlay.hpp"
#include "view/filtered_tallies.hpp"

namespace lucerna::ui {

struct Clock {
    view::Range span{0, 100};  ///< ns
    float time = 0;
    bool playing = true;
    float loop_seconds = 10;

    void advance(double seconds);
    void pause_at(float moment);
};

/// For people, such as "absorbed in the bulk".
const char* fate_text(Fate fate);

class Shown {
public:
    /// `sample` may be null. The filter is kept.
    void show(std::shared_ptr<const view::EventSample> sample, Backend& backend);
    void set_filter(const view::Filter& filter, Backend& backend);
    /// Tracks that were sought out for the present filter.
    void set_found_tracks(std::shared_ptr<const view::Tracks> tracks) { found_ = std::move(tracks); }

    const std::shared_ptr<const view::EventSample>& sample() const { return sample_; }
    const view::Filter& filter() const { return filter_; }
    bool is_filtered() const { return filter_ != view::Filter{}; }

    // These need a sample.

    const Tallies& tallies() const { return sample_->result.tallies; }
    const view::FilteredTallies& all() const { return all_; }
    const view::FilteredTallies& chosen() const { return is_filtered() ? chosen_ : all_; }
    const std::shared_ptr<const view::Tracks>& tracks() const { return found_ ? found_ : sample_->tracks; }
    /// The commonest first.
    const std::vector<HistoryCount>& histories() const { return histories_; }
    /// By row: under the filter, but for its choice of sensor, so that the others can still be compared and picked.
    const std::vector<double>& sensor_hits() const { return sensor_hits_; }
    /// How many of those each counted hit stands for. Under a filter only a sample is counted.
    double sensor_weight() const { return sensor_weight_; }
    const std::vector<double>& first_times() const { return first_times_; }

    /// From the first light until most of it has ended.
    view::Range natural_span() const;
    /// A moment when some light has arrived and much is still on its way.
    float telling_moment() const;
    /// The visible spectrum, and whatever else the light takes in, in nm.
    view::Range wavelength_span() const;
    /// The commonest wavelength of the hits, or else of all the light; 0 if none is known.
    double commonest_wavelength() const;
    Colouring colouring(LightColour by) const;

private:
    void count(Backend& backend);

    std::shared_ptr<const view::EventSample> sample_;
    std::shared_ptr<const view::Tracks> found_;
    view::Filter filter_;
    view::FilteredTallies all_, chosen_;
    std::vector<HistoryCount> histories_;
    std::vector<double> sensor_hits_;
    double sensor_weight_ = 1;
    std::vector<double> first_times_;
};

}  // namespace lucerna::ui
