#include "runtime/api/targets.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>

#include "runtime/base/error.h"
#include "runtime/cpu/cpu_backend.h"
#include "runtime/gpu/gpu_targets.h"
#include "runtime/kernels/instruction_sets.h"
#include "runtime/kernels/kernel_call.h"

namespace sbcformer {
namespace {

std::vector<Target> built_targets(Precision precision) {
  std::vector<Target> all;
  for (const InstructionSet& set : instruction_sets(precision)) {
    const auto probe = [&set] {
      if (!set.supported)
        throw Error("this processor or its OS does not support {}", set.requirement);
      return std::string();
    };
    all.push_back({set.table, false, probe, make_cpu_backend});
  }
  if (precision == Precision::kFp32) std::ranges::copy(gpu_targets(), std::back_inserter(all));
  return all;
}

}  // namespace

Target usable_target(std::string_view name, Precision precision) {
  if (name == "auto") name = best_cpu_target(precision);
  std::vector<std::string_view> names;
  for (const Target& target : built_targets(precision)) {
    names.push_back(target.table->target);
    if (name != names.back()) continue;
    try {
      target.probe();
    } catch (const Error& error) {
      throw Error("the target {} cannot run here: {}", name, error.what());
    }
    return target;
  }
  std::string_view hint;
  if (precision == Precision::kFp32) {
    const auto has_name = [&](const InstructionSet& set) { return set.table->target == name; };
    if (std::ranges::any_of(instruction_sets(Precision::kInt8), has_name))
      hint = ". That one is for int8";
    if (name == "cuda" || name == "opencl")
      hint = ". The gpu preset adds cuda and opencl, and the jetson preset cuda";
  }
  throw Error("this build has no target {} for {}; it has {}{}", name, name_of(precision),
              fmt::join(names, ", "), hint);
}

std::vector<TargetStatus> targets(Precision precision) {
  std::vector<TargetStatus> statuses;
  for (const Target& target : built_targets(precision)) {
    TargetStatus& status =
        statuses.emplace_back(TargetStatus{target.table->target, precision, target.is_gpu});
    try {
      status.detail = target.probe();
      status.usable = true;
    } catch (const Error& error) {
      status.detail = error.what();
    }
  }
  return statuses;
}

std::string_view best_cpu_target(Precision precision) {
  return best_cpu_kernels(precision).target;
}

double measure_peak(std::string_view target) {
  constexpr int kSteps = 1 << 16;
  constexpr std::chrono::milliseconds kDuration{20};
  const Kernel* kernel = find_kernel(*usable_target(target).table, "peak");
  if (kernel == nullptr) return 0;

  const halide_dimension_t channels{0, kernel->panel, 1};
  const halide_dimension_t pixels{0, kernel->tile_pixels, kernel->panel};
  // Values between -1 and 0 shrink too slowly to become subnormal.
  const std::vector<float> start(static_cast<std::size_t>(channels.extent) * pixels.extent, -0.5F);
  std::vector<float> result(start.size());
  KernelCall call(*kernel);
  call.add(start.data(), {channels, pixels, {0, kSteps, 0}});
  call.add(result.data(), {channels, pixels});

  using Clock = std::chrono::steady_clock;
  KernelContext context;
  std::chrono::duration<double> best = std::chrono::hours(1);
  const Clock::time_point deadline = Clock::now() + kDuration;
  for (Clock::time_point before = Clock::now(); before < deadline; before = Clock::now()) {
    call.run(context);
    best = std::min<std::chrono::duration<double>>(best, Clock::now() - before);
  }
  context.throw_if_failed();
  return static_cast<double>(start.size()) * kSteps / best.count();
}

}  // namespace sbcformer
