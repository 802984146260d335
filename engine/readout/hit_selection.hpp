// From the photons of a launch to its hits, and to the arrays that follow from others.
#pragma once

#include "core/algorithms.hpp"
#include "readout/time_kernels.hpp"
#include "transport/launcher.hpp"

namespace lucerna {

class HitSelector {
public:
    HitSelector(Backend& backend, Algorithms& algorithms)
        : backend_(backend), algorithms_(algorithms), stamps_(backend) {}

    struct Scales {
        bool is_late = false;    ///< whether any light has a late start
        double time_origin = 0;  ///< as in RunSettings
        Domain domain{};         ///< of rec
    };

    /// Fills `hit_slots`, completes the times, and makes each derived array that the launcher made room for. Some of
    /// the work may still be queued when it returns.
    void run(const SourceView& source, const Scales& scales, LaunchOutput& output);

    /// For the hits of the last launch.
    Span<const HitStamp> stamps() const { return stamps_.span(); }
    std::size_t held_bytes() const { return stamps_.held_bytes(); }

private:
    void complete_times(const SourceView& source, const Scales& scales, LaunchOutput& output);

    Backend& backend_;
    Algorithms& algorithms_;
    Buffer<HitStamp> stamps_;
};

}  // namespace lucerna
