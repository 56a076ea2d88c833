#include "runtime/cpu/cores.h"

#include <sched.h>

#include <thread>

#include "tests/model/scratch_folder.h"

namespace sbcformer {
namespace {

class Cgroups : public ScratchFolderTest {
 protected:
  void join_version_2(const std::string& group) {
    write("proc/self/mountinfo",
          "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
          "30 22 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
    write("proc/self/cgroup", "0::" + group + "\n");
  }

  // As Docker does it: the mount begins at the container's own group.
  void join_version_1(const std::string& group) {
    write("proc/self/mountinfo",
          "31 22 0:27 /docker/a /cg/cpuset ro - cgroup cgroup rw,cpuset\n"
          "32 22 0:28 /docker/a /cg/cpu ro - cgroup cgroup rw,cpu,cpuacct\n");
    write("proc/self/cgroup", "3:cpuset:/elsewhere\n2:cpu,cpuacct:" + group + "\n0::/\n");
  }

  void set_version_1_quota(const std::string& group, const std::string& quota) {
    write(group + "/cpu.cfs_quota_us", quota + "\n");
    write(group + "/cpu.cfs_period_us", "100000\n");
  }

  std::optional<int> limit() { return cgroup_core_limit(folder()); }
};

TEST_F(Cgroups, NoFilesMeanNoLimit) {
  EXPECT_EQ(limit(), std::nullopt);
}

TEST_F(Cgroups, Version2QuotasRoundUp) {
  join_version_2("/");
  const std::vector<std::pair<std::string, std::optional<int>>> cases{
      {"max 100000", std::nullopt}, {"1000 100000", 1},    {"150000 100000", 2},
      {"150000 50000", 3},          {"5 0", std::nullopt}, {"", std::nullopt}};
  for (const auto& [text, cores] : cases) {
    write("sys/fs/cgroup/cpu.max", text + "\n");
    EXPECT_EQ(limit(), cores) << text;
  }
}

TEST_F(Cgroups, TheTightestAncestorRules) {
  join_version_2("/a/b:1/c");
  write("sys/fs/cgroup/a/cpu.max", "600000 100000\n");
  write("sys/fs/cgroup/a/b:1/cpu.max", "300000 100000\n");
  write("sys/fs/cgroup/a/b:1/c/cpu.max", "500000 100000\n");
  write("sys/fs/cgroup/a/sibling/cpu.max", "100000 100000\n");
  EXPECT_EQ(limit(), 3);
}

TEST_F(Cgroups, Version1InAContainer) {
  join_version_1("/docker/a/job");
  set_version_1_quota("cg/cpuset", "100000");
  set_version_1_quota("cg/cpu", "-1");
  EXPECT_EQ(limit(), std::nullopt);
  set_version_1_quota("cg/cpu", "400000");
  EXPECT_EQ(limit(), 4);
  set_version_1_quota("cg/cpu/job", "200000");
  EXPECT_EQ(limit(), 2);
}

TEST_F(Cgroups, AMountOfAnotherGroupDoesNotCount) {
  join_version_1("/docker/b");
  set_version_1_quota("cg/cpu", "100000");
  EXPECT_EQ(limit(), std::nullopt);
}

TEST(AvailableCores, FollowsTheAffinityMask) {
  std::thread([] {
    cpu_set_t mask{};
    CPU_SET(sched_getcpu(), &mask);
    ASSERT_EQ(sched_setaffinity(0, sizeof mask, &mask), 0);
    EXPECT_EQ(available_cores(), 1);
  }).join();
}

}  // namespace
}  // namespace sbcformer
