#include "core/cgroup.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <map>

namespace lucerna::test {
namespace {

CgroupLimits limits_with(const std::map<std::string, std::string>& files) {
    const std::filesystem::path root =
        std::filesystem::path(testing::TempDir()) / ("lucerna-cgroup-" + std::to_string(getpid()));
    for (const auto& [name, text] : files) {
        std::filesystem::create_directories((root / name).parent_path());
        std::ofstream(root / name) << text << '\n';
    }
    const CgroupLimits limits = read_cgroup_limits(root);
    std::filesystem::remove_all(root);
    return limits;
}

TEST(Cgroup, TheTightestLimitAboveAJobCounts) {
    const CgroupLimits limits = limits_with({{"proc/self/cgroup", "0::/slurm/job/step"},
                                             {"sys/fs/cgroup/slurm/memory.max", "8000"},
                                             {"sys/fs/cgroup/slurm/job/memory.max", "2000"},
                                             {"sys/fs/cgroup/slurm/job/cpu.max", "250000 100000"},
                                             {"sys/fs/cgroup/slurm/job/step/memory.max", "max"},
                                             {"sys/fs/cgroup/slurm/job/step/cpu.max", "max 100000"}});
    EXPECT_EQ(limits.memory_bytes, 2000U);
    EXPECT_EQ(limits.cpus, 3);
}

TEST(Cgroup, TheFirstVersionIsReadAndItsWordsForNoLimitAreKnown) {
    const CgroupLimits limits = limits_with({{"proc/self/cgroup", "4:memory:/box\n3:cpu,cpuacct:/box"},
                                             {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712"},
                                             {"sys/fs/cgroup/memory/box/memory.limit_in_bytes", "4096"},
                                             {"sys/fs/cgroup/cpu,cpuacct/box/cpu.cfs_quota_us", "-1"},
                                             {"sys/fs/cgroup/cpu,cpuacct/box/cpu.cfs_period_us", "100000"}});
    EXPECT_EQ(limits.memory_bytes, 4096U);
    EXPECT_FALSE(limits.cpus);
}

}  // namespace
}  // namespace lucerna::test
