#pragma once

#include "geometry/navigator.hpp"

namespace lucerna {

struct TraceRays {
    struct Start {
        WideVec origin;
        Vec3 direction;
    };
    struct Entry {
        Wide distance;
        std::uint32_t volume, placement;
    };
    struct Outcome {
        std::uint32_t entries, recoveries;
        bool lost;
    };

    GeometryView geometry;
    Span<const Start> starts;
    Span<Entry> entries;  ///< `capacity` for each ray
    Span<Outcome> outcomes;
    std::uint32_t capacity;

    LUCERNA_HD void operator()(std::size_t ray) const {
        Path path;
        Navigator<true> navigator(geometry, path);
        Vec3 unused{};
        navigator.locate(starts[ray].origin, starts[ray].direction, unused);

        Outcome outcome{};
        Wide distance{};
        LossGuard guard;
        for (bool moved = true;;) {
            const std::uint32_t volume = navigator.volume, placement = navigator.placement();
            if (moved) entries[ray * capacity + outcome.entries++] = {distance, volume, placement};
            if (volume == kNone || outcome.entries == capacity) break;
            const Step step = navigator.fly_to_boundary(guard, unused);
            distance = distance + Wide{step.distance, 0};
            outcome.lost = step.arrival == Arrival::lost;
            if (outcome.lost) break;
            const bool crossed = step.arrival == Arrival::boundary;
            if (crossed) navigator.cross(step.beyond, unused);
            outcome.recoveries += crossed ? 0 : 1;
            moved = crossed || navigator.volume != volume || navigator.placement() != placement;
        }
        outcomes[ray] = outcome;
    }
};

}  // namespace lucerna
