#include "ui/model/shown.hpp"

#include <algorithm>

namespace lucerna::ui {

using namespace view;

const char* fate_text(Fate fate) {
    constexpr std::array kTexts{"detected", "absorbed at a surface", "absorbed in the bulk", "escaped", "truncated",
                                "lost"};
    return kTexts[std::size_t(fate)];
}

void Clock::advance(double seconds) {
    if (!playing) return;
    time += float(seconds) * (span.high - span.low) / loop_seconds;
    if (time > span.high || time < span.low) time = span.low;
}

void Clock::pause_at(float moment) {
    playing = false;
    time = moment;
    span = {min(span.low, time), max(span.high, time)};
}

void Shown::show(std::shared_ptr<const EventSample> sample, Backend& backend) {
    if (sample) all_ = tally_filtered(backend, *sample, {}, false);
    if (!sample || !sample_ || sample->tracks != sample_->tracks) found_.reset();
    sample_ = std::move(sample);
    histories_.clear();
    if (!sample_) return;
    histories_ = tallies().details.ranked_histories();
    count(backend);
}

void Shown::set_filter(const Filter& filter, Backend& backend) {
    filter_ = filter;
    found_.reset();
    if (sample_) count(backend);
}

void Shown::count(Backend& backend) {
    if (is_filtered()) chosen_ = tally_filtered(backend, *sample_, filter_);
    Filter any_sensor = filter_;
    any_sensor.sensor = kNoSensor;
    const auto take = [&](const Tallies& from, double weight) {
        sensor_hits_.assign(from.sensor_hits.begin(), from.sensor_hits.end());
        for (double& hits : sensor_hits_) hits *= weight;
        sensor_weight_ = weight;
        first_times_ = from.first_times;
    };
    if (any_sensor == Filter{}) {
        take(tallies(), 1);
    } else {
        take(any_sensor == filter_ ? chosen_.tallies : tally_filtered(backend, *sample_, any_sensor, false).tallies,
             all_.weight);
    }
}

Range Shown::natural_span() const {
    const float start = min(sample_->first_birth, time_quantile(all_.end_times, 0.01));
    const auto after = [&](double fraction) { return time_quantile(all_.end_times, fraction) - start; };
    // A slow scintillation tail would leave the flight itself a sliver of the slider.
    const auto hits_after = [&](double fraction) {
        return time_quantile(all_.tallies.details.hit_times, fraction) - start;
    };
    const float length =
        std::max({min(1.15f * after(0.95), 5 * after(0.3)), min(1.15f * hits_after(0.9), 3 * hits_after(0.2)), 1e-3f});
    const float grain = std::pow(10.0f, std::floor(std::log10(length)) - 1);
    return {grain * std::floor(start / grain + 0.5f), grain * std::ceil((start + length) / grain)};
}

float Shown::telling_moment() const {
    const Range span = natural_span();
    if (all_.tallies.hits > 0 && !all_.tallies.sensor_hits.empty()) {
        // Most of the sensors that will be lit are, and some light is still on its way. Light that arrives all at once
        // would lie over its sensors then, so it is shown just after.
        const auto hits_by = [&](double fraction) { return time_quantile(all_.tallies.details.hit_times, fraction); };
        const bool at_once = hits_by(0.7) - hits_by(0.2) < 0.05f * (hits_by(0.7) - span.low);
        return at_once ? min(std::lerp(span.low, hits_by(0.7), 1.03f), span.high)
                       : min(hits_by(0.6), std::lerp(span.low, span.high, 0.85f));
    }
    const float early = time_quantile(all_.end_times, 0.1), middling = time_quantile(all_.end_times, 0.4);
    // Light that all ends at once is shown just before it does.
    const bool sudden = middling - early < 0.1f * (middling - span.low);
    return min(sudden ? std::lerp(span.low, early, 0.85f) : middling, std::lerp(span.low, span.high, 0.7f));
}

Range Shown::wavelength_span() const {
    constexpr float kGrain = 50;
    Range span{min(400.0f, sample_->shortest_birth), 700};
    for (std::size_t nm = 1; nm < all_.end_wavelengths.size(); ++nm) {
        if (all_.end_wavelengths[nm] > 0) span = {min(span.low, float(nm)), max(span.high, float(nm))};
    }
    return {kGrain * std::floor(span.low / kGrain), kGrain * std::ceil(span.high / kGrain)};
}

double Shown::commonest_wavelength() const {
    const std::vector<std::uint64_t>& bins =
        all_.tallies.hits > 0 ? all_.tallies.details.hit_wavelengths : all_.end_wavelengths;
    return bins.empty() ? 0 : double(std::ranges::max_element(bins) - bins.begin());
}

Colouring Shown::colouring(LightColour by) const {
    Colouring colouring{by, natural_span()};
    for (std::size_t i = 0; i < kCategories; ++i) {
        colouring.histories[i] = i < histories_.size() ? histories_[i].history.key : Filter::kAnyHistory;
    }
    return colouring;
}

}  // namespace lucerna::ui
