#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "lucerna/error.hpp"

namespace lucerna {

/// Shared between long work and whoever watches it, on another thread or in a signal handler.
class Progress {
public:
    void start(std::uint64_t total, std::uint64_t done = 0) {
        done_ = done;
        total_ = total;
    }
    /// For work of several like parts: what is counted from now on is part `index` of `count`.
    void enter_part(std::uint64_t index, std::uint64_t count) {
        part_ = index;
        parts_ = count;
        done_ = 0;
    }
    void add(std::uint64_t count) { done_ += count; }
    std::uint64_t done() const { return done_; }
    std::uint64_t total() const { return total_; }
    double fraction() const {
        return (double(part_) + (total_ == 0 ? 0 : std::min(double(done_) / double(total_), 1.0))) / double(parts_);
    }

    void stop() { stopped_ = true; }
    bool stopped() const { return stopped_; }
    /// Throws Interrupted once stop() has been called.
    void check() const {
        if (stopped_) throw Interrupted();
    }

private:
    std::atomic<std::uint64_t> done_ = 0, total_ = 0, part_ = 0, parts_ = 1;
    std::atomic<bool> stopped_ = false;
};

}  // namespace lucerna
