#pragma once

#include "core/algorithms.hpp"
#include "source/photon.hpp"

namespace lucerna {

/// Finds the runs of equal keys, on the backend.
class Grouping {
public:
    Grouping(Backend& backend, Algorithms& algorithms);

    /// Room for the keys, which the caller then fills.
    Span<std::uint64_t> keys(std::size_t count);
    /// Sorts them and waits.
    void group();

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

/// Merges an event's hits by sensor and time bucket: each launch's on their own, then across launches. The result does
/// not depend on how the hits were split. `Hit` is Photon or LitePhoton.
template <class Hit>
class Merger {
public:
    Merger(Backend& backend, Grouping& grouping);

    /// Starts an event. `window` is in ns, and above 0.
    void reset(float window);
    /// Hits come in index order. Throws InputError if a bucket or a count does not fit its field.
    void add(Span<const Hit> hits);
    /// By identity, then time. Valid until the next reset.
    Span<const Hit> finish();

    std::size_t held_bytes() const { return merged_.held_bytes() + spare_.held_bytes(); }

private:
    void group(Span<const Hit> hits);
    /// `out` has room for as many as there are runs in the grouping.
    void collapse(Span<const Hit> hits, Span<Hit> out);
    void merge_parts();

    Backend& backend_;
    Grouping& grouping_;
    float window_ = 0;
    Buffer<Hit> merged_, spare_;  ///< the first `size_` of `merged_` are the parts so far
    std::size_t size_ = 0, first_part_ = 0;
    Buffer<std::uint32_t> faults_;
};

}  // namespace lucerna
