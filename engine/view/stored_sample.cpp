#include "view/stored_sample.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "run/stored_event.hpp"
#include "run/summary.hpp"
#include "setup/settings.hpp"
#include "view/filtered_tallies.hpp"

namespace lucerna::view {
namespace {

constexpr std::size_t kMaxForExtent = 20'000;

std::uint64_t stride_within(const StoredArray& array, std::size_t most) {
    return max<std::uint64_t>(1, (array.rows() + most - 1) / most);
}

bool is_lite(Array array) { return ArraySet{Array::photonlite, Array::hitlite, Array::hitlitemerged}.has(array); }
bool is_merged(Array array) { return array == Array::hitmerged || array == Array::hitlitemerged; }
bool holds_all_photons(Array array) { return ArraySet{Array::photon, Array::record, Array::photonlite}.has(array); }

/// The array that tells best where photons ended.
std::optional<Array> ends_array(const StoredEvent& stored) {
    for (const Array array : {Array::photon, Array::record, Array::hit, Array::photonlite, Array::hitlite,
                              Array::hitmerged, Array::hitlitemerged}) {
        if (stored.has(array)) return array;
    }
    return std::nullopt;
}

std::vector<Vec3> simtrace_points(const StoredEvent& stored) {
    std::vector<Vec3> points;
    if (!stored.has(Array::simtrace)) return points;
    StoredArray array = stored.open(Array::simtrace);
    add_intersections(array.sample<std::byte>(stride_within(array, kMaxIntersections)), points);
    return points;
}

/// What the times that are shown count from: 0, unless all the light is too late for floats.
double time_origin_of(const StoredEvent& stored) {
    const std::optional<Array> times = times_of(ends_array(stored).value_or(Array::genstep));
    if (!times || !stored.has(*times)) return 0;
    StoredArray array = stored.open(*times);
    std::vector<double> some = array.sample<double>(stride_within(array, kMaxForExtent));
    if (*times == Array::record_time) std::erase(some, 0.0);
    return some.empty() || std::ranges::min(some) <= kLateTime ? 0 : std::floor(std::ranges::min(some));
}

class OutcomeMaker {
public:
    explicit OutcomeMaker(const Simulation& simulation) : simulation_(simulation) {
        for (const Sensor& sensor : simulation.scene()->sensors().list())
            rows_.emplace(identity_of(sensor.id), SensorRow(rows_.size()));
    }

    /// One for each row of `points`, which ends with the photon's last state. `seq` may be empty.
    std::vector<Outcome> operator()(const std::vector<Photon>& points, std::size_t capacity,
                                    const std::vector<Sequence>& seq) const {
        std::vector<Outcome> outcomes;
        for (std::size_t first = 0; first < points.size(); first += capacity) {
            std::size_t last = first;
            while (last + 1 < first + capacity && points[last + 1].flag() != Flag::none) ++last;
            Sequence sequence{};
            if (outcomes.size() < seq.size()) sequence = seq[outcomes.size()];
            for (std::size_t k = 0; seq.empty() && capacity > 1 && k <= min<std::size_t>(last - first, History::kFlags);
                 ++k) {
                sequence.history.set(k, nibble_of(points[first + k].flag()));
            }
            outcomes.push_back(outcome_of(points[last], sequence));
        }
        return outcomes;
    }

    /// A lite row has no position and no wavelength. It is put at its sensor, with a wavelength of 0.
    Photon widened(const LitePhoton& lite) const {
        Photon photon{.time = lite.time, .index_identity = lite.identity(), .flag_mask = lite.flag_mask};
        for (const Flag last : {Flag::abort, Flag::miss, Flag::bulk_absorb, Flag::surface_absorb, Flag::detect,
                                Flag::cull, Flag::collect}) {
            if ((lite.flag_mask & bit(last)) != 0) photon.boundary_flag = bit(last);
        }
        if (const auto row = rows_.find(lite.identity()); row != rows_.end())
            photon.position = to_float(simulation_.scene()->sensors()[row->second].position);
        photon.set_hit_count(lite.hit_count());
        return photon;
    }

private:
    Outcome outcome_of(const Photon& photon, const Sequence& sequence) const {
        const Fate fate = fate_of(photon.flag());
        const auto row = rows_.find(photon.identity());
        const TrackEnd track_end{photon.time, row == rows_.end() ? kNoSensor : row->second,
                                 simulation_.scene()->detector().world, TrackEnd::pack(kNone, fate, false)};
        const std::uint32_t birth = (photon.flag_mask & bit(Flag::cerenkov)) != 0        ? 0
                                    : (photon.flag_mask & bit(Flag::scintillation)) != 0 ? 1
                                                                                         : 2;
        return {photon.position, photon.wavelength,
                track_end,       History::of(sequence, fate),
                birth,           simulation_.settings().run.hit_mask.selects(photon.flag_mask) ? 1U : 0U};
    }

