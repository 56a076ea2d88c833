#include "runtime/cpu/instruction_sets.h"

#include <sys/auxv.h>

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "runtime/error.h"

namespace sbcformer {

// Each build defines those of its own architecture.
extern const KernelTable sse41_kernels, avx_kernels, avx2_kernels, avx512_kernels;
extern const KernelTable sse41_int8_kernels, avx2_int8_kernels, avx512_int8_kernels,
    vnni_int8_kernels;
extern const KernelTable neon_kernels, neon_int8_kernels, neondot_int8_kernels;
extern const KernelTable neon32_kernels, neon32_int8_kernels;

namespace {

struct Libraries {
  std::string_view target;
  const KernelTable* fp32;
  const KernelTable* int8;
  std::string_view requirement;
  bool supported;
};

#if defined(__aarch64__)

std::vector<Libraries> libraries() {
  return {{"neon", &neon_kernels, &neon_int8_kernels, "ARMv8.0", true},
          {"neondot", &neon_kernels, &neondot_int8_kernels, "the dot product instructions",
           (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0}};
}

#elif defined(__arm__)

std::vector<Libraries> libraries() {
  return {{"neon", &neon32_kernels, &neon32_int8_kernels, "NEON",
           (getauxval(AT_HWCAP) & HWCAP_ARM_NEON) != 0}};
}

#else

// Each target needs what LLVM may use for the processor that Halide names for it: Penryn, Sandy
// Bridge, Haswell and Skylake. The builtin also checks that the OS saves the wide registers. Halide
// emits VNNI only for a Zen 4, so a test checks that a Cascade Lake has all of that library's
// instructions.
std::vector<Libraries> libraries() {
  const bool sse41 = __builtin_cpu_supports("sse4.1");
  const bool avx = __builtin_cpu_supports("avx") && __builtin_cpu_supports("popcnt");
  const bool avx2 = avx && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                      __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
  const bool vnni = avx512 && __builtin_cpu_supports("avx512vnni");
  return {{"sse41", &sse41_kernels, &sse41_int8_kernels, "SSE4.1", sse41},
          {"avx", &avx_kernels, &sse41_int8_kernels, "AVX", avx},
          {"avx2", &avx2_kernels, &avx2_int8_kernels, "AVX2, FMA and BMI2", avx2},
          {"avx512", &avx512_kernels, &avx512_int8_kernels, "AVX-512 F, CD, VL, BW and DQ", avx512},
          {"vnni", &avx512_kernels, &vnni_int8_kernels, "AVX-512 with VNNI", vnni}};
}

#endif

class Catalogue {
 public:
  explicit Catalogue(Precision precision) {
    const KernelTable* previous = nullptr;
    for (const Libraries& each : libraries()) {
      // A target that adds only integer instructions is no fp32 target.
      if (precision == Precision::kFp32 && std::exchange(previous, each.fp32) == each.fp32)
        continue;
      std::vector<Kernel>& kernels =
          kernels_.emplace_back(each.fp32->kernels.begin(), each.fp32->kernels.end());
      const KernelTable& own = precision == Precision::kInt8 ? *each.int8 : *each.fp32;
      if (&own != each.fp32) kernels.insert(kernels.end(), own.kernels.begin(), own.kernels.end());
      tables_.push_back({each.target, own.banding, kernels});
      sets.push_back({&tables_.back(), each.requirement, each.supported, own.target});
    }
  }

  std::vector<InstructionSet> sets;

 private:
  std::deque<std::vector<Kernel>> kernels_;
  std::deque<KernelTable> tables_;
};

}  // namespace

std::span<const InstructionSet> instruction_sets(Precision precision) {
  static const Catalogue kFp32(Precision::kFp32);
  static const Catalogue kInt8(Precision::kInt8);
  return (precision == Precision::kInt8 ? kInt8 : kFp32).sets;
}

const KernelTable& best_cpu_kernels(Precision precision) {
  const std::span sets = instruction_sets(precision);
  const auto best =
      std::find_if(sets.rbegin(), sets.rend(), [](const auto& set) { return set.supported; });
  if (best != sets.rend()) return *best->table;
  throw Error("this processor lacks {}, the least that sbcformer needs", sets.front().requirement);
}

}  // namespace sbcformer
