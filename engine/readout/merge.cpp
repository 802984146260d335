#include "readout/merge.hpp"

#include "core/error.hpp"
#include "readout/merge_kernels.hpp"
#include "transport/slot_kernels.hpp"

namespace lucerna {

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

void Grouping::group(Span<const HitStamp> stamps) {
    algorithms_.sort(keys_.span(), order_.span());
    backend_.for_each(keys_.size(), MarkRuns{keys_.span(), order_.span(), stamps, starts_run_.span()});
    run_starts_.resize(algorithms_.select(starts_run_.span(), run_starts_.span()));
}

std::size_t Grouping::held_bytes() const {
    return keys_.held_bytes() + order_.held_bytes() + run_starts_.held_bytes() + starts_run_.held_bytes();
}

template <class Hit>
struct Merger<Hit>::Host {
    std::unique_ptr<Backend> cpu = make_cpu_backend();
    Algorithms algorithms{*cpu};
    Grouping grouping{*cpu, algorithms};
    Merger merger{*cpu, grouping};
};

template <class Hit>
Merger<Hit>::Merger(Backend& backend, Grouping& grouping, std::optional<std::size_t> most_bytes)
    : backend_(backend),
      grouping_(grouping),
      most_bytes_(most_bytes),
      merged_{Buffer<Hit>(backend), Buffer<HitStamp>(backend)},
      spare_{Buffer<Hit>(backend), Buffer<HitStamp>(backend)},
      faults_(backend, 1) {}

template <class Hit>
Merger<Hit>::~Merger() = default;

template <class Hit>
void Merger<Hit>::reset(double window, double time_origin) {
    window_ = window;
    time_origin_ = time_origin;
    size_ = first_part_ = 0;
    faults_.fill_bytes(0);
    host_.reset();
}

template <class Hit>
bool Merger<Hit>::has_room_for(std::size_t count) const {
    // There are two sets of rows, with room to grow, and the keys and scratch space of sorting.
    constexpr std::size_t kFootprint = 5, kNegligibleBytes = std::size_t{16} << 20;
    const std::size_t bytes = count * (sizeof(Hit) + sizeof(HitStamp));
    if (most_bytes_) return bytes <= *most_bytes_;
    return !backend_.is_cuda() || bytes < kNegligibleBytes || kFootprint * bytes < backend_.free_bytes() + held_bytes();
}

template <class Hit>
void Merger<Hit>::move_to_host(StampedHits<Hit> rows) {
    if (!host_) {
        host_ = std::make_unique<Host>();
        host_->merger.reset(window_, time_origin_);
    }
    std::vector<Hit> hits(rows.hits.size);
    std::vector<HitStamp> stamps(hits.size());
    backend_.copy(hits.data(), rows.hits.data, hits.size() * sizeof(Hit));
    backend_.copy(stamps.data(), rows.stamps.data, stamps.size() * sizeof(HitStamp));
    backend_.finish();
    host_->merger.add({{hits.data(), hits.size()}, {stamps.data(), stamps.size()}});
}

template <class Hit>
void Merger<Hit>::add(StampedHits<Hit> more) {
    if (more.hits.empty()) return;
    group(more);
    const std::size_t runs = grouping_.run_starts().size;
    if (size_ + runs > merged_.hits.size() && !has_room_for(size_ + runs)) {
        move_to_host(merged_.first(size_));
        size_ = first_part_ = 0;
        if (runs > merged_.hits.size()) return move_to_host(more);
    }
    if (size_ + runs > merged_.hits.size()) {
        spare_.resize((size_ + runs) * 3 / 2);
        backend_.copy(spare_.hits.data(), merged_.hits.data(), size_ * sizeof(Hit));
        backend_.copy(spare_.stamps.data(), merged_.stamps.data(), size_ * sizeof(HitStamp));
        backend_.finish();
        std::swap(merged_, spare_);
    }
    collapse(more, merged_, size_);
    size_ += runs;
    if (first_part_ == 0) first_part_ = size_;
    // Merging again whenever the parts have doubled keeps both the memory and the total work in proportion.
    if (size_ > 2 * first_part_) merge_parts();
}

template <class Hit>
StampedHits<Hit> Merger<Hit>::finish() {
    if (host_) {
        move_to_host(merged_.first(std::exchange(size_, 0)));
        return host_->merger.finish();
    }
    if (size_ > first_part_) merge_parts();
    if (size_ > 0) order_by_event();
    return merged_.first(size_);
}

template <class Hit>
void Merger<Hit>::order_by_event() {
    backend_.for_each(size_, MakeEventKeys{merged_.stamps.span(), grouping_.keys(size_)});
    grouping_.group();
    if (grouping_.run_starts().size == 1) return;
    spare_.resize(merged_.hits.size());
    gather_rows(backend_, merged_.hits.data(), grouping_.order(), sizeof(Hit), spare_.hits.data());
    gather_rows(backend_, merged_.stamps.data(), grouping_.order(), sizeof(HitStamp), spare_.stamps.data());
    backend_.finish();
    std::swap(merged_, spare_);
}

template <class Hit>
void Merger<Hit>::merge_parts() {
    const StampedHits<Hit> parts = merged_.first(size_);
    group(parts);
    size_ = first_part_ = grouping_.run_starts().size;
    spare_.resize(merged_.hits.size());
    collapse(parts, spare_, 0);
    std::swap(merged_, spare_);
}

template <class Hit>
void Merger<Hit>::group(StampedHits<Hit> rows) {
    if (rows.hits.size >= kNone) {
        throw InputError("more than {} merged hits in one event; widen the merge window or use more events", kNone);
    }
    backend_.for_each(rows.hits.size,
                      MakeMergeKeys<Hit>{rows.hits, rows.stamps, window_, std::floor(time_origin_ / window_),
                                         grouping_.keys(rows.hits.size), faults_.data()});
    grouping_.group(rows.stamps);
}

template <class Hit>
void Merger<Hit>::collapse(StampedHits<Hit> rows, Rows& out, std::size_t first) {
    const std::size_t runs = grouping_.run_starts().size;
    backend_.for_each(runs, CollapseRuns<Hit>{rows.hits, rows.stamps, grouping_.order(), grouping_.run_starts(),
                                              out.hits.span().slice(first, runs), out.stamps.span().slice(first, runs),
                                              faults_.data()});
    const std::uint32_t faults = faults_.download()[0];
    if ((faults & bucket_out_of_range) != 0) {
        throw InputError(
            "a hit's time is more than 2^39 merge windows of {} ns from its event's start; widen the window", window_);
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
