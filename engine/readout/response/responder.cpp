#include "readout/response/responder.hpp"

#include <algorithm>

#include "core/algorithms.hpp"
#include "core/error.hpp"
#include "readout/response/channels.hpp"
#include "readout/response/electronics_kernels.hpp"
#include "readout/response/tables.hpp"

namespace lucerna {
namespace {

/// Events are taken a few at a time, with about so many records, dark counts or sixteenths of their samples for each
/// thread or multiprocessor.
constexpr double kItemsPerWorker = 1 << 16;

/// Counts differ a little from batch to batch, and should not each cost an allocation.
template <class T>
Span<T> room_in(Buffer<T>& buffer, std::size_t size) {
    if (size * sizeof(T) > buffer.held_bytes()) buffer.resize(size + size / 8);
    buffer.resize(size);
    return buffer.span();
}

}  // namespace

class Responder::Work {
public:
    Work(Backend& backend, const Scene& scene, const RunSettings& settings)
        : backend_(backend), response_(settings.response), has_waveforms_(needs_waveforms(settings)) {
        const ResponseTables tables = compile_response(scene, settings, backend.free_bytes());
        groups_.upload(tables.groups);
        channels_.upload(tables.channels);
        points_.upload(tables.points);
        host_channels_ = tables.channels;
        const auto channels = double(channels_.size());
        const double items =
            std::max({channels, tables.dark_pulses, has_waveforms_ ? channels * double(response_.samples()) / 16 : 0});
        events_at_once_ = std::size_t(max(kItemsPerWorker * backend.workers() / items, 1.0));
    }

private:
    friend Responder;

    ResponseView view() const { return {groups_.span(), channels_.span(), points_.span()}; }
    OrderedPulses ordered() { return {pulses_.span(), pulse_order_.span(), pulse_starts_.span()}; }

    void finish(std::span<const EventInput> inputs, const RunSettings& settings, ArraySink& sink,
                std::span<EventTotals> totals, const Progress& progress) {
        if (hits_.size() > kNone)
            throw InputError("{} hits are too many for the response of one event; use more events of fewer photons",
                             hits_.size());
        algorithms_.sort(hit_keys_.span(), room_in(hit_order_, hits_.size()));
        std::vector<ResponseEvent> events;
        for (const EventInput& input : inputs) events.push_back({input.start_time(), input.number});
        events_.upload(events);
        room_in(sums_, events.size());
        sums_.fill_bytes(0);
        for (std::size_t first = 0; first < events.size(); first += events_at_once_) {
            progress.check();
            const std::size_t count = min(events_at_once_, events.size() - first);
            const Records records{view(), events_.span().slice(first, count), sums_.span().slice(first, count),
                                  settings.seed, response_.trigger_sensors};
            make_pulses(records, first);
            make_digits(records);
            deliver(records, settings, sink, progress);
        }
        for (std::size_t i = 0; const ResponseSums& sums : sums_.download()) {
            totals[i++].response = {sums.pulses,
                                    sums.digits,
                                    sums.waveforms,
                                    double(std::int64_t(sums.charge)) * ResponseSums::kChargeUnit,
                                    from_earliness(sums.first_time),
                                    from_earliness(sums.trigger_time),
                                    sums.hits_outside};
        }
    }

    template <class Item>
    void sort(Span<const Item> items, std::size_t records_in_one, Buffer<std::uint32_t>& order) {
        const Span<std::uint64_t> keys = room_in(keys_, items.size);
        const Span<std::uint32_t> by_time = room_in(places_, items.size);
        backend_.for_each(items.size, MakeOrderKeys<Item>{items, {}, 1, keys});
        algorithms_.sort(keys, by_time);
        backend_.for_each(items.size, MakeOrderKeys<Item>{items, by_time, std::uint32_t(records_in_one), keys});
        algorithms_.sort(keys, room_in(order, items.size));
        backend_.for_each(items.size, ComposeOrders{by_time, order.span()});
    }

