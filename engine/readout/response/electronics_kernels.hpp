// From pulses to waveforms, digits and the trigger.
#pragma once

#include "readout/response/pulse_kernels.hpp"
#include "transport/settings.hpp"

namespace lucerna {

struct RecordDigit {
    double time;
    float charge;
    std::uint32_t record;
};

/// For each sample of each record, in ADC counts. A group with a shorter window than the longest ends in NaN.
struct SampleWaveforms {
    Records records;
    OrderedPulses ordered;
    std::size_t length;
    Span<float> samples;

    LUCERNA_HD void operator()(std::size_t i) const {
        const std::size_t record = i / length, sample = i % length, count = ordered.count(record);
        const ElectronicsModel& model = records.group(record).electronics;
        const double time = records.window_start(record) + double(sample) * model.sample_time;
        float sum = 0;
        for (std::size_t k = first_not(
                 count, [&](std::size_t at) { return time - ordered.at(record, at).time >= model.shape.end; });
             k < count; ++k) {
            const Pulse& pulse = ordered.at(record, k);
            const auto since = float(time - pulse.time);
            if (since <= model.shape.begin) break;
            sum += pulse.charge * model.shape.at(records.tables.points, since);
        }
        float level = model.baseline + model.area * sum;
        if (model.noise > 0) level += model.noise * records.random(record, Records::kNoiseStreams | sample).gaussian();
        samples[i] = sample < model.samples ? clamp(std::rint(level), 0.0f, model.highest) : NAN;
    }
};

/// For each record. Like MakePulses, it runs twice.
struct MakeDigits {
    Records records;
    OrderedPulses ordered;
    std::size_t length;
    Span<const float> samples;
    Span<std::uint64_t> starts;
    Span<RecordDigit> digits;

    LUCERNA_HD void operator()(std::size_t record) const {
        const ElectronicsModel& model = records.group(record).electronics;
        std::uint64_t count = 0;
        const auto add = [&](double time, float charge) {
            if (model.time_step > 0) time = model.time_step * std::rint(time / model.time_step);
            if (!digits.empty()) digits[starts[record] + count] = {time, charge, std::uint32_t(record)};
            ++count;
        };
        if (model.digitiser == Electronics::Digitiser::gate) {
            sum_pulses(record, model, add);
        } else {
            read_waveform(record, model, add);
        }
        if (digits.empty()) starts[record] = count;
    }

private:
    template <class Add>
    LUCERNA_HD void sum_pulses(std::size_t record, const ElectronicsModel& model, const Add& add) const {
        double ready = -HUGE_VAL;
        for (std::size_t i = 0, count = ordered.count(record); i < count;) {
            const Pulse& first = ordered.at(record, i++);
            if (!records.counts(first) || first.time < ready) continue;
            double charge = first.charge;
            for (; i < count && ordered.at(record, i).time <= first.time + model.gate; ++i)
                charge += records.counts(ordered.at(record, i)) ? ordered.at(record, i).charge : 0;
            if (charge < model.threshold) continue;
            add(first.time, float(charge));
            ready = first.time + model.gate + model.dead_time;
        }
    }

    template <class Add>
    LUCERNA_HD void read_waveform(std::size_t record, const ElectronicsModel& model, const Add& add) const {
        const float* const level = &samples[record * length];
        const auto crossing = [level](std::uint32_t after, float height) {
            return after == 0 || level[after - 1] >= height
                       ? double(after)
                       : after - double((level[after] - height) / (level[after] - level[after - 1]));
        };
        const std::uint32_t measured = min(model.baseline_samples, model.samples);
        double sum = 0;
        for (std::uint32_t i = 0; i < measured; ++i) sum += level[i];
        const float baseline = measured > 0 ? float(sum / measured) : model.baseline,
                    threshold = baseline + model.sample_threshold;
        // No sample is in two gates.
        for (std::uint32_t i = 1, free = 0; i < model.samples; ++i) {
            if (level[i] < threshold || level[i - 1] >= threshold) continue;
            const std::uint32_t begin = max(i - min(i, model.lead_samples), free),
                                end = i + min(model.gate_samples, model.samples - i);
            float peak = 0;
            sum = 0;
            for (std::uint32_t k = begin; k < end; ++k) {
                sum += level[k] - baseline;
                peak = max(peak, level[k] - baseline);
            }
            double place = crossing(i, threshold);
            if (model.digitiser == Electronics::Digitiser::constant_fraction) {
                const float height = baseline + model.fraction * peak;
                std::uint32_t k = i;
                while (k + 1 < end && level[k] < height) ++k;
                while (k > begin && level[k - 1] >= height) --k;
                place = crossing(k, height);
            }
            add(records.window_start(record) + place * model.sample_time, float(sum * model.sample_time / model.area));
            free = end;
            i = std::uint32_t(min(end + std::ceil(model.dead_time / model.sample_time), double(model.samples))) - 1;
        }
    }
};

/// For each digit, in order of event and time: whether enough sensors have one in the window that it ends.
struct FindTriggers {
    Records records;
    Span<const RecordDigit> digits;
    Span<const std::uint32_t> order;
    double window;

