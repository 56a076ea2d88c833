#include "schedules/passes/llvm_flags.h"

#include <cstdlib>

namespace sbcformer::schedules {

// A multiply and an add take twice as long as a vmla. LLVM selects that only if it may not fuse at
// will, and for the Cortex-A9, which Halide names, a later pass takes chains of them apart.
void keep_multiply_adds_whole(Halide::Module& module) {
  module.set_any_strict_float(true);
  setenv("HL_LLVM_ARGS", "-expand-limit=0", /*replace=*/0);
}

// LLVM would pack the inner loop's addresses into vectors, and unpack them at every turn.
void keep_addresses_scalar() {
  setenv("HL_LLVM_ARGS", "-slp-threshold=9999", /*replace=*/0);
}

}  // namespace sbcformer::schedules