    /// Runs a kernel that first counts, and then writes to its member `out`.
    template <class Kernel, class Item>
    void count_then_write(std::size_t records, Kernel kernel, Span<Item> Kernel::* out, Buffer<Item>& items) {
        backend_.fill(&kernel.starts.data[records], 0, sizeof(std::uint64_t));
        backend_.for_each(records, kernel);
        const std::uint64_t count = algorithms_.sum_before(kernel.starts);
        if (const std::uint32_t record = too_many_.download()[0]; record != kNone || count > INT32_MAX) refuse(record);
        kernel.*out = room_in(items, count);
        if (count > 0) backend_.for_each(records, kernel);
    }

    [[noreturn]] void refuse(std::uint32_t record) const {
        if (record == kNone)
            throw InputError(
                "the events have more pulses than can be numbered; use fewer photons, or lower run.max_slot");
        const ResponseChannel& channel = host_channels_[record % host_channels_.size()];
        throw InputError(
            "sensor {} has over {} pulses in one event; use more events of fewer photons, or lower the crosstalk or "
            "the afterpulses of {}",
            channel.id, kMaxSensorPulses, response_label(response_, channel.group));
    }

    void make_pulses(const Records& records, std::size_t first_event) {
        too_many_.fill_bytes(0xff);
        count_then_write(
            records.size(),
            MakePulses{records, hits_.span(), hit_keys_.span(), hit_order_.span(), first_event * channels_.size(),
                       has_waveforms_, kMaxSensorPulses, room_in(pulse_starts_, records.size() + 1), too_many_.span()},
            &MakePulses::pulses, pulses_);
        sort<Pulse>(pulses_.span(), 1, pulse_order_);
        if (std::ranges::count(response_.groups, ResponseGroup::Kind::sipm, &ResponseGroup::kind) == 0) return;
        room_in(places_, 2 * pulses_.size());
        places_.fill_bytes(0xff);
        backend_.for_each(records.size(), RecoverCells{records, ordered(), places_.span()});
    }

    void make_digits(const Records& records) {
        const std::size_t length = has_waveforms_ ? response_.samples() : 0;
        backend_.for_each(records.size() * length,
                          SampleWaveforms{records, ordered(), length, room_in(samples_, records.size() * length)});
        count_then_write(
            records.size(),
            MakeDigits{records, ordered(), length, samples_.span(), room_in(digit_starts_, records.size() + 1)},
            &MakeDigits::digits, digits_);
        if (records.trigger_sensors == 0) return;
        sort<RecordDigit>(digits_.span(), channels_.size(), digit_order_);
        backend_.for_each(digits_.size(),
                          FindTriggers{records, digits_.span(), digit_order_.span(), response_.trigger_window});
    }

    void deliver(const Records& records, const RunSettings& settings, ArraySink& sink, const Progress& progress) {
        // Each kind is marked, which also counts it. `write(chosen, rows)` is called if it is saved.
        const auto send = [&](Array array, const auto& write) {
            if (!settings.save.has(array)) return;
            const Span<std::uint32_t> places = room_in(places_, flags_.size());
            const std::size_t count = algorithms_.select(flags_.span(), places),
                              row_bytes = format_of(array, settings).row_bytes;
            write(places.slice(0, count), room_in(rows_, count * row_bytes).data);
            backend_.finish();
            downloader_.send({{array, rows_.span(), row_bytes}}, sink, progress, false);
            downloader_.wait();
        };
        using Chosen = Span<const std::uint32_t>;
        backend_.for_each(pulses_.size(), MarkPulses{records, ordered(), room_in(flags_, pulses_.size())});
        send(Array::pulse, [&](Chosen chosen, std::byte* rows) {
            backend_.for_each(
                chosen.size, WritePulses{records, ordered(), chosen, {reinterpret_cast<PulseRow*>(rows), chosen.size}});
        });
        backend_.for_each(digits_.size(), MarkDigits{records, digits_.span(), room_in(flags_, digits_.size())});
        send(Array::digit, [&](Chosen chosen, std::byte* rows) {
            backend_.for_each(
                chosen.size,
                WriteDigits{records, digits_.span(), chosen, {reinterpret_cast<DigitRow*>(rows), chosen.size}});
        });
        if (!settings.save.has(Array::waveform)) return;
        backend_.for_each(records.size(),
                          MarkWaveforms{records, ordered(), digit_starts_.span(), room_in(flags_, records.size())});
        send(Array::waveform, [&](Chosen chosen, std::byte* rows) {
            const std::size_t numbers = chosen.size * points_in(Array::waveform, settings);
            backend_.for_each(
                numbers,
                WriteWaveforms{
                    records, response_.samples(), samples_.span(), chosen, {reinterpret_cast<float*>(rows), numbers}});
        });
    }

