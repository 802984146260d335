#pragma once

#include <optional>

#include "lucerna/shard.hpp"
#include "source/photon.hpp"
#include "transport/arrays.hpp"

namespace lucerna {

/// How an event is run, and what is kept of it.
struct RunSettings {
    std::uint64_t seed = 0;
    std::optional<std::uint32_t> max_bounce;  ///< steps of any kind; if absent, as step_limit.hpp says
    std::uint32_t max_record = 32;            ///< points in a row of record, rec and prd
    std::uint64_t max_slot = 0;               ///< photons in a launch; 0 chooses by the backend and its free memory
    HitMask hit_mask;
    double merge_window = 0;  ///< ns; 0 merges nothing
    ArraySet save{Array::hit};
    bool details = false;  ///< also tally losses by place, histories, and hit times and wavelengths
    Shard shard;           ///< the photons of each event that this process runs; no part of a setup file
    /// Taken from the times of the float arrays, so that a view can resolve late light; no part of a setup file.
    double time_origin = 0;

    bool shares_gpu = false;  ///< with a window, whose frames must not wait long; no part of a setup file

    bool operator==(const RunSettings&) const = default;
};

}  // namespace lucerna
