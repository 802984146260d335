#pragma once

#include "core/algorithms.hpp"
#include "readout/time_kernels.hpp"
#include "source/photon.hpp"

namespace lucerna {

/// Finds the runs of equal keys, on the backend.
class Grouping {
public:
    Grouping(Backend& backend, Algorithms& algorithms);

    /// Room for the keys, which the caller then fills.
    Span<std::uint64_t> keys(std::size_t count);
    /// Sorts them and waits. With `stamps`, whose events ascend among equal keys, a run is also of one event.
    void group(Span<const HitStamp> stamps = {});

    /// Where each sorted key came from; equal keys keep their order.
    Span<const std::uint32_t> order() const { return order_.span(); }
    Span<const std::uint32_t> run_starts() const { return run_starts_.span(); }
    Span<const std::uint64_t> sorted_keys() const { return keys_.span(); }
    std::size_t held_bytes() const;

private:
    Backend& backend_;
    Algorithms& algorithms_;
    Buffer<std::uint64_t> keys_;
    Buffer<std::uint32_t> order_, run_starts_;
    Buffer<std::uint8_t> starts_run_;
};

template <class Hit>
struct StampedHits {
    Span<const Hit> hits;
    Span<const HitStamp> stamps;
};

/// Merges hits by event, sensor and time bucket: each launch's on their own, then across launches. The result does not
/// depend on how the hits were split. `Hit` is Photon or LitePhoton.
template <class Hit>
class Merger {
public:
    /// Beyond `most_bytes` of merged hits it goes on in the host's memory. By default that is when a card is filling.
    Merger(Backend& backend, Grouping& grouping, std::optional<std::size_t> most_bytes = std::nullopt);
    Merger(const Merger&) = delete;
    Merger& operator=(const Merger&) = delete;
    ~Merger();

    /// Starts afresh. `window` is in ns, and above 0. Times may lie 2^39 windows from `time_origin`.
    void reset(double window, double time_origin = 0);
    /// Hits come in the order of their events and indices. Throws InputError if a bucket or a count does not fit its
    /// field.
    void add(StampedHits<Hit> more);
    /// By event, then identity, then time. They are on the backend or on the host, until the next reset.
    StampedHits<Hit> finish();

    std::size_t held_bytes() const { return merged_.held_bytes() + spare_.held_bytes(); }

private:
    struct Rows {
        Buffer<Hit> hits;
        Buffer<HitStamp> stamps;

        void resize(std::size_t size) {
            hits.resize(size);
            stamps.resize(size);
        }
        StampedHits<Hit> first(std::size_t count) const {
            return {hits.span().slice(0, count), stamps.span().slice(0, count)};
        }
        std::size_t held_bytes() const { return hits.held_bytes() + stamps.held_bytes(); }
    };
    struct Host;

    void group(StampedHits<Hit> rows);
    /// Writes a hit for each run of the grouping, from `first` on.
    void collapse(StampedHits<Hit> rows, Rows& out, std::size_t first);
    void merge_parts();
    void order_by_event();
    bool has_room_for(std::size_t count) const;
    void move_to_host(StampedHits<Hit> rows);

    Backend& backend_;
    Grouping& grouping_;
    std::optional<std::size_t> most_bytes_;
    double window_ = 0, time_origin_ = 0;
    Rows merged_, spare_;  ///< the first `size_` of `merged_` are the parts so far
    std::size_t size_ = 0, first_part_ = 0;
    Buffer<std::uint32_t> faults_;
    std::unique_ptr<Host> host_;
};

}  // namespace lucerna
