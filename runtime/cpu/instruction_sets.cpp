#include "runtime/cpu/instruction_sets.h"

#include <sys/auxv.h>

#include <algorithm>
#include <array>

#include "runtime/error.h"

namespace sbcformer {

#if defined(__aarch64__)

extern const KernelTable neon_kernels;

std::span<const InstructionSet> instruction_sets() {
  static const std::array kSets{InstructionSet{&neon_kernels, "ARMv8.0", true}};
  return kSets;
}

#elif defined(__arm__)

extern const KernelTable neon32_kernels;

std::span<const InstructionSet> instruction_sets() {
  // The two Arm libraries need two names, but a user asks for "neon" on both.
  static const KernelTable kTable = [] {
    KernelTable table = neon32_kernels;
    table.target = "neon";
    return table;
  }();
  static const std::array kSets{
      InstructionSet{&kTable, "NEON", (getauxval(AT_HWCAP) & HWCAP_ARM_NEON) != 0}};
  return kSets;
}

#else

extern const KernelTable sse41_kernels, avx_kernels, avx2_kernels, avx512_kernels;

// Each target needs what LLVM may use for the processor that Halide names for it: Penryn, Sandy
// Bridge, Haswell and Skylake. The builtin also checks that the OS saves the wide registers.
std::span<const InstructionSet> instruction_sets() {
  static const auto kSets = [] {
    const bool sse41 = __builtin_cpu_supports("sse4.1");
    const bool avx = __builtin_cpu_supports("avx") && __builtin_cpu_supports("popcnt");
    const bool avx2 = avx && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                        __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512vl") &&
                        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
    return std::to_array<InstructionSet>(
        {{&sse41_kernels, "SSE4.1", sse41},
         {&avx_kernels, "AVX", avx},
         {&avx2_kernels, "AVX2, FMA and BMI2", avx2},
         {&avx512_kernels, "AVX-512 F, CD, VL, BW and DQ", avx512}});
  }();
  return kSets;
}

#endif

const KernelTable& best_cpu_kernels() {
  const std::span sets = instruction_sets();
  const auto best =
      std::find_if(sets.rbegin(), sets.rend(), [](const auto& set) { return set.supported; });
  if (best != sets.rend()) return *best->table;
  throw Error("this processor lacks {}, the least that sbcformer needs", sets.front().requirement);
}

}  // namespace sbcformer
