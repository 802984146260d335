// A list of things to time, for `lucerna bench`.
#pragma once

#include <optional>

#include "setup/settings.hpp"

namespace lucerna {

/// What is timed of a workload. Rates are a second's; zero stands for a figure that is not known.
struct Speed {
    double transport_photons = 0, transport_steps = 0;
    double event_photons = 0;        ///< from the source on the host to the hits on the host
    double small_event_seconds = 0;  ///< a whole event of kSmallEvent photons
    double first_hits_seconds = 0;   ///< from the GDML file to the hits of such an event

    bool operator==(const Speed&) const = default;
};
inline constexpr std::uint64_t kSmallEvent = 10'000;

struct Workload {
    std::string name;
    Settings setup;
    std::optional<std::uint64_t> count;
    std::uint32_t events = 1;  ///< if more, the same photons are also timed as so many events
    Speed peer;                ///< another program's, to print beside ours
};

struct WorkloadList {
    std::string peer_name;
    std::vector<Workload> workloads;
};

/// `file` may be a built-in example. Its paths start from `root`, or from its own folder if that is empty.
/// Throws InputError.
WorkloadList read_workloads(const std::filesystem::path& file, const std::filesystem::path& root);

}  // namespace lucerna