    Backend& backend_;
    ResponseSettings response_;
    bool has_waveforms_;
    std::size_t events_at_once_ = 1;
    std::vector<ResponseChannel> host_channels_;
    Algorithms algorithms_{backend_};
    AsyncDownloader downloader_{backend_};
    Buffer<GroupModel> groups_{backend_};
    Buffer<ResponseChannel> channels_{backend_};
    Buffer<Vec2> points_{backend_};

    // Of the batch.
    Buffer<SensorHit> hits_{backend_};
    Buffer<std::uint64_t> hit_keys_{backend_};
    Buffer<std::uint32_t> hit_order_{backend_};
    Buffer<ResponseEvent> events_{backend_};
    Buffer<ResponseSums> sums_{backend_};

    // Of the events in hand.
    Buffer<Pulse> pulses_{backend_};
    Buffer<RecordDigit> digits_{backend_};
    Buffer<float> samples_{backend_};
    Buffer<std::uint64_t> pulse_starts_{backend_}, digit_starts_{backend_}, keys_{backend_};
    Buffer<std::uint32_t> pulse_order_{backend_}, digit_order_{backend_}, places_{backend_}, too_many_{backend_, 1};
    Buffer<std::uint8_t> flags_{backend_};
    Buffer<std::byte> rows_{backend_};
};

Responder::Responder(Backend& backend, const Scene& scene, const RunSettings& settings)
    : work_(std::make_unique<Work>(backend, scene, settings)) {}

Responder::~Responder() = default;

bool Responder::serves(const RunSettings& settings) const {
    return work_->response_ == settings.response && work_->has_waveforms_ == needs_waveforms(settings) &&
           settings.hit_mask.bits == 0;
}

void Responder::begin_batch() {
    work_->hits_.resize(0);
    work_->hit_keys_.resize(0);
}

void Responder::add(Span<const Photon> hits, Span<const HitStamp> stamps) {
    work_->backend_.for_each(hits.size, TakeHits{work_->view(), hits, stamps, work_->hits_.extend(hits.size),
                                                 work_->hit_keys_.extend(hits.size)});
}

void Responder::add(std::span<const Photon> hits, std::span<const double> times, std::uint32_t event) {
    if (hits.size() != times.size()) throw InputError("the hits and their times differ in length; run them again");
    std::vector<HitStamp> stamps;
    for (const double time : times) stamps.push_back({time, event});
    const Buffer<Photon> their_hits(work_->backend_, hits);
    const Buffer<HitStamp> their_stamps(work_->backend_, stamps);
    add(their_hits.span(), their_stamps.span());
    work_->backend_.finish();
}

void Responder::finish(std::span<const EventInput> inputs, const RunSettings& settings, ArraySink& sink,
                       std::span<EventTotals> events, const Progress& progress) {
    work_->finish(inputs, settings, sink, events, progress);
}

std::size_t Responder::held_bytes() const {
    const Work& work = *work_;
    const auto sum = [](const auto&... parts) { return (parts.held_bytes() + ...); };
    return sum(work.algorithms_, work.hits_, work.hit_keys_, work.hit_order_, work.pulses_, work.digits_, work.samples_,
               work.pulse_starts_, work.digit_starts_, work.keys_, work.pulse_order_, work.digit_order_, work.places_,
               work.flags_, work.rows_);
}

}  // namespace lucerna
