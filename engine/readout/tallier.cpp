#include "readout/tallier.hpp"

namespace lucerna {

Tallier::Tallier(Backend& backend, const DeviceScene& scene, Grouping& grouping)
    : backend_(backend),
      scene_(scene),
      grouping_(grouping),
      sensor_hits_(backend, scene.host().sensors().list().size()),
      times_(backend),
      wavelengths_(backend),
      history_lengths_(backend, Nibbles<2>::kCapacity + 1),
      first_times_(backend, scene.host().sensors().list().size()),
      events_(backend),
      by_volume_(backend),
      by_surface_(backend),
      histories_(backend),
      staged_hits_(backend, sensor_hits_.size(), Memory::staging),
      staged_times_(backend, sensor_hits_.size(), Memory::staging) {}

void Tallier::reset(bool details, std::size_t events, double time_origin) {
    sums_ = {};
    sums_.details.time_origin = time_origin;
    events_.resize(events);
    events_.fill_bytes(0);
    times_.resize(details ? kTimeBins : 0);
    wavelengths_.resize(details ? kWavelengthBins : 0);
    by_volume_.resize(details ? scene_.host().detector().volumes.size() : 0);
    by_surface_.resize(details ? scene_.host().detector().surfaces.size() : 0);
    for (auto* counts : {&sensor_hits_, &times_, &wavelengths_, &history_lengths_}) counts->fill_bytes(0);
    by_volume_.fill_bytes(0);
    by_surface_.fill_bytes(0);
    first_times_.fill_bytes(0);
}

void Tallier::add(const SourceView& source, const LaunchOutput& output, Span<const HitStamp> stamps) {
    const Counters& counters = output.counters;
    sums_.photons += output.primaries.count;
    sums_.secondaries += output.batch.count - output.primaries.count;
    sums_.hits += output.hit_slots.size();
    sums_.steps += counters.steps;
    sums_.recoveries += counters.recoveries;
    sums_.born_outside += counters.born_outside;
    for (std::size_t fate = 0; fate < kFateCount; ++fate) sums_.fates[fate] += counters.fates[fate];

    backend_.for_each(output.hit_slots.size(),
                      TallyHits{output.hit_slots.span(), output.track_ends.span(), stamps, sensor_hits_.span(),
                                first_times_.span(), events_.span(), output.rows<const Photon>(Array::photon),
                                times_.span(), wavelengths_.span(), sums_.details.time_origin.value_or(0)});
    if (events_.size() > 0) {
        backend_.for_each((output.batch.count + TallyEvents::kSlots - 1) / TallyEvents::kSlots,
                          TallyEvents{source, output.batch, output.totals.span(), events_.span()});
    }
    const auto lengths = output.rows<const std::uint32_t>(Array::seqnib);
    backend_.for_each(lengths.size, CountValues{lengths, history_lengths_.span()});
    if (times_.size() > 0) add_details(output);
}

void Tallier::add_details(const LaunchOutput& output) {
    const std::size_t count = output.batch.count;
    backend_.for_each(count, TallyTrackEnds{output.track_ends.span(), output.rows<const Sequence>(Array::seq),
                                            scene_.host().detector().world, by_volume_.span(), by_surface_.span(),
                                            grouping_.keys(count)});
    grouping_.group();
    histories_.resize(grouping_.run_starts().size);
    backend_.for_each(histories_.size(),
                      MeasureRuns{grouping_.sorted_keys(), grouping_.run_starts(), histories_.span()});
    sums_.details.add_histories(histories_.download());
}

Tallies Tallier::collect() {
    Tallies tallies = sums_;
    // Through pinned memory and with one wait, since for a small event this is a tenth of the time.
    const std::size_t sensors = sensor_hits_.size();
    backend_.copy(staged_hits_.data(), sensor_hits_.data(), sensors * sizeof(std::uint64_t));
    backend_.copy(staged_times_.data(), first_times_.data(), sensors * sizeof(std::uint64_t));
    tallies.first_times.resize(sensors);
    backend_.finish();
    tallies.sensor_hits.assign(staged_hits_.data(), staged_hits_.data() + sensors);
    for (std::size_t i = 0; i < sensors; ++i) tallies.first_times[i] = from_earliness(staged_times_.data()[i]);
    if (times_.size() > 0) {
        tallies.details.by_volume = by_volume_.download();
        tallies.details.by_surface = by_surface_.download();
        tallies.details.hit_times = times_.download();
        tallies.details.hit_wavelengths = wavelengths_.download();
    }
    return tallies;
}

std::vector<EventTotals> Tallier::collect_events() const {
    std::vector<EventTotals> events;
    for (const EventSums& sums : events_.download()) {
        events.push_back({.steps = sums.steps,
                          .hits = sums.hits,
                          .born_outside = sums.born_outside,
                          .fates = std::to_array(sums.fates),
                          .first_time = from_earliness(sums.first_time)});
    }
    return events;
}

std::size_t Tallier::held_bytes() const {
    return sensor_hits_.held_bytes() + first_times_.held_bytes() + times_.held_bytes() + wavelengths_.held_bytes() +
           by_volume_.held_bytes() + by_surface_.held_bytes() + histories_.held_bytes();
}

}  // namespace lucerna
