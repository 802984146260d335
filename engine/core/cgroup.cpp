#include "core/cgroup.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

namespace lucerna {
namespace {

namespace fs = std::filesystem;

/// Absent for a file that is missing, or that says "max" or -1.
std::optional<double> number_in(const fs::path& file, int place = 0) {
    std::ifstream in(file);
    double value = 0;
    for (int i = 0; i <= place; ++i) in >> value;
    return in && value > 0 ? std::optional(value) : std::nullopt;
}

template <class Number>
void tighten(std::optional<Number>& limit, std::optional<double> value) {
    if (value && *value < 0x1p62) limit = std::min(limit.value_or(Number(*value)), Number(*value));
}

void read_group(const fs::path& group, CgroupLimits& limits) {
    const auto share = [](std::optional<double> quota, std::optional<double> period) {
        return quota && period ? std::optional(std::ceil(*quota / *period)) : std::nullopt;
    };
    tighten(limits.memory_bytes, number_in(group / "memory.max"));
    tighten(limits.memory_bytes, number_in(group / "memory.limit_in_bytes"));
    tighten(limits.cpus, share(number_in(group / "cpu.max"), number_in(group / "cpu.max", 1)));
    tighten(limits.cpus, share(number_in(group / "cpu.cfs_quota_us"), number_in(group / "cpu.cfs_period_us")));
}

}  // namespace

CgroupLimits read_cgroup_limits(const fs::path& root) {
    CgroupLimits limits;
    std::ifstream groups(root / "proc/self/cgroup");
    // Each line is "number:controllers:path". Version 2 names no controllers.
    for (std::string number, controllers, path;
         std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
        fs::path group = root / "sys/fs/cgroup" / controllers;
        read_group(group, limits);
        for (const fs::path& part : fs::path(path).relative_path()) read_group(group /= part, limits);
    }
    return limits;
}

}  // namespace lucerna
