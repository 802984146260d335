#pragma once

#include "readout/merge.hpp"
#include "readout/tally_kernels.hpp"
#include "transport/launcher.hpp"

namespace lucerna {

/// Keeps the tallies of one or more events on the backend, launch after launch.
class Tallier {
public:
    Tallier(Backend& backend, const DeviceScene& scene, Grouping& grouping);

    /// `events` is 0 for a single one.
    void reset(bool details, std::size_t events, double time_origin);
    void add(const SourceView& source, const LaunchOutput& output, Span<const HitStamp> stamps);
    /// The sums over all the events.
    Tallies collect();
    /// Of each, if there are several. It leaves their numbers, gensteps, photons and merged hits to the caller.
    std::vector<EventTotals> collect_events() const;

    /// How many photons have each number of flags in seq, from 0 to 32. Counted only while seqnib is made.
    std::vector<std::uint64_t> history_lengths() const { return history_lengths_.download(); }
    std::size_t held_bytes() const;

private:
    void add_details(const LaunchOutput& output);

    Backend& backend_;
    const DeviceScene& scene_;
    Grouping& grouping_;
    Tallies sums_;
    Buffer<std::uint64_t> sensor_hits_, times_, wavelengths_, history_lengths_;
    Buffer<std::uint64_t> first_times_;
    Buffer<EventSums> events_;
    Buffer<FateCounts> by_volume_, by_surface_;
    Buffer<HistoryCount> histories_;
    Buffer<std::uint64_t> staged_hits_;
    Buffer<std::uint64_t> staged_times_;
};

}  // namespace lucerna
