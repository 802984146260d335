// The limits that a container or a batch system sets through Linux's control groups.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace lucerna {

struct CgroupLimits {
    std::optional<std::size_t> memory_bytes;
    std::optional<int> cpus;  ///< its share of time, rounded up
};

/// The tightest of those of this process's group and of the groups above it, in either version. `root` holds proc
/// and sys.
CgroupLimits read_cgroup_limits(const std::filesystem::path& root = "/");

}  // namespace lucerna
