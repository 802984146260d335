// Kernels that add a late start to the times that transport gave, in double.
#pragma once

#include "transport/launch_params.hpp"

namespace lucerna {

/// What merging and the tallies need of a hit, besides its row.
struct HitStamp {
    double time;
    std::uint32_t event;  ///< its row among those that share the launch
};

struct LateStarts {
    SourceView source;
    Batch batch;
    bool any;

    LUCERNA_HD double of(std::size_t slot) const {
        if (!any) return 0;
        if (!source.photons.empty()) return source.photons[batch.primary_slot(slot)].late_start;
        return source.sites[source.genstep_of(batch.key(slot))].start.late;
    }
};

/// For each hit.
struct StampHits {
    LateStarts starts;
    Span<const std::uint32_t> slots;
    Span<const TrackEnd> track_ends;
    Span<HitStamp> stamps;
    Span<double> times;  ///< may be empty

    LUCERNA_HD void operator()(std::size_t i) const {
        const std::uint32_t slot = slots[i];
        stamps[i] = {starts.of(slot) + track_ends[slot].time, starts.source.event_of(starts.batch.key(slot))};
        if (!times.empty()) times[i] = stamps[i].time;
    }
};

/// For each of the `points` in each row. The float is the whole time less `origin`, rounded once.
struct CompleteTimes {
    LateStarts starts;
    Span<Photon> rows;
    std::size_t points;
    double origin;
    Span<double> times;  ///< may be empty

    LUCERNA_HD void operator()(std::size_t i) const {
        Photon& point = rows[i];
        const bool used = point.flag_mask != 0;
        const double time = used ? starts.of(i / points) + point.time : 0;
        if (used) point.time = float(time - origin);
        if (!times.empty()) times[i] = time;
    }
};

struct CompleteEndTimes {
    LateStarts starts;
    Span<TrackEnd> track_ends;
    double origin;

    LUCERNA_HD void operator()(std::size_t slot) const {
        track_ends[slot].time = float(starts.of(slot) + track_ends[slot].time - origin);
    }
};

}  // namespace lucerna
