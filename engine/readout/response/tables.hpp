// Gives each sensor of a scene its response.
#pragma once

#include "readout/response/model.hpp"
#include "scene/scene.hpp"
#include "transport/settings.hpp"

namespace lucerna {

/// The most pulses of one sensor in one event, since one thread takes them in order of time.
inline constexpr std::uint64_t kMaxSensorPulses = 10'000'000;

struct ResponseTables {
    std::vector<GroupModel> groups;
    std::vector<ResponseChannel> channels;
    std::vector<Vec2> points;
    double dark_pulses = 0;  ///< the mean of one event, with all that they set off

    /// Returns its index. `label` names it in messages. Throws InputError.
    std::uint32_t add_group(const ResponseGroup& group, const std::string& label);
    ResponseView host_view() const {
        return {{groups.data(), groups.size()}, {channels.data(), channels.size()}, {points.data(), points.size()}};
    }
};

/// Whether the run has to sample the voltages.
bool needs_waveforms(const RunSettings& settings);

/// Throws InputError, naming the key, for a response that cannot be made or whose events cannot fit `free_bytes`.
ResponseTables compile_response(const Scene& scene, const RunSettings& settings, std::size_t free_bytes);

}  // namespace lucerna
