#pragma once

#include <future>
#include <vector>

#include "core/buffer.hpp"
#include "lucerna/progress.hpp"
#include "transport/arrays.hpp"

namespace lucerna {

/// Rows of an array, on the backend.
struct ArrayChunk {
    Array array;
    Span<const std::byte> bytes;
    std::size_t row_bytes;
};

/// Carries arrays from the backend to a sink, on a queue of its own so that the next launch need not wait.
class AsyncDownloader {
public:
    explicit AsyncDownloader(Backend& backend);

    /// Waits for the parcels before, then starts on these, which must be ready and stay untouched until wait().
    void send(std::vector<ArrayChunk> chunks, ArraySink& sink, const Progress& progress, bool in_background);
    /// Throws what the sink threw.
    void wait();
    /// Waits, and forgets any failure; for when the event has already failed.
    void abandon() noexcept;

    /// How long the caller has been kept waiting by the sink, since the last call.
    double take_sink_seconds() { return std::exchange(waited_for_sink_, 0); }
    std::size_t held_bytes() const { return staging_.held_bytes(); }

private:
    /// Returns the fraction of its time that the sink took.
    double deliver(const std::vector<ArrayChunk>& chunks, ArraySink& sink, const Progress& progress);

    std::unique_ptr<Backend> queue_;
    Buffer<std::byte> staging_;
    std::future<double> under_way_;
    double waited_for_sink_ = 0;
};

}  // namespace lucerna
