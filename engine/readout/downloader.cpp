#include "readout/downloader.hpp"

#include "core/math.hpp"
#include "core/stopwatch.hpp"

namespace lucerna {
namespace {

/// Large enough to fill the bus, and small enough that pinning it is quick.
constexpr std::size_t kStagingBytes = std::size_t{16} << 20;

}  // namespace

Courier::Courier(Backend& backend) : queue_(backend.sibling()), staging_(*queue_, 0, Memory::staging) {}

void Courier::send(std::vector<Parcel> parcels, ArraySink& sink, const Progress& progress, bool in_background) {
    wait();
    under_way_ =
        std::async(in_background ? std::launch::async : std::launch::deferred,
                   [this, parcels = std::move(parcels), &sink, &progress] { return deliver(parcels, sink, progress); });
}

void Courier::wait() {
    if (!under_way_.valid()) return;
    const Stopwatch watch;
    const double sink_share = under_way_.get();
    waited_for_sink_ += sink_share * watch.seconds();
}

void Courier::abandon() noexcept { under_way_ = {}; }

double Courier::deliver(const std::vector<Parcel>& parcels, ArraySink& sink, const Progress& progress) {
    const Stopwatch whole;
    double in_sink = 0;
    for (const Parcel& parcel : parcels) {
        const std::size_t chunk = max<std::size_t>(1, kStagingBytes / parcel.row_bytes) * parcel.row_bytes;
        for (std::size_t at = 0; at < parcel.bytes.size; at += chunk) {
            progress.check();
            std::span<const std::byte> rows(parcel.bytes.data + at, min(chunk, parcel.bytes.size - at));
            if (queue_->is_cuda()) {
                staging_.resize(max(chunk, kStagingBytes));
                queue_->copy(staging_.data(), rows.data(), rows.size());
                queue_->finish();
                rows = {staging_.data(), rows.size()};
            }
            const Stopwatch watch;
            sink.write(parcel.array, rows);
            in_sink += watch.seconds();
        }
    }
    return in_sink > 0 ? in_sink / whole.seconds() : 0;
}

}  // namespace lucerna
