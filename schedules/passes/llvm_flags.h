// Options for LLVM, which ends the build at one that it does not know. Each must come before the
// process first uses LLVM.
#pragma once

#include <Halide.h>

#include <string>

namespace sbcformer::schedules {

// For 32-bit Arm.
// Gain, modelled for XS in fp32 on a Cortex-A72: without this, 1.57 times the cycles.
void keep_multiply_adds_whole(Halide::Module& module);

// For the matrix products on x86.
// Gain, measured for B in int8 on one Zen 5 core with AVX2: without this, 1.03 times as long.
void keep_addresses_scalar();

// For 64-bit Arm, where a kernel's parameters ask for it.
// Gain, modelled for the loop over int8 pairs on a Cortex-A72: without this, 2.1 times the cycles.
void keep_source_order();

// Halide 21 emits vpdpbusd only with AVX-512. This returns such a target to compile `function` for,
// and has LLVM encode the result for AVX2 with AVX-VNNI.
// Gain, measured for B in int8 on one Zen 5 core: with AVX2 alone, 1.4 times as long.
Halide::Target with_vnni_in_256_bits(const Halide::Target& target, const std::string& function);

}  // namespace sbcformer::schedules
