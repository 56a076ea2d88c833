// Completes a generated kernel's PTX for a device. The runtime calls this, since only it knows the
// device, and the generator calls it to see that it still matches. No Halide here.
// It is switched together with dependent_launch.h.
#pragma once

#include <string>
#include <string_view>

namespace sbcformer {

// The call that stands for the wait.
inline constexpr const char* kWaitForInputs = "wait_for_inputs";

inline bool waits_for_inputs(std::string_view ptx) {
  return ptx.contains(kWaitForInputs);
}

// Replaces the call that a kernel makes before it touches a map. With `dependent_launch`, which
// needs compute capability 9.0, the kernel waits there for the one before it and lets the one after
// start. Without, kernels do not overlap and there is nothing to do.
//
// The kernel gains two last parameters, an address and a size in bytes. With `dependent_launch`,
// each block of the grid's first plane prefetches that many bytes, one block's after another's.
std::string complete_ptx(std::string ptx, unsigned block_threads, bool dependent_launch);

}  // namespace sbcformer
