// The instruction sets and devices that this build has kernels for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sbcformer {

struct TargetStatus {
  std::string_view name;
  bool is_gpu = false;
  bool usable = false;
  std::string detail;  // A usable GPU's name, or why the target cannot run here.
};

// CPU targets from slowest to fastest, then GPUs. Opens the GPU drivers, which is slow.
std::vector<TargetStatus> targets();

// What "auto" picks: the fastest CPU target that the processor and the OS support.
std::string_view best_cpu_target();

// One core's peak multiply-adds a second on a CPU target, measured now in about 20 ms.
// Zero for a GPU target.
double measure_peak(std::string_view target);

}  // namespace sbcformer
