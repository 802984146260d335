#include "readout/merge.hpp"

#include "core/error.hpp"
#include "readout/merge_kernels.hpp"

namespace lucerna {
namespace {

/// How many hits an event will have merged cannot be known beforehand, and smaller launches would not help.
template <class Work>
void with_advice(const Work& work) {
    try {
        work();
    } catch (const OutOfMemory& error) {
        throw OutOfMemory(
            "the merged hits of this event do not fit in memory ({}); widen the merge window, use more events, or save "
            "hit or hitlite, which stream to disk",
            error.what());
    }
}

}  // namespace

Grouping::Grouping(Backend& backend, Algorithms& algorithms)
    : backend_(backend),
      algorithms_(algorithms),
      keys_(backend),
      order_(backend),
      run_starts_(backend),
      starts_run_(backend) {}

Span<std::uint64_t> Grouping::keys(std::size_t count) {
    // Counts differ a little from launch to launch, and should not each cost an allocation.
    const bool grows = count * sizeof(std::uint64_t) > keys_.held_bytes();
    for (const std::size_t size : {grows ? count + count / 4 : count, count}) {
        keys_.resize(size);
        order_.resize(size);
        run_starts_.resize(size);
        starts_run_.resize(size);
    }
    return keys_.span();
}

void Grouping::group() {
    algorithms_.sort(keys_.span(), order_.span());
    backend_.for_each(keys_.size(), MarkRuns{keys_.span(), starts_run_.span()});
    run_starts_.resize(algorithms_.select(starts_run_.span(), run_starts_.span()));
}

std::size_t Grouping::held_bytes() const {
    return keys_.held_bytes() + order_.held_bytes() + run_starts_.held_bytes() + starts_run_.held_bytes();
}

template <class Hit>
Merger<Hit>::Merger(Backend& backend, Grouping& grouping)
    : backend_(backend), grouping_(grouping), merged_(backend), spare_(backend), faults_(backend, 1) {}

template <class Hit>
void Merger<Hit>::reset(float window) {
    window_ = window;
    size_ = first_part_ = 0;
    faults_.fill_bytes(0);
}

template <class Hit>
void Merger<Hit>::add(Span<const Hit> hits) {
    if (hits.empty()) return;
    group(hits);
    const std::size_t runs = grouping_.run_starts().size;
    if (size_ + runs > merged_.size()) {
        with_advice([&] { spare_.resize((size_ + runs) * 3 / 2); });
        backend_.copy(spare_.data(), merged_.data(), size_ * sizeof(Hit));
        backend_.finish();
        std::swap(merged_, spare_);
    }
    collapse(hits, merged_.span().slice(size_, runs));
    size_ += runs;
    if (first_part_ == 0) first_part_ = size_;
    // Merging again whenever the parts have doubled keeps both the memory and the total work in proportion.
    if (size_ > 2 * first_part_) merge_parts();
}

template <class Hit>
Span<const Hit> Merger<Hit>::finish() {
    if (size_ > first_part_) merge_parts();
    return merged_.span().slice(0, size_);
}

template <class Hit>
void Merger<Hit>::merge_parts() {
    const Span<const Hit> parts = merged_.span().slice(0, size_);
    with_advice([&] { group(parts); });
    size_ = first_part_ = grouping_.run_starts().size;
    with_advice([&] { spare_.resize(merged_.size()); });
    collapse(parts, spare_.span().slice(0, size_));
    std::swap(merged_, spare_);
}

template <class Hit>
void Merger<Hit>::group(Span<const Hit> hits) {
    if (hits.size >= kNone) {
        throw InputError("more than {} merged hits in one event; widen the merge window or use more events", kNone);
    }
    backend_.for_each(hits.size, MakeMergeKeys<Hit>{hits, window_, grouping_.keys(hits.size), faults_.data()});
    grouping_.group();
}

template <class Hit>
void Merger<Hit>::collapse(Span<const Hit> hits, Span<Hit> out) {
    backend_.for_each(out.size,
                      CollapseRuns<Hit>{hits, grouping_.order(), grouping_.run_starts(), out, faults_.data()});
    const std::uint32_t faults = faults_.download()[0];
    if ((faults & bucket_out_of_range) != 0) {
        throw InputError("a hit's time is more than 2^39 merge windows of {} ns from zero; widen the window", window_);
    }
    if ((faults & count_too_large) != 0) {
        throw InputError(
            "one sensor has more than 65535 hits within a merge window of {} ns, which a merged hit cannot count; "
            "narrow the window, or use fewer photons an event",
            window_);
    }
}

template class Merger<Photon>;
template class Merger<LitePhoton>;

}  // namespace lucerna