    LUCERNA_HD void operator()(std::size_t i) const {
        const RecordDigit last = digits[order[i]];
        const std::uint32_t event = records.event_of(last.record);
        std::uint32_t sensors = 0;
        for (std::size_t k = i + 1; k-- > 0 && sensors < records.trigger_sensors;) {
            const std::uint32_t at = order[k];
            if (records.event_of(digits[at].record) != event || digits[at].time < last.time - window) break;
            // A sensor counts by its first digit in the window.
            if (at == 0 || digits[at - 1].record != digits[at].record || digits[at - 1].time < last.time - window)
                ++sensors;
        }
        if (sensors == records.trigger_sensors) atomic_max(records.sums[event].trigger_time, earliness(last.time));
    }
};

/// For each digit.
struct MarkDigits {
    Records records;
    Span<const RecordDigit> digits;
    Span<std::uint8_t> flags;

    LUCERNA_HD void operator()(std::size_t i) const {
        const RecordDigit digit = digits[i];
        flags[i] = records.is_recorded(digit.record) ? 1 : 0;
        if (flags[i] == 0) return;
        ResponseSums& sums = records.sums[records.event_of(digit.record)];
        atomic_count(sums.digits);
        atomic_add(sums.charge, std::uint64_t(std::llrint(digit.charge / ResponseSums::kChargeUnit)));
        atomic_max(sums.first_time, earliness(digit.time));
    }
};

struct WriteDigits {
    Records records;
    Span<const RecordDigit> digits;
    Span<const std::uint32_t> chosen;
    Span<DigitRow> rows;

    LUCERNA_HD void operator()(std::size_t i) const {
        const RecordDigit digit = digits[chosen[i]];
        rows[i] = {double(records.channel(digit.record).id), digit.time, digit.charge};
    }
};

/// For each record.
struct MarkWaveforms {
    Records records;
    OrderedPulses ordered;
    Span<const std::uint64_t> digit_starts;
    Span<std::uint8_t> flags;

    LUCERNA_HD void operator()(std::size_t record) const {
        bool is_kept = records.group(record).electronics.keep_empty || digit_starts[record + 1] > digit_starts[record];
        for (std::size_t i = 0; i < ordered.count(record) && !is_kept; ++i)
            is_kept = ordered.at(record, i).charge > 0 && records.is_in_window(record, ordered.at(record, i).time);
        flags[record] = is_kept && records.is_recorded(record) ? 1 : 0;
        if (flags[record] != 0) atomic_count(records.sums[records.event_of(record)].waveforms);
    }
};

/// For each number of each row.
struct WriteWaveforms {
    Records records;
    std::size_t length;
    Span<const float> samples;
    Span<const std::uint32_t> chosen;
    Span<float> rows;

    LUCERNA_HD void operator()(std::size_t i) const {
        const std::size_t record = chosen[i / (kWaveformHead + length)], column = i % (kWaveformHead + length);
        const double start = records.window_start(record);
        rows[i] = column == 0   ? float(records.channel(record).id)
                  : column == 1 ? float(start)
                  : column == 2 ? float(start - float(start))
                  : column == 3 ? float(records.group(record).electronics.sample_time)
                                : samples[record * length + column - kWaveformHead];
    }
};

}  // namespace lucerna
