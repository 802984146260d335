#pragma once

#include <atomic>
#include <cstdint>

#include "core/error.hpp"

namespace lucerna {

/// Shared between long work and whoever watches it, on another thread or in a signal handler.
class Progress {
public:
    void start(std::uint64_t total) {
        done_ = 0;
        total_ = total;
    }
    void add(std::uint64_t count) { done_ += count; }
    std::uint64_t done() const { return done_; }
    std::uint64_t total() const { return total_; }
    double fraction() const { return total_ == 0 ? 0 : double(done_) / double(total_); }

    void stop() { stopped_ = true; }
    bool stopped() const { return stopped_; }
    /// Throws Interrupted once stop() has been called.
    void check() const {
        if (stopped_) throw Interrupted();
    }

private:
    std::atomic<std::uint64_t> done_ = 0, total_ = 0;
    std::atomic<bool> stopped_ = false;
};

}  // namespace lucerna
