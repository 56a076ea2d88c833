// Makes a product's operand come from lanes of registers.
//
// NEON multiplies a vector by one lane of another, so one load can serve a pixel for a whole step
// of the reduction. Staging the operand is not enough for that: LLVM widens the scalar loads from
// the stage until they overlap, and then leaves it in memory. A lowering pass makes them lanes.
#pragma once

#include "generators/dense.h"

namespace sbcformer::schedules {

// `step` is the loop of the product's update that takes `terms` terms at a time.
void stage_in_lanes(Halide::Pipeline& pipeline, generators::Product& product,
                    const Halide::RVar& step, int terms);

}  // namespace sbcformer::schedules
