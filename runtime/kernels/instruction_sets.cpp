#include "runtime/kernels/instruction_sets.h"

#include <cpuinfo.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "runtime/base/error.h"
#include "runtime/kernels/caches.h"

namespace sbcformer {

// Each build defines those of its own architecture.
extern const KernelTable sse41_kernels, avx_kernels, avx2_kernels, avx512_kernels;
extern const KernelTable avx512_paired_kernels;
extern const KernelTable sse41_int8_kernels, avx2_int8_kernels, avxvnni_int8_kernels;
extern const KernelTable vnni_int8_kernels, vnni7_int8_kernels;
extern const KernelTable neon_kernels, neon_a53_kernels;
extern const KernelTable neon_int8_kernels, neon7_int8_kernels, neondot_int8_kernels;
extern const KernelTable neon32_kernels, neon32_int8_kernels;

namespace {

struct Libraries {
  std::string_view target;
  const KernelTable* fp32;
  const KernelTable* int8;
  std::string_view requirement;
  bool supported;
  const KernelTable* other = nullptr;  // More kernels for the products in fp32,
  bool prefers_other = false;          // and whether they come first on this core.
};

// Pairing needs adders that stand beside the multipliers, which Intel's cores lack, and an issue
// rate of six vector instructions a cycle. AMD's have both from Zen 3, of family 0x19. In integers,
// the Cortex-A57 and A72 have such an adder. Of unlike cores, cpuinfo lists the fastest first.
bool prefers_pairs() {
  const cpuinfo_core& core = *cpuinfo_get_core(0);
#ifdef __x86_64__
  return core.vendor == cpuinfo_vendor_amd && (core.cpuid >> 20 & 0xFF) + 0xF >= 0x19;
#else
  return core.uarch == cpuinfo_uarch_cortex_a57 || core.uarch == cpuinfo_uarch_cortex_a72;
#endif
}

#if defined(__aarch64__)

std::vector<Libraries> libraries() {
  const bool is_a53 = cpuinfo_get_core(0)->uarch == cpuinfo_uarch_cortex_a53;
  return {{"neon", &neon_kernels, &neon_int8_kernels, "ARMv8.0", true, &neon_a53_kernels, is_a53},
          {"neon7", &neon_kernels, &neon7_int8_kernels, "ARMv8.0", true},
          {"neondot", &neon_kernels, &neondot_int8_kernels, "the dot product instructions",
           cpuinfo_has_arm_neon_dot()}};
}

#elif defined(__arm__)

std::vector<Libraries> libraries() {
  return {{"neon", &neon32_kernels, &neon32_int8_kernels, "NEON", cpuinfo_has_arm_neon()}};
}

#else

// Debian 12's cpuinfo is older than this feature.
bool has_avx_vnni() {
  constexpr unsigned kAvxVnni = 1 << 4;
  unsigned features = 0;
  unsigned unused = 0;
  return __get_cpuid_count(7, 1, &features, &unused, &unused, &unused) != 0 &&
         (features & kAvxVnni) != 0;
}

// Each target needs what LLVM may use for the processor that Halide names for it: Penryn, Sandy
// Bridge, Haswell and Skylake. cpuinfo also checks that the OS saves the wide registers. Halide
// emits VNNI only for a Zen 4, so a test checks that a Cascade Lake, or for avxvnni an Alder Lake,
// has all of those libraries' instructions. Halide has no 512-bit vpmaddubsw, and the 256-bit one
// beats a 512-bit vpmaddwd on Intel's ports.
std::vector<Libraries> libraries() {
  const bool sse41 = cpuinfo_has_x86_sse4_1();
  const bool avx = cpuinfo_has_x86_avx() && cpuinfo_has_x86_popcnt();
  const bool avx2 = avx && cpuinfo_has_x86_avx2() && cpuinfo_has_x86_fma3() &&
                    cpuinfo_has_x86_bmi() && cpuinfo_has_x86_bmi2();
  const bool avx512 = avx2 && cpuinfo_has_x86_avx512f() && cpuinfo_has_x86_avx512cd() &&
                      cpuinfo_has_x86_avx512vl() && cpuinfo_has_x86_avx512bw() &&
                      cpuinfo_has_x86_avx512dq();
  const bool vnni = avx512 && cpuinfo_has_x86_avx512vnni();
  return {{"sse41", &sse41_kernels, &sse41_int8_kernels, "SSE4.1", sse41},
          {"avx", &avx_kernels, &sse41_int8_kernels, "AVX", avx},
          {"avx2", &avx2_kernels, &avx2_int8_kernels, "AVX2, FMA and BMI2", avx2},
          {"avxvnni", &avx2_kernels, &avxvnni_int8_kernels, "AVX-VNNI", avx2 && has_avx_vnni()},
          {"avx512", &avx512_kernels, &avx2_int8_kernels, "AVX-512 F, CD, VL, BW and DQ", avx512,
           &avx512_paired_kernels, prefers_pairs()},
          {"vnni", &avx512_kernels, &vnni_int8_kernels, "AVX-512 with VNNI", vnni},
          {"vnni7", &avx512_kernels, &vnni7_int8_kernels, "AVX-512 with VNNI", vnni}};
}

#endif

// Most of cpuinfo's other functions abort unless this has passed.
void identify_processor() {
  if (!cpuinfo_initialize()) throw Error("cannot identify the processor from /proc and /sys");
}

Banding on_this_core(Banding banding) {
  if (!kFitsToL2) return banding;
  // In case Linux does not say, as on an early Pi 5: cores with sdot have an L2 each.
  if (cpuinfo_has_arm_neon_dot()) banding.shared_bytes = 0;
  const int fastest = cpuinfo_get_processor(0)->linux_id;
  return fitted_to_l2(banding, fmt::format("/sys/devices/system/cpu/cpu{}", fastest));
}

bool has_pairs(const Kernel& kernel) {
  return kernel.form.pairs > 0;
}

class Catalogue {
 public:
  explicit Catalogue(Precision precision) {
    identify_processor();
    const KernelTable* previous = nullptr;
    for (const Libraries& each : libraries()) {
      // A target that adds only integer instructions is no fp32 target.
      if (precision == Precision::kFp32 && std::exchange(previous, each.fp32) == each.fp32)
        continue;
      std::vector<Kernel>& kernels =
          kernels_.emplace_back(each.fp32->kernels.begin(), each.fp32->kernels.end());
      const bool is_int8 = precision == Precision::kInt8;
      const KernelTable* more = is_int8 ? each.int8 : each.other;
      const bool leads = more != nullptr && (is_int8 || each.prefers_other);
      if (more != nullptr) {
        kernels.insert(leads ? kernels.begin() : kernels.end(), more->kernels.begin(),
                       more->kernels.end());
      }
      const KernelTable& own = leads ? *more : *each.fp32;
      tables_.push_back(
          {each.target, on_this_core(own.banding), kernels, own.precision, own.in_fp32});
      sets.push_back(
          {&tables_.back(), each.requirement, each.supported, own.target,
           each.supported && (prefers_pairs() || !std::ranges::any_of(own.kernels, has_pairs))});
    }
  }

  std::vector<InstructionSet> sets;

 private:
  std::deque<std::vector<Kernel>> kernels_;
  std::deque<KernelTable> tables_;
};

}  // namespace

std::string cpu_name() {
  identify_processor();
  const cpuinfo_core& core = *cpuinfo_get_core(0);
#ifdef __x86_64__
  const std::uint32_t model = core.cpuid;
#else
  const std::uint32_t model = core.midr;
#endif
  return fmt::format("{} ({:#x}), {} cores", core.package->name, model,
                     cpuinfo_get_processors_count());
}

std::span<const InstructionSet> instruction_sets(Precision precision) {
  static const Catalogue kFp32(Precision::kFp32);
  static const Catalogue kInt8(Precision::kInt8);
  return (precision == Precision::kInt8 ? kInt8 : kFp32).sets;
}

const KernelTable& best_cpu_kernels(Precision precision) {
  const std::span sets = instruction_sets(precision);
  const auto best =
      std::find_if(sets.rbegin(), sets.rend(), [](const auto& set) { return set.suits; });
  if (best != sets.rend()) return *best->table;
  throw Error("this processor lacks {}, the least that sbcformer needs", sets.front().requirement);
}

}  // namespace sbcformer
