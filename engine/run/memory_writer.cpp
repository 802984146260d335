#include "run/memory_writer.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "run/summary.hpp"

namespace lucerna {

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
    if (!settings.save.has(Array::simtrace)) settings.save.add(Array::hit);
}

ArraySink& MemoryWriter::begin_event(const EventInput& input) {
    EventResults& event = results_.events_.emplace_back();
    event.number_ = input.number;
    for (const Array array : plan_->setup.run.save.list()) event.arrays_.try_emplace(std::string(name_of(array)));
    genstep_ = input.gensteps.data();
    genstep_end_ = input.gensteps.empty() ? 0 : genstep_->count;
    return *this;
}

void MemoryWriter::write(Array array, std::span<const std::byte> rows) {
    EventResults& event = results_.events_.back();
    std::vector<std::byte>& bytes = event.arrays_[std::string(name_of(array))];
    bytes.insert(bytes.end(), rows.begin(), rows.end());
    if (array != Array::hit) return;

    const auto triple = [](Vec3 v) { return std::array{v.x, v.y, v.z}; };
    for (const Photon& hit : std::span(reinterpret_cast<const Photon*>(rows.data()), rows.size() / sizeof(Photon))) {
        while (hit.index() >= genstep_end_) genstep_end_ += (++genstep_)->count;
        event.hits_.push_back({std::int32_t(hit.identity()) - 1, genstep_->track, hit.index(), hit.time, hit.wavelength,
                               hit.flag_mask, triple(hit.position), triple(hit.direction), triple(hit.polarisation)});
    }
}

void MemoryWriter::end_event(const EventInput& /*input*/, const EventResult& result) {
    results_.events_.back().summary_ = summary_of(plan_->setup.run, result, 1);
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
