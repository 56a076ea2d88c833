#include "runtime/kernels/caches.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <map>

#include "runtime/kernels/instruction_sets.h"

namespace sbcformer {
namespace {

namespace fs = std::filesystem;

constexpr Banding kBuiltIn{130'000, 7, 1 << 20};

int shared_bytes_with(const char* size, const char* sharers) {
  const fs::path core = fs::path(testing::TempDir()) / ("core-" + std::to_string(getpid()));
  fs::create_directories(core / "cache/index2");
  std::ofstream(core / "cache/index2/size") << size;
  std::ofstream(core / "cache/index2/shared_cpu_list") << sharers;
  const Banding fitted = fitted_to_l2(kBuiltIn, core);
  fs::remove_all(core);
  return fitted.shared_bytes;
}

TEST(Caches, GiveTheBandsTheSizeOfAnL2ThatIsShared) {
  EXPECT_EQ(shared_bytes_with("512K\n", "0-3\n"), 512 << 10);
  EXPECT_EQ(shared_bytes_with("1024K\n", "4,5\n"), 1 << 20);
  EXPECT_EQ(shared_bytes_with("512K\n", "12\n"), 0);
}

TEST(Caches, StayWithinWhatAPlanCanUse) {
  EXPECT_EQ(shared_bytes_with("64K\n", "0-3\n"), kMinSharedBytes);
  EXPECT_EQ(shared_bytes_with("9999999K\n", "0-3\n"), kMaxCacheBytes);
}

TEST(Caches, ChangeNothingWhereLinuxDoesNotDescribeThem) {
  EXPECT_EQ(shared_bytes_with("", "0\n"), kBuiltIn.shared_bytes);
  EXPECT_EQ(fitted_to_l2(kBuiltIn, "/nowhere"), kBuiltIn);
}

#ifdef __aarch64__
// ./run test gives the emulator the files of each of these boards in turn.
TEST(Caches, AndTheCoreChooseThePlanOfEachRaspberryPi) {
  std::string core;
  std::ifstream("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1") >> core;
  const std::map<std::string, std::pair<int, int>> expected{{"0x00000000410fd030", {512 << 10, 16}},
                                                            {"0x00000000410fd080", {1 << 20, 8}},
                                                            {"0x00000000410fd0b0", {0, 8}}};
  if (!expected.contains(core)) GTEST_SKIP() << "this is not one of the modelled boards";
  const KernelTable& table = best_cpu_kernels();
  EXPECT_EQ(std::pair(table.banding.shared_bytes, find_kernel(table, "dense_gate")->panel),
            expected.at(core));
}
#endif

}  // namespace
}  // namespace sbcformer
