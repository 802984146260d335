#include "readout/downloader.hpp"

#include "core/math.hpp"
#include "core/stopwatch.hpp"

namespace lucerna {
namespace {

/// Large enough to fill the bus, and small enough that pinning it is quick.
constexpr std::size_t kStagingBytes = std::size_t{16} << 20;

}  // namespace

AsyncDownloader::AsyncDownloader(Backend& backend) : queue_(backend.sibling()), staging_(*queue_, 0, Memory::staging) {}

void AsyncDownloader::send(std::vector<ArrayChunk> chunks, ArraySink& sink, const Progress& progress,
                           bool in_background) {
    wait();
    under_way_ =
        std::async(in_background ? std::launch::async : std::launch::deferred,
                   [this, chunks = std::move(chunks), &sink, &progress] { return deliver(chunks, sink, progress); });
}

void AsyncDownloader::wait() {
    if (!under_way_.valid()) return;
    const Stopwatch watch;
    const double sink_fraction = under_way_.get();
    waited_for_sink_ += sink_fraction * watch.seconds();
}

void AsyncDownloader::abandon() noexcept { under_way_ = {}; }

double AsyncDownloader::deliver(const std::vector<ArrayChunk>& chunks, ArraySink& sink, const Progress& progress) {
    const Stopwatch whole;
    double in_sink = 0;
    for (const ArrayChunk& chunk : chunks) {
        const std::size_t piece = max<std::size_t>(1, kStagingBytes / chunk.row_bytes) * chunk.row_bytes;
        for (std::size_t at = 0; at < chunk.bytes.size; at += piece) {
            progress.check();
            std::span<const std::byte> rows(chunk.bytes.data + at, min(piece, chunk.bytes.size - at));
            if (queue_->is_cuda()) {
                staging_.resize(max(piece, kStagingBytes));
                queue_->copy(staging_.data(), rows.data(), rows.size());
                queue_->finish();
                rows = {staging_.data(), rows.size()};
            }
            const Stopwatch watch;
            sink.write(chunk.array, rows);
            in_sink += watch.seconds();
        }
    }
    return in_sink > 0 ? in_sink / whole.seconds() : 0;
}

}  // namespace lucerna
