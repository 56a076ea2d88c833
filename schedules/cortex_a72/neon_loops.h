// What the Cortex-A72 changes in the loop nests that all CPUs share.
#pragma once

#include "schedules/operations.h"

namespace sbcformer::schedules {

// `step` is the loop of the product's update that takes `terms` terms at a time. A convolution's
// input must not have been given a padded copy.
void adapt_to_neon(Halide::Pipeline& pipeline, Operation& operation, const Ports& ports,
                   const RVar& step, int terms);

// Must come before the process first uses LLVM.
void tune_llvm_for_neon(Halide::Module& module);

}  // namespace sbcformer::schedules
