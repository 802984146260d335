#include "run/memory_writer.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "run/hit_tracks.hpp"
#include "run/summary.hpp"

namespace lucerna {
namespace {

std::vector<Hit> hits_of(const EventResults& event, const EventInput& input) {
    const std::span<const std::byte> rows = event.array("hit");
    const auto* time = reinterpret_cast<const double*>(event.array("hit_time").data());
    const auto triple = [](Vec3 v) { return std::array{v.x, v.y, v.z}; };
    HitTracks tracks(input);
    std::vector<Hit> hits;
    hits.reserve(rows.size() / sizeof(Photon));
    for (const Photon& hit : std::span(reinterpret_cast<const Photon*>(rows.data()), rows.size() / sizeof(Photon))) {
        hits.push_back({std::int32_t(hit.identity()) - 1, tracks.of(hit.index()), hit.index(), *time++, hit.wavelength,
                        hit.flag_mask, triple(hit.position), triple(hit.direction), triple(hit.polarisation)});
    }
    return hits;
}

}  // namespace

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
        event.summary_ =
            inputs.size() == 1 ? summary_of(settings, result, 1) : summary_of(settings, totals, result.step_limit);
        for (const Array array : saved.list()) {
            const std::size_t size = rows_in(array, totals) * format_of(array, settings.max_record).row_bytes;
            const auto first = batch_[array].begin() + std::ptrdiff_t(std::exchange(used[array], used[array] + size));
            event.arrays_[std::string(name_of(array))] =
                inputs.size() == 1 ? std::move(batch_[array]) : std::vector(first, first + std::ptrdiff_t(size));
        }
        if (saved.has(Array::hit)) event.hits_ = hits_of(event, inputs[i]);
    }
    batch_.clear();
}

void MemoryWriter::end_run(const EventResult& total) {
    results_.summary_ = summary_of(plan_->setup.run, total, results_.events_.size());
    const std::vector<Sensor>& sensors = plan_->scene.sensors().list();
    for (std::size_t row = 0; row < total.tallies.sensor_hits.size(); ++row) {
        const auto [x, y, z] = sensors[row].position;
        results_.sensors_.push_back(
            {sensors[row].id, {x, y, z}, total.tallies.sensor_hits[row], total.tallies.first_times[row]});
    }
}

}  // namespace lucerna
