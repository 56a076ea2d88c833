// Which target a processor gets that no emulator here can be.
#include <gtest/gtest.h>

#include <cstdlib>

#include "runtime/cpu/instruction_sets.h"

// What __builtin_cpu_supports reads. The bits are those of libgcc's enum processor_features.
extern "C" {
extern struct { unsigned vendor, type, subtype, features; } __cpu_model;
extern unsigned __cpu_features2;
}

namespace sbcformer {
namespace {

// In a new process, since the choice is made once.
void expect_best_int8(bool has_vnni, std::string_view target) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto choose = [&] {
    constexpr unsigned kSkylakeX = 0b1111'1011'1100'0111'1111'1111;
    __cpu_model.features = kSkylakeX;
    __cpu_features2 = has_vnni ? 0b100 : 0;
    std::_Exit(best_cpu_kernels(Precision::kInt8).target == target ? 0 : 1);
  };
  EXPECT_EXIT(choose(), testing::ExitedWithCode(0), "");
}

TEST(Dispatch, GivesVnniToACascadeLake) {
  expect_best_int8(true, "vnni");
}

TEST(Dispatch, GivesAvx512ToASkylakeX) {
  expect_best_int8(false, "avx512");
}

}  // namespace
}  // namespace sbcformer
