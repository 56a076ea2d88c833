// Keeps 32-bit Arm's multiply-adds whole. LLVM ends the build at a flag that it does not know.
//
// Gain, modelled for XS in fp32 on a Cortex-A72: without this, 1.57 times the cycles.
#pragma once

#include <Halide.h>

namespace sbcformer::schedules {

// Must come before the process first uses LLVM.
void keep_multiply_adds_whole(Halide::Module& module);

// For the matrix products on x86.
// Gain, measured for B in int8 on one Zen 5 core with AVX2: without this, 1.03 times as long.
void keep_addresses_scalar();

}  // namespace sbcformer::schedules
