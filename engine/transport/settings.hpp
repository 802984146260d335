#pragma once

#include <optional>

#include "lucerna/shard.hpp"
#include "pmt/response_settings.hpp"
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

    ResponseSettings response;

    /// A shard has only some of each event's hits, so its response waits until the shards are joined.
    bool responds() const { return !response.empty() && shard.count == 1; }
    /// Those of `save`; but a shard keeps its hits in place of their response.
    ArraySet kept() const {
        ArraySet arrays = save;
        if (response.empty() || responds()) return arrays;
        for (const Array array : kResponseArrays.list()) arrays.remove(array);
        arrays.add(Array::hit);
        return arrays;
    }
    bool operator==(const RunSettings&) const = default;
};

/// A row of waveform begins with the sensor's id, the time of the first sample in two parts, and the time between
/// samples.
inline constexpr std::size_t kWaveformHead = 4;

inline std::size_t points_in(Array array, const RunSettings& settings) {
    return array == Array::waveform ? kWaveformHead + settings.response.samples() : settings.max_record;
}
inline ArrayFormat format_of(Array array, const RunSettings& settings) {
    return format_of(array, points_in(array, settings));
}

}  // namespace lucerna
