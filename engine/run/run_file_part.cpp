#include "run/run_file_part.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"
#include "io/opticks/hit_columns.hpp"
#include "io/tally_tables.hpp"

namespace lucerna {
namespace {

constexpr std::size_t kBytesPerWrite = std::size_t{4} << 20, kEventsPerWrite = 1 << 14;

bool has_one_track(const EventInput& input) {
    return std::ranges::adjacent_find(input.gensteps, std::not_equal_to{}, &Genstep::track) == input.gensteps.end();
}

}  // namespace

RunFilePart::RunFilePart(const std::filesystem::path& target, const RunPlan& plan, const RowCounts& rows_before)
    : plan_(plan),
      saved_(with_times(plan.setup.run.kept())),
      file_(target),
      threads_(make_cpu_backend(plan.setup.threads)),
      rows_before_(rows_before),
      rows_(rows_before) {
    if (saved_.has(Array::rec)) saved_.add(Array::domain);
    for (const Array array : saved_.list()) {
        pending_[array];
        if (array == Array::hit || !holds_times(array)) first_rows_[array];
    }
}

void RunFilePart::begin_events(std::span<const EventInput> inputs) {
    lone_tracks_.reset();
    if (inputs.size() == 1) lone_tracks_.emplace(inputs[0]);
    lone_event_ = inputs[0].number;
    keeps_indices_ = !lone_tracks_ && !std::ranges::all_of(inputs, has_one_track);
    indices_.clear();
}

void RunFilePart::write(Array array, std::span<const std::byte> rows) {
    if (array == Array::hit && (lone_tracks_ || keeps_indices_)) {
        for (const Photon& hit : std::span(reinterpret_cast<const Photon*>(rows.data()), rows.size() / sizeof(Photon)))
            lone_tracks_ ? label_hits(lone_event_, lone_tracks_->of(hit.index())) : indices_.push_back(hit.index_low);
    }
    std::vector<std::byte>& pending = pending_.at(array);
    if (pending.size() + rows.size() >= kBytesPerWrite && !pending.empty()) {
        put(array, pending);
        pending.clear();
    }
    if (rows.size() >= kBytesPerWrite) return put(array, rows);
    pending.insert(pending.end(), rows.begin(), rows.end());
}

void RunFilePart::put(Array array, std::span<const std::byte> rows) {
    if (array == Array::hit)
        return append_hit_columns(file_, {reinterpret_cast<const Photon*>(rows.data()), rows.size() / sizeof(Photon)},
                                  *threads_);
    const ArrayFormat format = format_of(array, plan_.setup.run);
    file_.append_rows(dataset_of(array, saved_), {format.dtype[1], std::size_t(format.dtype[2] - '0'), rows},
                      format.row_shape, holds_times(array) ? "ns" : "");
}

void RunFilePart::label_hits(std::uint32_t event, std::uint32_t track) {
    hit_events_.push_back(event);
    hit_tracks_.push_back(track);
    if (hit_events_.size() * sizeof event == kBytesPerWrite) flush_labels();
}

void RunFilePart::flush_labels() {
    file_.append_rows("hit/event", hit_events_);
    file_.append_rows("hit/track", hit_tracks_);
    hit_events_.clear();
    hit_tracks_.clear();
}

void RunFilePart::end_events(std::span<const EventInput> inputs, const EventResult& result) {
    for (std::size_t i = 0, hit = 0; i < inputs.size(); ++i) {
        const EventTotals& event = result.events[i];
        // Stored hits may come from a release whose sources made another number of photons.
        if (saved_.has(Array::hit) && event.photons != plan_.setup.run.shard.size(inputs[i].count()))
            throw InputError(
                "{}: event {} had {} photons, and its source now gives {}, so its hits' tracks are unknown; write a "
                "folder instead",
                file_.target().native(), event.number, event.photons, plan_.setup.run.shard.size(inputs[i].count()));
        records_.push_back({event, inputs[i].vertex});
        for (auto& [array, firsts] : first_rows_) firsts.push_back(rows_[std::size_t(array)]);
        for (const auto& entry : pending_) rows_[std::size_t(entry.first)] += rows_in(entry.first, event);
        if (lone_tracks_ || !saved_.has(Array::hit)) continue;
        HitTracks tracks(inputs[i]);
        for (std::uint64_t left = event.hits; left > 0; --left)
            label_hits(event.number, keeps_indices_ ? tracks.of(indices_[hit++]) : inputs[i].gensteps[0].track);
    }
    events_ += inputs.size();
    if (records_.size() >= kEventsPerWrite) flush();
}

void RunFilePart::flush() {
    if (saved_.has(Array::hit)) flush_labels();
    for (auto& [array, pending] : pending_) put(array, std::exchange(pending, {}));
    const EventRecord sample;
    for_each_event_column(
        sample, plan_.setup.run.responds(), [&]<class Number>(const char* name, const char* unit, const Number& field) {
            const std::ptrdiff_t offset =
                reinterpret_cast<const std::byte*>(&field) - reinterpret_cast<const std::byte*>(&sample);
            std::vector<Number> values(records_.size());
            for (std::size_t i = 0; i < values.size(); ++i)
                std::memcpy(&values[i], reinterpret_cast<const std::byte*>(&records_[i]) + offset, sizeof field);
            file_.append_rows(fmt::format("events/{}", name), values, {}, unit);
        });
    records_.clear();
    for (auto& [array, firsts] : first_rows_)
        file_.append_rows(array == Array::hit ? "events/first_row" : fmt::format("events/first_{}_row", name_of(array)),
                          std::exchange(firsts, {}));
}

void RunFilePart::drop_unfinished() {
    flush();
    for (const Array array : saved_.list())
        file_.keep_rows(dataset_of(array, saved_), rows_[std::size_t(array)] - rows_before_[std::size_t(array)]);
}

void RunFilePart::copy_from(const RunFile& part) {
    const auto check = [this] { plan_.progress.check(); };
    for (const Array array : saved_.list()) {
        if (const std::string name = dataset_of(array, saved_); name != "hit/time")
            file_.append_from(part.reader(), name, check);
    }
    file_.append_from(part.reader(), "events", check);
}

void RunFilePart::write_sensors(const Tallies& tallies) {
    const std::vector<Sensor>& sensors = plan_.scene.sensors().list();
    const auto column = [&](const char* name, const char* unit, const auto& get) {
        std::vector<decltype(get(0))> values(sensors.size());
        for (std::size_t row = 0; row < values.size(); ++row) values[row] = get(row);
        file_.write(fmt::format("sensors/{}", name), values, {}, unit);
    };
    column("id", "", [&](std::size_t row) { return std::uint32_t(sensors[row].id); });
    std::vector<std::string> paths;
    paths.reserve(sensors.size());
    for (const Sensor& sensor : sensors) paths.push_back(path_name(plan_.scene.detector(), sensor.path));
    file_.write_texts("sensors/path", paths);
    for (int axis = 0; const char* name : {"x", "y", "z"}) {
        column(name, "mm", [&](std::size_t row) { return sensors[row].position[axis]; });
        ++axis;
    }
    const std::size_t tallied = tallies.sensor_hits.size();
    column("hits", "", [&](std::size_t row) { return row < tallied ? tallies.sensor_hits[row] : 0; });
    column("first_time", "ns", [&](std::size_t row) { return row < tallied ? tallies.first_times[row] : HUGE_VAL; });
}

void RunFilePart::commit(const EventResult& sums, std::size_t events, const InputHashes& inputs, const std::string& job,
                         const std::filesystem::path& place) {
    flush();
    write_sensors(sums.tallies);
    const Settings setup = as_asked(plan_);
    Settings counted = setup;
    counted.events = std::uint32_t(events);
    file_.write_text("setup", to_toml(setup, file_.target().parent_path()));
    file_.write_text("summary", summary_json(counted, plan_.provenance, inputs, sums));
    file_.write_text("texts/bnd_names.txt", fmt::format("{}\n", fmt::join(plan_.scene.boundary_names(), "\n")));
    file_.write_text("texts/NPFold_meta.txt",
                     fmt::format("MaxBounce:{}\nhitmask:{}\n", setup.run.max_bounce.value_or(kHighestStepLimit),
                                 setup.run.hit_mask.bits));
    if (setup.run.details) {
        for (const auto& [name, text] : detail_tables(plan_.scene.detector(), sums.tallies.details))
            file_.write_text("texts/" + name, text);
    }
    if (!place.empty() || setup.run.shard.count > 1)
        file_.write_text("texts/shard.json", part_note({setup.run.shard, job}, sums.tallies));
    const std::pair<const char*, Hdf5Writer::Attribute> attributes[] = {
        {"content", "run"},         {"format", kRunFileFormat},        {"creator", "Lucerna " LUCERNA_VERSION},
        {"seed", setup.run.seed},   {"events", std::uint64_t{events}}, {"photons", sums.tallies.photons},
        {"hits", sums.tallies.hits}};
    for (const auto& [name, value] : attributes) file_.set_attribute("/", name, value);
    file_.commit(place);
}

}  // namespace lucerna
