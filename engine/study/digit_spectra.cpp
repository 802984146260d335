#include "study/digit_spectra.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "run/event_loop.hpp"

namespace lucerna {

void DigitSpectrum::choose_outputs(RunSettings& settings) const {
    if (next_ == nullptr) settings.save = {};
    if (pair_) settings.save.add(Array::digit);
    if (next_ != nullptr) next_->choose_outputs(settings);
}

void DigitSpectrum::begin_run(const RunPlan& plan, EventResult& resumed) {
    has_trigger_ = plan.setup.run.response.trigger_sensors > 0;
    for (std::size_t i = 0; pair_ && i < 2; ++i) {
        if (std::ranges::count(plan.scene.sensors().list(), (*pair_)[i], &Sensor::id) == 0)
            throw InputError("{} has no sensor {}; sensors.csv lists the ids", plan.scene.detector().file, (*pair_)[i]);
    }
    if (next_ != nullptr) next_->begin_run(plan, resumed);
    if (resumed.event_hits.count > 0)
        throw InputError(
            "the run has a checkpoint, whose events the spectrum would lack; finish it with 'lucerna run' first");
}

ArraySink& DigitSpectrum::begin_events(std::span<const EventInput> inputs) {
    if (next_ != nullptr) sink_ = &next_->begin_events(inputs);
    digits_.clear();
    return *this;
}

void DigitSpectrum::write(Array array, std::span<const std::byte> rows) {
    if (sink_ != nullptr) sink_->write(array, rows);
    const std::span digits(reinterpret_cast<const DigitRow*>(rows.data()), rows.size() / sizeof(DigitRow));
    if (array == Array::digit && pair_) digits_.insert(digits_.end(), digits.begin(), digits.end());
}

void DigitSpectrum::end_events(std::span<const EventInput> inputs, const EventResult& result) {
    if (next_ != nullptr) next_->end_events(inputs, result);
    std::size_t first = 0;
    for (const EventTotals& event : result.events) {
        if (has_trigger_ && !std::isfinite(event.response.trigger_time)) continue;
        if (!pair_) {
            values_.push_back(event.response.charge);
            continue;
        }
        std::array<DigitRow, 2> largest{};
        for (const DigitRow& digit :
             std::span(digits_).subspan(std::exchange(first, first + event.response.digits), event.response.digits)) {
            for (std::size_t i = 0; i < 2; ++i)
                largest[i] = digit.sensor_id == (*pair_)[i] && digit.charge > largest[i].charge ? digit : largest[i];
        }
        if (largest[0].charge > 0 && largest[1].charge > 0) values_.push_back(largest[1].time - largest[0].time);
    }
}

void DigitSpectrum::end_run(const EventResult& total) {
    if (next_ != nullptr) next_->end_run(total);
}

Distribution distribution_of(std::vector<double> values, std::size_t bins) {
    std::ranges::sort(values);
    const auto quantile = [&](double fraction) {
        return values[std::size_t(fraction * double(values.size() - 1) + 0.5)];
    };
    const double spread = quantile(0.75) - quantile(0.25), reach = spread > 0 ? 6 * spread : HUGE_VAL;
    const double low = max(values.front(), quantile(0.25) - reach),
                 high = max(min(values.back(), quantile(0.75) + reach), low + 1e-3);
    constexpr double kWidthOverQuartiles = 1.7456;
    Distribution found{.median = quantile(0.5), .width = kWidthOverQuartiles * spread};
    found.counts.resize(clamp(std::size_t(2 * std::sqrt(double(values.size()))), std::size_t{1}, bins));
    const auto count = double(found.counts.size());
    for (std::size_t i = 0; i <= found.counts.size(); ++i)
        found.edges.push_back(std::lerp(low, high, double(i) / count));
    for (const double value : values) {
        if (value < low || value > high) {
            ++found.beyond;
        } else {
            ++found.counts[std::size_t(min((value - low) / (high - low) * count, count - 1))];
        }
    }
    return found;
}

}  // namespace lucerna
