#include "view/signals.hpp"

#include <map>

#include "readout/response/tables.hpp"
#include "setup/settings.hpp"

namespace lucerna::view {
namespace {

class SignalSink final : public ArraySink {
public:
    SignalSink(const Scene& scene, SensorRow traced, std::size_t waveform_points)
        : traced_(traced), waveform_points_(waveform_points) {
        for (const Sensor& sensor : scene.sensors().list()) rows_.emplace(sensor.id, SensorRow(rows_.size()));
        signals.charges.resize(scene.sensors().list().size());
        signals.first_times.resize(signals.charges.size(), HUGE_VAL);
    }

    void write(Array array, std::span<const std::byte> rows) override {
        if (array == Array::digit) add_digits(as<DigitRow>(rows));
        if (array == Array::waveform) add_waveforms(as<float>(rows));
        for (const Photon& hit : as<Photon>(array == Array::hit ? rows : rows.first(0))) {
            if (hit.identity() != kNoIdentity && row_of(id_of(hit.identity())) == traced_)
                signals.trace.hit_times.push_back(hit.time);
        }
    }

    Signals signals;

private:
    template <class Row>
    static std::span<const Row> as(std::span<const std::byte> rows) {
        return {reinterpret_cast<const Row*>(rows.data()), rows.size() / sizeof(Row)};
    }

    SensorRow row_of(double id) const {
        const auto found = rows_.find(std::uint32_t(id));
        return found != rows_.end() ? found->second : kNoSensor;
    }

    void add_digits(std::span<const DigitRow> digits) {
        for (const DigitRow& digit : digits) {
            const SensorRow row = row_of(digit.sensor_id);
            if (row == kNoSensor) continue;
            signals.charges[row] += digit.charge;
            signals.first_times[row] = min(signals.first_times[row], digit.time);
        }
    }

    /// A row has the sensor's id, its start in two parts, the time between samples, and then the samples.
    void add_waveforms(std::span<const float> numbers) {
        for (; !numbers.empty(); numbers = numbers.subspan(waveform_points_)) {
            if (row_of(numbers[0]) != traced_) continue;
            for (std::size_t i = kWaveformHead; i < waveform_points_ && !std::isnan(numbers[i]); ++i) {
                signals.trace.times.push_back(double(numbers[1]) + numbers[2] + double(i - kWaveformHead) * numbers[3]);
                signals.trace.voltages.push_back(numbers[i]);
            }
        }
    }

    SensorRow traced_;
    std::size_t waveform_points_;
    std::map<std::uint32_t, SensorRow> rows_;
};

}  // namespace

Signals signals_of(Simulation& simulation, const EventSample& sample, SensorRow row, Progress& progress) {
    const Scene& scene = *sample.scene;
    RunSettings settings = sample.settings;
    settings.response = simulation.settings().run.response;
    settings.response.trigger_sensors = 0;
    settings.details = false;
    settings.time_origin = 0;
    settings.save = {Array::digit};
    if (row != kNoSensor) settings.save = {Array::digit, Array::hit, Array::waveform};
    for (ResponseGroup& group : settings.response.groups) group.electronics.keep_empty = true;

    SignalSink sink(scene, row, points_in(Array::waveform, settings));
    progress.start(sample.input->count());
    simulation.runner().run(*sample.input, settings, sink, progress);
    if (row == kNoSensor) return sink.signals;

    for (const ResponseChannel& channel : compile_response(scene, settings, SIZE_MAX).channels) {
        if (channel.id != scene.sensors()[row].id) continue;
        const Electronics& electronics = settings.response.groups[channel.group].electronics;
        for (double& voltage : sink.signals.trace.voltages)
            voltage = voltage * electronics.range_mv / std::ldexp(1.0, int(electronics.bits)) - electronics.baseline_mv;
    }
    return sink.signals;
}

Signals signals_of(const StoredEvent& stored, const Scene& scene) {
    SignalSink sink(scene, kNoSensor, 0);
    if (!stored.has(Array::digit)) return sink.signals;
    stored.open(Array::digit).for_each_chunk<DigitRow>([&](std::uint64_t, std::span<const DigitRow> digits) {
        sink.write(Array::digit, std::as_bytes(digits));
    });
    return sink.signals;
}

}  // namespace lucerna::view
