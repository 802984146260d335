// From hits to pulses. A "record" is all that one sensor sees in one event; records are numbered event by event.
#pragma once

#include "optics/bulk.hpp"
#include "readout/response/model.hpp"
#include "readout/tally_kernels.hpp"

namespace lucerna {

struct ResponseEvent {
    double start;
    std::uint32_t number;
};

/// The sums of one event.
struct ResponseSums {
    static constexpr double kChargeUnit = 0x1p-16;

    std::uint64_t pulses, digits, waveforms, hits_outside;
    std::uint64_t charge;                    ///< in kChargeUnit, as a two's complement
    std::uint64_t first_time, trigger_time;  ///< their earliness()
};

struct SensorHit {
    double time;
    std::uint32_t cell;  ///< kNone if it is to be drawn
};

/// Every pulse that a SiPM could make if its cells were all recovered is made, and those that it does not make are
/// then given no charge. So the number of them is known before their order in time.
struct Pulse {
    double time;
    float charge;
    std::uint32_t record;
    std::uint32_t cell;    ///< kNone beyond the edge
    std::uint32_t parent;  ///< within its record; kNone for a hit or a dark count
    float chance;          ///< a uniform draw; once its cell has been looked at, how far that had recovered
    PulseOrigin origin;
    bool from_dark;
};

/// The first place below `count` of which `is_before` is false.
template <class IsBefore>
LUCERNA_HD std::size_t first_not(std::size_t count, const IsBefore& is_before) {
    std::size_t low = 0, high = count;
    while (low < high) {
        const std::size_t middle = (low + high) / 2;
        if (is_before(middle)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/// The records of some events.
struct Records {
    /// A record has a stream for each pulse, one for its dark counts, and one for each sample.
    static constexpr std::uint64_t kDarkStream = std::uint64_t{1} << 39, kNoiseStreams = std::uint64_t{1} << 38;

    ResponseView tables;
    Span<const ResponseEvent> events;
    Span<ResponseSums> sums;
    std::uint64_t seed;
    std::uint32_t trigger_sensors;

    LUCERNA_HD std::size_t size() const { return events.size * tables.channels.size; }
    LUCERNA_HD std::uint32_t event_of(std::size_t record) const {
        return std::uint32_t(record) / std::uint32_t(tables.channels.size);
    }
    LUCERNA_HD const ResponseChannel& channel(std::size_t record) const {
        return tables.channels[std::uint32_t(record) % std::uint32_t(tables.channels.size)];
    }
    LUCERNA_HD const GroupModel& group(std::size_t record) const { return tables.groups[channel(record).group]; }
    LUCERNA_HD double window_start(std::size_t record) const {
        return events[event_of(record)].start + group(record).electronics.window_start;
    }
    LUCERNA_HD bool is_in_window(std::size_t record, double time) const {
        const double since = time - window_start(record);
        return since >= 0 && since < group(record).electronics.window;
    }
    /// Whether it is among the results. Dark counts outside the window only shape what is within.
    LUCERNA_HD bool counts(const Pulse& pulse) const {
        return pulse.charge > 0 && (!pulse.from_dark || is_in_window(pulse.record, pulse.time));
    }
    LUCERNA_HD bool is_recorded(std::size_t record) const {
        return trigger_sensors == 0 || sums[event_of(record)].trigger_time != 0;
    }
    /// No photon's seed has its highest bit set.
    LUCERNA_HD Random random(std::size_t record, std::uint64_t stream) const {
        return {seed | std::uint64_t{1} << 63, events[event_of(record)].number,
                std::uint64_t(channel(record).id) << 40 | stream};
    }
};

/// For each hit. Its key is its record among all the events of a batch, or the highest if no sensor responds to it.
struct TakeHits {
    ResponseView tables;
    Span<const Photon> photons;
    Span<const HitStamp> stamps;
    Span<SensorHit> hits;
    Span<std::uint64_t> keys;

    LUCERNA_HD void operator()(std::size_t i) const {
        const SensorId id = id_of(photons[i].identity());
        const std::size_t place =
            first_not(tables.channels.size, [&](std::size_t k) { return tables.channels[k].id < id; });
        const bool responds = place < tables.channels.size && tables.channels[place].id == id;
        keys[i] = responds ? stamps[i].event * tables.channels.size + place : ~std::uint64_t{0};
        hits[i] = {stamps[i].time, responds ? cell_at(tables.channels[place], photons[i].position) : kNone};
    }

    LUCERNA_HD static std::uint32_t cell_at(const ResponseChannel& channel, Vec3 position) {
        if (max_abs(channel.column_axis) == 0) return kNone;
        const auto along = [&](Vec3 axis, std::uint32_t cells) {
            return min(std::uint32_t(max(dot(position - channel.corner, axis), 0.0f)), cells - 1);
        };
        return along(channel.row_axis, channel.rows) * channel.columns + along(channel.column_axis, channel.columns);
    }
};

/// For each record. It runs twice with the same random numbers: to count the pulses, and then to make them.
struct MakePulses {
    Records records;
    Span<const SensorHit> hits;
    Span<const std::uint64_t> hit_keys;  ///< sorted
    Span<const std::uint32_t> hit_order;
    std::uint64_t first_key;
    bool has_waveforms;
    std::uint64_t most;
    Span<std::uint64_t> starts;  ///< gets the counts; and for the second run, holds their sums
    Span<std::uint32_t> too_many;
    Span<Pulse> pulses;  ///< empty for the first

    LUCERNA_HD void operator()(std::size_t record) const {
        const bool makes = !pulses.empty();
        if (makes && starts[record] == starts[record + 1]) return;
        const SensorModel& model = records.group(record).sensor;
        Pulse* const own = makes ? &pulses[starts[record]] : nullptr;
        std::uint64_t count = add_hits(record, own);
        count = add_dark_counts(record, model, count, own);
        if (makes || model.afterpulses > 0 || model.crosstalk > 0) {
            for (std::uint32_t i = 0; i < count && count <= most; ++i) {
                Random random = records.random(record, i);
                const Offspring offspring = draw_offspring(model, random);
                if (makes) complete(model, own, i, std::uint32_t(count), offspring, random);
                count += offspring.crosstalk + offspring.afterpulses;
            }
        }
        if (!makes) starts[record] = count;
        if (count > most) atomic_min(too_many[0], std::uint32_t(record));
    }

private:
    struct Offspring {
        std::uint32_t crosstalk, afterpulses;
    };

    LUCERNA_HD std::uint64_t add_hits(std::size_t record, Pulse* own) const {
        const auto first_from = [&](std::uint64_t key) {
            return first_not(hit_keys.size, [&](std::size_t i) { return hit_keys[i] < key; });
        };
        const std::size_t first = first_from(first_key + record), count = first_from(first_key + record + 1) - first;
        std::uint64_t outside = 0;
        for (std::size_t i = 0; own != nullptr && i < count; ++i) {
            const SensorHit hit = hits[hit_order[first + i]];
            own[i] = {hit.time, 0, std::uint32_t(record), hit.cell, kNone, 0, PulseOrigin::photon, false};
            outside += records.is_in_window(record, hit.time) ? 0 : 1;
        }
        if (outside > 0 && (has_waveforms || records.group(record).sensor.dark_rate > 0))
            atomic_add(records.sums[records.event_of(record)].hits_outside, outside);
        return count;
    }

    LUCERNA_HD std::uint64_t add_dark_counts(std::size_t record, const SensorModel& model, std::uint64_t count,
                                             Pulse* own) const {
        if (model.dark_rate == 0) return count;
        Random random = records.random(record, Records::kDarkStream);
        const double start = records.window_start(record), window = records.group(record).electronics.window;
        for (double time = -model.dark_lead; (time += random.exponential() / model.dark_rate) < window; ++count) {
            if (own != nullptr)
                own[count] = {start + time, 0, std::uint32_t(record), kNone, kNone, 0, PulseOrigin::dark, true};
        }
        return count;
    }

    LUCERNA_HD static Offspring draw_offspring(const SensorModel& model, Random& random) {
        const float u = random.uniform(), v = random.uniform();
        if (!model.is_sipm) return {0, v < model.afterpulses ? 1U : 0U};
        return {poisson_count(model.crosstalk, u, random), poisson_count(model.afterpulses, v, random)};
    }

    /// Gives a pulse its time and its charge, and puts its offspring from `next` on.
    LUCERNA_HD void complete(const SensorModel& model, Pulse* own, std::uint32_t index, std::uint32_t next,
                             Offspring offspring, Random& random) const {
        const Span<const Vec2> points = records.tables.points;
        Pulse pulse = own[index];
        const ResponseChannel& channel = records.channel(pulse.record);
        pulse.charge = model.charge.draw(points, random);
        pulse.chance = random.uniform();
        if (pulse.origin == PulseOrigin::photon) {
            const float kind = random.uniform();
            float delay = channel.offset + model.transit.draw(points, random);
            if (kind < model.early_share) {
                pulse.origin = PulseOrigin::early;
                pulse.charge *= model.early_charge;
                delay += model.early_time;
            } else if (kind < model.early_share + model.late_share) {
                pulse.origin = PulseOrigin::late;
                delay += model.late_delay.draw(points, random);
            }
            pulse.time += delay;
        }
        if (model.is_sipm && pulse.parent == kNone && pulse.cell == kNone) pulse.cell = any_cell(model, random);
        pulse.charge *= channel.gain;
        own[index] = pulse;

        Pulse child{pulse.time, 0, pulse.record, kNone, index, 0, PulseOrigin::crosstalk, pulse.from_dark};
        for (std::uint32_t i = 0; i < offspring.crosstalk; ++i) {
            child.cell =
                model.crosstalk_anywhere ? any_cell(model, random) : neighbour(model, channel, pulse.cell, random);
            own[next++] = child;
        }
        child.cell = pulse.cell;
        child.origin = PulseOrigin::afterpulse;
        for (std::uint32_t i = 0; i < offspring.afterpulses; ++i) {
            const bool is_slow = random.uniform() < model.slow_afterpulse_share;
            child.time =
                pulse.time +
                max((is_slow ? model.slow_afterpulse_delay : model.afterpulse_delay).draw(points, random), 0.0f);
            own[next++] = child;
        }
    }

    /// From two draws, since one float is too coarse for millions of cells.
    LUCERNA_HD static std::uint32_t any_cell(const SensorModel& model, Random& random) {
        const auto upper = std::uint64_t(65536 * random.uniform());
        return std::uint32_t((upper << 16 | std::uint64_t(65536 * random.uniform())) * model.cells >> 32);
    }

    LUCERNA_HD static std::uint32_t neighbour(const SensorModel& model, const ResponseChannel& channel,
                                              std::uint32_t cell, Random& random) {
        auto side = std::uint32_t(8 * random.uniform());
        side += side >= 4 ? 1 : 0;  // the middle of the nine is the cell itself
        const std::uint32_t column = cell % channel.columns + side % 3 - 1, row = cell / channel.columns + side / 3 - 1;
        const bool exists = cell != kNone && column < channel.columns && row < channel.rows &&
                            row * channel.columns + column < model.cells;
        return exists ? row * channel.columns + column : kNone;
    }
};

/// For each of some items that have a time and a record. Two stable sorts put them in order: by time, and then by
/// their record over `records_in_one`.
template <class Item>
struct MakeOrderKeys {
    Span<const Item> items;
    Span<const std::uint32_t> by_time;  ///< empty for the first sort
    std::uint32_t records_in_one;
    Span<std::uint64_t> keys;

    LUCERNA_HD void operator()(std::size_t i) const {
        keys[i] = by_time.empty() ? ~earliness(items[i].time) : items[by_time[i]].record / records_in_one;
    }
};

struct ComposeOrders {
    Span<const std::uint32_t> first;
    Span<std::uint32_t> second;

    LUCERNA_HD void operator()(std::size_t i) const { second[i] = first[second[i]]; }
};

/// The pulses of each record, in order of time.
struct OrderedPulses {
    Span<Pulse> pulses;
    Span<const std::uint32_t> order;
    Span<const std::uint64_t> starts;

    LUCERNA_HD std::size_t count(std::size_t record) const { return starts[record + 1] - starts[record]; }
    LUCERNA_HD Pulse& at(std::size_t record, std::size_t i) const { return pulses[order[starts[record] + i]]; }
};

/// For each record. It gives a SiPM's pulses the charge that their cells have recovered.
struct RecoverCells {
    Records records;
    OrderedPulses ordered;
    /// For each record a hash table with two places a pulse, filled with kNone: the last pulse of each cell.
    Span<std::uint32_t> last_pulses;

    LUCERNA_HD void operator()(std::size_t record) const {
        const SensorModel& model = records.group(record).sensor;
        const std::size_t count = ordered.count(record), first = ordered.starts[record];
        for (std::size_t i = 0; model.is_sipm && i < count; ++i) {
            Pulse& pulse = ordered.at(record, i);
            std::size_t place = std::uint64_t(pulse.cell * 0x9E3779B9U) * 2 * count >> 32;
            while (last_pulses[2 * first + place] != kNone &&
                   ordered.pulses[last_pulses[2 * first + place]].cell != pulse.cell)
                place = place + 1 < 2 * count ? place + 1 : 0;
            std::uint32_t& last = last_pulses[2 * first + place];
            const float recovered = last == kNone || model.recovery == 0
                                        ? 1
                                        : -std::expm1(-float(pulse.time - ordered.pulses[last].time) / model.recovery);
            pulse.chance = fires(model, pulse, recovered, first) ? recovered : 0;
            pulse.charge *= pulse.chance;
            if (pulse.chance > 0) last = ordered.order[first + i];
        }
    }

private:
    /// A parent comes before its offspring, so its `chance` is by now its recovery, or 0 if it did not fire.
    LUCERNA_HD bool fires(const SensorModel& model, const Pulse& pulse, float recovered, std::size_t first) const {
        if (pulse.parent == kNone) return !model.recovery_lowers_efficiency || pulse.chance < recovered;
        const float parent = ordered.pulses[first + pulse.parent].chance;
        return pulse.cell != kNone && (pulse.origin == PulseOrigin::crosstalk ? pulse.chance < parent : parent > 0);
    }
};

/// For each pulse, in order.
struct MarkPulses {
    Records records;
    OrderedPulses ordered;
    Span<std::uint8_t> flags;

    LUCERNA_HD void operator()(std::size_t i) const {
        const Pulse& pulse = ordered.pulses[ordered.order[i]];
        flags[i] = records.counts(pulse) ? 1 : 0;
        if (flags[i] != 0) atomic_count(records.sums[records.event_of(pulse.record)].pulses);
    }
};

struct WritePulses {
    Records records;
    OrderedPulses ordered;
    Span<const std::uint32_t> chosen;
    Span<PulseRow> rows;

    LUCERNA_HD void operator()(std::size_t i) const {
        const Pulse& pulse = ordered.pulses[ordered.order[chosen[i]]];
        rows[i] = {double(records.channel(pulse.record).id), pulse.time, pulse.charge, double(pulse.origin)};
    }
};

}  // namespace lucerna
