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
        for (bool recovered = false, moved = true;;) {
            if (moved)
                entries[ray * capacity + outcome.entries++] = {distance, navigator.volume, navigator.placement()};
            if (navigator.volume == kNone || outcome.entries == capacity) break;

            const Step step = navigator.fly(kInfinity);
            distance = distance + Wide{step.distance, 0};
            moved = step.arrival == Arrival::boundary;
            outcome.lost = !moved && recovered;
            if (outcome.lost) break;
            recovered = !moved;
            if (moved) {
                navigator.cross(step.beyond, unused);
            } else {
                const std::uint32_t volume = navigator.volume, placement = navigator.placement();
                navigator.recover(unused);
                ++outcome.recoveries;
                moved = navigator.volume != volume || navigator.placement() != placement;
            }
        }
        outcomes[ray] = outcome;
    }
};

}  // namespace lucerna
