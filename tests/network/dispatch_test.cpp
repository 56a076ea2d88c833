// Which target a processor gets that no emulator here can be.
#include <cpuinfo.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>

#include "runtime/kernels/instruction_sets.h"

namespace sbcformer {
namespace {

struct Core {
  cpuinfo_vendor vendor;
  std::uint32_t cpuid;
  bool has_vnni;
  bool has_avx512 = true;
};

// In a new process, since the choice is made once.
void expect_choice(const Core& core, std::string_view int8_target, bool pairs_in_fp32) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto choose = [&] {
    cpuinfo_initialize();
    cpuinfo_isa = {};
    for (bool* feature :
         {&cpuinfo_isa.sse4_1, &cpuinfo_isa.popcnt, &cpuinfo_isa.avx, &cpuinfo_isa.avx2,
          &cpuinfo_isa.fma3, &cpuinfo_isa.bmi, &cpuinfo_isa.bmi2, &cpuinfo_isa.avx512cd,
          &cpuinfo_isa.avx512vl, &cpuinfo_isa.avx512bw, &cpuinfo_isa.avx512dq}) {
      *feature = true;
    }
    cpuinfo_isa.avx512f = core.has_avx512;
    cpuinfo_isa.avx512vnni = core.has_vnni;
    auto& first = const_cast<cpuinfo_core&>(*cpuinfo_get_core(0));
    first.vendor = core.vendor;
    first.cpuid = core.cpuid;
    const bool pairs = find_kernel(best_cpu_kernels(), "dense_add")->form.pairs > 0;
    const bool as_expected = best_cpu_kernels(Precision::kInt8).target == int8_target;
    std::_Exit(as_expected && pairs == pairs_in_fp32 ? 0 : 1);
  };
  EXPECT_EXIT(choose(), testing::ExitedWithCode(0), "");
}

TEST(Dispatch, GivesVnniToACascadeLake) {
  expect_choice({cpuinfo_vendor_intel, 0x50657, true}, "vnni", false);
}

TEST(Dispatch, GivesAvx512ToASkylakeX) {
  expect_choice({cpuinfo_vendor_intel, 0x50654, false}, "avx512", false);
}

// cpuinfo does not know this feature, so it is the host's own.
TEST(Dispatch, GivesAvxVnniToAnAlderLakeIfTheHostHasIt) {
  std::ifstream words("/proc/cpuinfo");
  const bool has_it = std::count(std::istream_iterator<std::string>(words), {}, "avx_vnni") > 0;
  expect_choice({cpuinfo_vendor_intel, 0x90672, false, false}, has_it ? "avxvnni" : "avx2", false);
}

TEST(Dispatch, GivesPairsToAZen4) {
  expect_choice({cpuinfo_vendor_amd, 0xA60F12, true}, "vnni7", true);
}

}  // namespace
}  // namespace sbcformer
