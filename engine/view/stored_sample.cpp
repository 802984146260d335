#include "view/stored_sample.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "run/stored_event.hpp"
#include "setup/settings.hpp"
#include "view/filtered_tallies.hpp"

namespace lucerna::view {
namespace {

constexpr std::size_t kMaxForExtent = 20'000;

std::uint64_t stride_within(const StoredArray& array, std::size_t most) {
    return max<std::uint64_t>(1, (array.rows() + most - 1) / most);
}

/// The array that tells best where photons ended.
std::optional<Array> ends_array(const StoredEvent& stored) {
    for (const Array array : {Array::photon, Array::record, Array::hit, Array::hitmerged}) {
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

Rows read_rows(const StoredEvent& stored, Array name, std::size_t most, const Simulation& simulation) {
    StoredArray array = stored.open(name);
    Rows rows{.stride = stride_within(array, most), .capacity = std::uint32_t(max<std::size_t>(array.points(), 1))};
    rows.points = array.sample<Photon>(rows.stride);
    const bool with_seq = stored.has(Array::seq) && (name == Array::photon || name == Array::record);
    rows.outcomes = OutcomeMaker(simulation)(
        rows.points, rows.capacity,
        with_seq ? stored.open(Array::seq).sample<Sequence>(rows.stride) : std::vector<Sequence>());
    return rows;
}

/// Counts the sample, each row standing for `stride` photons.
void tally(Backend& backend, EventSample& sample, const std::vector<Outcome>& outcomes, std::uint64_t stride) {
    Tallies& tallies = sample.result.tallies;
    for (const Outcome& outcome : outcomes) tallies.details.histories[outcome.history] = 0;
    const Tallies counted = tally_filtered(backend, sample, {}).tallies;
    tallies = {};
    // Adds `stride` copies, by doubling.
    for (Tallies part = counted; stride > 0; stride /= 2, part.add(Tallies(part))) {
        if (stride % 2 == 1) tallies.add(part);
    }
}

}  // namespace

StoredEvent shown_event(const std::filesystem::path& folder) {
    const StoredEvent stored(folder);
    return stored.is_run() && !stored.events().empty() ? StoredEvent(stored.events().front()) : stored;
}

Bounds extent_of_event(const std::filesystem::path& folder) {
    const StoredEvent stored = shown_event(folder);
    Bounds extent;
    for (const Vec3 point : simtrace_points(stored)) extent.add(to_double(point));
    if (const auto name = ends_array(stored)) {
        StoredArray array = stored.open(*name);
        for (const Photon& photon : array.sample<Photon>(stride_within(array, kMaxForExtent))) {
            if (is_finite(photon.position) && max_abs(photon.position) < 1e10f) extent.add(to_double(photon.position));
        }
    }
    return extent;
}

EventSample read_sample(const std::filesystem::path& folder, const Simulation& simulation, std::string& note) {
    const StoredEvent stored = shown_event(folder);
    const std::shared_ptr<Backend> backend = simulation.backend()->sibling();
    EventSample sample{.scene = simulation.scene(),
                       .sources = {"Cerenkov", "scintillation", "other"},
                       .simtrace = simtrace_points(stored)};
    if (stored.folder() != StoredEvent(folder).folder())
        note += fmt::format("Showing {}, the first event of the run. ", stored.folder().filename().native());
    if (const auto warning = stored.layout_warning()) note += *warning + ". ";

    const auto name = ends_array(stored);
    const Rows ends =
        name ? read_rows(stored, *name, *name == Array::record ? max_tracks(*backend, 0, 32) : max_outcomes(*backend),
                         simulation)
             : Rows{};
    sample.outcomes.push_back(
        std::make_shared<const Outcomes>(Outcomes{backend, {*backend, ends.outcomes}, ends.stride}));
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
    for (std::size_t i = 0; i < steps.points.size(); i += steps.capacity)
        sample.first_birth = min(sample.first_birth, steps.points[i].time);

    if (stored.has(Array::genstep)) {
        StoredArray array = stored.open(Array::genstep);
        for (const Genstep& genstep : array.sample<Genstep>(stride_within(array, kMaxEmitters))) {
            if (const auto emitter = emitter_of(genstep)) sample.emitters.push_back(*emitter);
        }
    }
    tally(*backend, sample, ends.outcomes, ends.stride);
    const Tallies& tallies = sample.result.tallies;
    if (tallies.hits > 0 && !tallies.sensor_hits.empty() && std::ranges::max(tallies.sensor_hits) == 0)
        note += "Its hits name none of this detector's sensors, so those stay dark. ";
    if (name == Array::hit || name == Array::hitmerged)
        note += "It holds only hits, so the statistics are of those alone. ";
    if (!stored.has(Array::record) && sample.simtrace.empty())
        note += "It has no record array, so there are no photons in flight.";
    return sample;
}

}  // namespace lucerna::view
