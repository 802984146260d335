#pragma once

#include "readout/merge.hpp"
#include "readout/tally_kernels.hpp"
#include "transport/launcher.hpp"

namespace lucerna {

/// Keeps an event's tallies on the backend, launch after launch.
class Tallier {
public:
    Tallier(Backend& backend, const Scene& scene, Grouping& grouping);

    void reset(bool details);
    void add(const LaunchOutput& output);
    Tallies collect();

    /// How many photons have each number of flags in seq, from 0 to 32. Counted only while seqnib is made.
    std::vector<std::uint64_t> history_lengths() const { return history_lengths_.download(); }
    std::size_t held_bytes() const;

private:
    void add_details(const LaunchOutput& output);

    Backend& backend_;
    const Scene& scene_;
    Grouping& grouping_;
    Tallies sums_;
    Buffer<std::uint64_t> sensor_hits_, times_, wavelengths_, history_lengths_;
    Buffer<std::uint32_t> first_times_;
    Buffer<FateCounts> by_volume_, by_surface_;
    Buffer<KeyCount> histories_;
    Buffer<std::uint64_t> staged_hits_;
    Buffer<std::uint32_t> staged_times_;
};

}  // namespace lucerna
