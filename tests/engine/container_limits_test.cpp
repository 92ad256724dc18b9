#include "engine/container_limits.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <map>

namespace kiln::test {
namespace {

ContainerLimits limits_given(const std::map<std::string, std::string>& files) {
  const TemporaryFolder root;
  for (const auto& [name, text] : files) {
    create_directories((root / name).parent_path());
    root.write(name, text);
  }
  return read_container_limits(root.path());
}

const std::string unified_mount = "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n";

}  // namespace

TEST_CASE("the tightest limit of nested control groups counts", "[container]") {
  const ContainerLimits limits = limits_given({{"proc/self/cgroup", "0::/jobs/job:7/step\n"},
                                               {"proc/self/mountinfo", unified_mount},
                                               {"sys/fs/cgroup/jobs/memory.max", "9000000\n"},
                                               {"sys/fs/cgroup/jobs/cpu.max", "250000 100000\n"},
                                               {"sys/fs/cgroup/jobs/job:7/memory.high", "5000000\n"},
                                               {"sys/fs/cgroup/jobs/job:7/cpu.max", "400000 50000\n"},
                                               {"sys/fs/cgroup/jobs/job:7/step/memory.max", "max\n"},
                                               {"sys/fs/cgroup/jobs/job:7/step/cpu.max", "max 100000\n"},
                                               {"sys/fs/cgroup/jobs/other/memory.max", "1000\n"}});
  CHECK(limits.memory == 5'000'000U);
  CHECK(limits.cores == 3);
}

TEST_CASE("a container sees its own group as the root", "[container]") {
  const ContainerLimits limits = limits_given({{"proc/self/cgroup", "0::/\n"},
                                               {"proc/self/mountinfo", unified_mount},
                                               {"sys/fs/cgroup/memory.max", "536870912\n"}});
  CHECK(limits.memory == 512U << 20U);
  CHECK(!limits.cores);
}

TEST_CASE("control groups of version 1 are mounted apart, perhaps below their roots", "[container]") {
  const ContainerLimits limits = limits_given(
      {{"proc/self/cgroup", "5:cpuset:/\n4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc/inner\n0::/\n"},
       {"proc/self/mountinfo",
        "40 36 0:36 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"
        "41 36 0:37 /docker/abc /sys/fs/cgroup/cpu,cpuacct ro master:9 - cgroup cgroup rw,cpu,cpuacct\n"},
       {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"},
       {"sys/fs/cgroup/memory/memory.stat", "cache 12\nhierarchical_memory_limit 7000000\ntotal_cache 12\n"},
       {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n"},
       {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
       {"sys/fs/cgroup/cpu,cpuacct/inner/cpu.cfs_quota_us", "50000\n"},
       {"sys/fs/cgroup/cpu,cpuacct/inner/cpu.cfs_period_us", "100000\n"}});
  CHECK(limits.memory == 7'000'000U);
  CHECK(limits.cores == 1);
}

TEST_CASE("without control groups there is no limit", "[container]") {
  const ContainerLimits limits = limits_given({});
  CHECK((!limits.memory && !limits.cores));
}

}  // namespace kiln::test
