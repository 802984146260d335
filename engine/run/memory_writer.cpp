#include "run/memory_writer.hpp"

#include <algorithm>
#include <mutex>

#include "core/error.hpp"
#include "io/array_table.hpp"
#include "io/tally_tables.hpp"
#include "run/hit_tracks.hpp"
#include "run/summary.hpp"

namespace lucerna {
namespace {

std::span<const Photon> hit_rows(const EventResults& event) {
    const std::span<const std::byte> rows = event.array("hit");
    return {reinterpret_cast<const Photon*>(rows.data()), rows.size() / sizeof(Photon)};
}

template <class Values>
void append_values(Values& to, const Values& more) {
    to.insert(to.end(), more.begin(), more.end());
}
void append_values(TextValues& to, const TextValues& more) { append_values(to.texts, more.texts); }

void append_columns(std::vector<Column>& all, std::vector<Column> more) {
    if (all.empty()) return all.swap(more);
    for (std::size_t i = 0; i < all.size(); ++i)
        std::visit([&]<class Values>(Values& to) { append_values(to, std::get<Values>(more[i].values)); },
                   all[i].values);
}

}  // namespace

struct EventResults::Hits {
    std::once_flag made;
    std::vector<Hit> list;
};

std::span<const Hit> EventResults::hits() const {
    if (!hits_) return {};
    std::call_once(hits_->made, [this] {
        const auto* time = reinterpret_cast<const double*>(array("hit_time").data());
        const auto triple = [](Vec3 v) { return std::array{v.x, v.y, v.z}; };
        hits_->list.reserve(tracks_.size());
        for (auto track = tracks_.begin(); const Photon& hit : hit_rows(*this)) {
            hits_->list.push_back({std::int32_t(hit.identity()) - 1, *track++, hit.index(), *time++, hit.wavelength,
                                   hit.flag_mask, triple(hit.position), triple(hit.direction),
                                   triple(hit.polarisation)});
        }
    });
    return hits_->list;
}

std::span<const std::byte> EventResults::array(std::string_view name) const {
    const auto found = arrays_.find(name_of(parse_array(name)));
    if (found == arrays_.end()) throw InputError("{} was not saved; add it to run.save", name);
    return found->second;
}

const EventResults& Results::event(std::uint32_t number) const {
    const auto found = std::ranges::lower_bound(events_, number, {}, &EventResults::number);
    if (found != events_.end() && found->number() == number) return *found;
    throw InputError("there is no event {} among the {} of this run", number, events_.size());
}

std::pair<std::string, std::vector<std::size_t>> Results::layout(std::string_view array) const {
    const Array kind = parse_array(array);
    const ArrayFormat format = format_of(kind, kind == Array::waveform ? waveform_points_ : record_points_);
    return {std::string(format.dtype), format.row_shape};
}

std::vector<Column> Results::columns(std::string_view array, bool with_texts) const {
    const Array kind = parse_array(array);
    const std::size_t points = kind == Array::waveform                                     ? waveform_points_
                               : ArraySet{Array::record, Array::rec, Array::prd}.has(kind) ? record_points_
                                                                                           : 1;
    std::vector<Column> all;
    for (const EventResults& event : events_) {
        RowChunk chunk{.array = kind,
                       .bytes = event.array(array),
                       .points = points,
                       .whole_times = true,
                       .with_texts = with_texts};
        if (const auto times = event.arrays_.find(name_of(times_of(kind).value_or(kind)));
            times != event.arrays_.end() && times_of(kind))
            chunk.times = {reinterpret_cast<const double*>(times->second.data()),
                           times->second.size() / sizeof(double)};
        if (kind == Array::rec) std::memcpy(&chunk.domain, event.array("domain").data(), sizeof chunk.domain);
        if (kind == Array::hit) chunk.tracks = event.tracks_;
        append_columns(all, columns_of(chunk, event.number_));
    }
    return all;
}

void MemoryWriter::choose_outputs(RunSettings& settings) const {
    if (settings.save.has(Array::simtrace)) return;
    settings.save.add(Array::hit);
    settings.save.add(Array::hit_time);
}

void MemoryWriter::write(Array array, std::span<const std::byte> rows) {
    std::vector<std::byte>& bytes = batch_[array];
    bytes.insert(bytes.end(), rows.begin(), rows.end());
}

void MemoryWriter::end_events(std::span<const EventInput> inputs, const EventResult& result) {
    const RunSettings& settings = plan_->setup.run;
    ArraySet saved = arrays_saved(inputs, settings);
    if (saved.has(Array::rec)) saved.add(Array::domain);
    std::map<Array, std::size_t> used;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const EventTotals& totals = result.events[i];
        EventResults& event = results_.events_.emplace_back();
        event.number_ = totals.number;
        event.summary_ = summary_of(settings, totals, inputs[i].vertex.time, result.step_limit);
        if (inputs.size() == 1) {
            EventResult counted = result;
            counted.count_event(totals, inputs[i].vertex.time, settings);
            event.summary_ = summary_of(settings, counted, 1);
        }
        for (const Array array : saved.list()) {
            const std::size_t size = rows_in(array, totals) * format_of(array, settings).row_bytes;
            const auto first = batch_[array].begin() + std::ptrdiff_t(std::exchange(used[array], used[array] + size));
            event.arrays_[std::string(name_of(array))] =
                inputs.size() == 1 ? std::move(batch_[array]) : std::vector(first, first + std::ptrdiff_t(size));
        }
        if (!saved.has(Array::hit)) continue;
        event.hits_ = std::make_shared<EventResults::Hits>();
        event.tracks_.reserve(totals.hits);
        for (HitTracks tracks(inputs[i]); const Photon& hit : hit_rows(event))
            event.tracks_.push_back(tracks.of(hit.index()));
    }
    batch_.clear();
}

void MemoryWriter::end_run(const EventResult& total) {
    results_.summary_ = summary_of(plan_->setup.run, total, results_.events_.size());
    results_.record_points_ = plan_->setup.run.max_record;
    results_.waveform_points_ = points_in(Array::waveform, plan_->setup.run);
    if (plan_->setup.run.details) {
        for (auto& [name, text] : detail_tables(plan_->scene.detector(), total.tallies.details))
            results_.tallies_[name] = std::move(text);
    }
    const std::vector<Sensor>& sensors = plan_->scene.sensors().list();
    results_.sensors_.reserve(total.tallies.sensor_hits.size());
    for (std::size_t row = 0; row < total.tallies.sensor_hits.size(); ++row) {
        const auto [x, y, z] = sensors[row].position;
        results_.sensors_.push_back(
            {sensors[row].id, {x, y, z}, total.tallies.sensor_hits[row], total.tallies.first_times[row]});
    }
}

}  // namespace lucerna