    const Simulation& simulation_;
    std::map<SensorIdentity, SensorRow> rows_;
};

struct Rows {
    std::vector<Photon> points;
    std::vector<Outcome> outcomes;
    std::uint64_t stride = 1;
    std::uint32_t capacity = 1;
};

/// Repeats each merged hit as often as it stands for a photon, and keeps every n-th so that at most `most` remain.
void unmerge(Rows& rows, std::size_t most) {
    std::uint64_t total = 0, seen = 0;
    for (const Photon& hit : rows.points) total += max(hit.hit_count(), 1U);
    const std::uint64_t every = max<std::uint64_t>(1, (total + most - 1) / most);
    std::vector<Photon> single;
    for (const Photon& hit : rows.points) {
        seen += max(hit.hit_count(), 1U);
        single.resize((seen + every - 1) / every, hit);
    }
    rows.points = std::move(single);
    rows.stride *= every;
}

Rows read_rows(const StoredEvent& stored, Array name, std::size_t most, const Simulation& simulation) {
    StoredArray array = stored.open(name);
    const OutcomeMaker maker(simulation);
    Rows rows{.stride = stride_within(array, most), .capacity = std::uint32_t(max<std::size_t>(array.points(), 1))};
    if (is_lite(name)) {
        for (const LitePhoton& lite : array.sample<LitePhoton>(rows.stride)) rows.points.push_back(maker.widened(lite));
    } else {
        rows.points = array.sample<Photon>(rows.stride);
    }
    if (const double origin = time_origin_of(stored); origin != 0) {
        const std::vector<double> times = stored.open(times_of(name).value_or(name)).sample<double>(rows.stride);
        for (std::size_t i = 0; i < min(times.size(), rows.points.size()); ++i)
            rows.points[i].time = float(times[i] - origin);
    }
    if (is_merged(name)) unmerge(rows, most);
    const bool with_seq = stored.has(Array::seq) && holds_all_photons(name);
    rows.outcomes = maker(rows.points, rows.capacity,
                          with_seq ? stored.open(Array::seq).sample<Sequence>(rows.stride) : std::vector<Sequence>());
    return rows;
}

/// The run's own totals are exact, and count the photons that its arrays leave out.
void take_totals(const StoredEvent& stored, const Simulation& simulation, EventSample& sample) {
    Tallies& tallies = sample.result.tallies;
    const Tallies& totals = stored.summary()->tallies;
    tallies.photons = totals.photons;
    tallies.secondaries = totals.secondaries;
    tallies.hits = totals.hits;
    tallies.fates = totals.fates;
    sample.warnings = fate_warnings(totals.fates, simulation.settings().run.max_bounce, stored.summary()->step_limit);

    const std::vector<StoredSensor> sensors = stored.sensors();
    if (!std::ranges::equal(sensors, sample.scene->sensors().list(), {}, &StoredSensor::id, &Sensor::id)) return;
    tallies.sensor_hits.clear();
    tallies.first_times.clear();
    const double origin = time_origin_of(stored);
    for (const StoredSensor& sensor : sensors) {
        tallies.sensor_hits.push_back(sensor.hits);
        tallies.first_times.push_back(sensor.first_time - origin);
    }
}

/// Counts the sample, each row standing for `stride` photons.
void tally(Backend& backend, EventSample& sample, const std::vector<Outcome>& outcomes, std::uint64_t stride) {
    Tallies& tallies = sample.result.tallies;
    std::vector<HistoryCount> histories;
    histories.reserve(outcomes.size());
    for (const Outcome& outcome : outcomes) histories.push_back({outcome.history, 0});
    std::ranges::sort(histories);
    tallies.details.add_histories(histories);
    const Tallies counted = tally_filtered(backend, sample, {}).tallies;
    tallies = {};
    // Adds `stride` copies, by doubling.
    for (Tallies part = counted; stride > 0; stride /= 2, part.add(Tallies(part))) {
        if (stride % 2 == 1) tallies.add(part);
    }
}

}  // namespace

Bounds extent_of_event(const StoredEvent& stored) {
    Bounds extent;
    for (const Vec3 point : simtrace_points(stored)) extent.add(to_double(point));
    if (const auto name = ends_array(stored); name && !is_lite(*name)) {
        StoredArray array = stored.open(*name);
        for (const Photon& photon : array.sample<Photon>(stride_within(array, kMaxForExtent))) {
            if (is_finite(photon.position) && max_abs(photon.position) < 1e10f) extent.add(to_double(photon.position));
        }
    }
    return extent;
}

EventSample read_sample(const StoredEvent& stored, const Simulation& simulation, std::string& note) {
    const std::shared_ptr<Backend> backend = simulation.backend()->sibling();
    EventSample sample{.scene = simulation.scene(),
                       .sources = {"Cerenkov", "scintillation", "other"},
                       .simtrace = simtrace_points(stored)};
    sample.events = stored.summary() ? stored.summary()->events : std::uint32_t(stored.events().size());
    if (const double origin = time_origin_of(stored); origin != 0)
        note += fmt::format("Times are shown from {} ns. ", origin);
    if (const auto warning = stored.layout_warning()) note += *warning + ". ";

    const auto name = ends_array(stored);
    const Rows ends =
        name ? read_rows(stored, *name, *name == Array::record ? max_tracks(*backend, 0, 32) : max_outcomes(*backend),
                         simulation)
             : Rows{};
    const auto store = std::make_shared<Buffer<Outcome>>(*backend, ends.outcomes);
    sample.outcomes.push_back({backend, store, store->span(), ends.stride});
    const Rows steps =
        stored.has(Array::record)
            ? read_rows(stored, Array::record, max_tracks(*backend, simulation.settings().view.sample, 32), simulation)
            : Rows{};
    sample.tracks = std::make_shared<const Tracks>(Tracks{backend,
                                                          {*backend, steps.outcomes},
                                                          {*backend, std::as_bytes(std::span(steps.points))},
                                                          steps.capacity,
                                                          steps.stride});
    if (!steps.points.empty()) sample.first_birth = steps.points.front().time;
    for (std::size_t i = 0; i < steps.points.size(); i += steps.capacity) {
        sample.first_birth = min(sample.first_birth, steps.points[i].time);
        sample.shortest_birth = min(sample.shortest_birth, steps.points[i].wavelength);
    }

    if (stored.has(Array::genstep)) {
        StoredArray array = stored.open(Array::genstep);
        for (const Genstep& genstep : array.sample<Genstep>(stride_within(array, kMaxEmitters))) {
            if (const auto emitter = emitter_of(genstep)) sample.emitters.push_back(*emitter);
        }
    }
    tally(*backend, sample, ends.outcomes, ends.stride);
    sample.only_hits = !name || !holds_all_photons(*name);
    sample.has_totals = !sample.only_hits || stored.summary();
    sample.has_wavelengths = name && !is_lite(*name);
    if (stored.summary()) take_totals(stored, simulation, sample);
    const Tallies& tallies = sample.result.tallies;
    if (tallies.hits > 0 && !tallies.sensor_hits.empty() && std::ranges::max(tallies.sensor_hits) == 0)
        note += "Its hits name none of this detector's sensors, so those stay dark. ";
    if (name && sample.only_hits) {
        note += sample.has_totals ? "Its arrays hold only hits, so a filter chooses among those alone. "
                                  : "It holds only hits, so what became of the other photons is not known. ";
    }
    if (!stored.has(Array::record) && sample.simtrace.empty() && sample.events == 1)
        note += "It has no record array, so there are no photons in flight.";
    return sample;
}

EventSample read_or_replay(const StoredEvent& stored, const Simulation& simulation, std::string& note,
                           Progress& progress) {
    const std::optional<StoredSummary>& summary = stored.summary();
    // A replay takes as long as the run did, and so is not for events that would keep the window waiting.
    const std::uint64_t most = simulation.backend()->is_cuda() ? 500'000'000 : 2'000'000;
    if (!summary || summary->events > 1 || summary->tallies.photons > most || summary->tallies.photons == 0 ||
        stored.has(Array::record) || simulation.settings().geometry.empty())
        return read_sample(stored, simulation, note);

    EventSample replayed;
    try {
        replayed = Sampler(simulation.fork())
                       .run(simulation.settings(), simulation.settings().view.sample, progress, {}, stored.number());
    } catch (const InputError& error) {
        note += fmt::format("It cannot be replayed: {}. ", error.what());
        return read_sample(stored, simulation, note);
    }
    const Tallies& again = replayed.result.tallies;
    if (again.hits == summary->tallies.hits && again.fates == summary->tallies.fates) return replayed;

    // Another backend rounds otherwise, which changes the lives of a few photons. Another detector changes more.
    const double difference = double(again.hits) - double(summary->tallies.hits);
    if (again.photons != summary->tallies.photons ||
        square(difference) > 9 * double(again.hits + summary->tallies.hits))
        return read_sample(stored, simulation, note);
    std::string unused;
    EventSample sample = read_sample(stored, simulation, unused);
    sample.tracks = replayed.tracks;
    sample.first_birth = replayed.first_birth;
    note += fmt::format("The flight is from a replay, which gave {} hits where the run had {}. ", again.hits,
                        summary->tallies.hits);
    return sample;
}

}  // namespace lucerna::view
