// The int8 product on NEON without dot product instructions.
#pragma once

#include "generators/quantized.h"
#include "schedules/ports.h"

namespace sbcformer::schedules {

// Sixteen terms of one output take three instructions: smull and smlal give eight 16-bit sums of
// two products, and sadalp adds those in pairs to four 32-bit lanes. So each output of a tile has a
// whole register, and the lanes meet at the end.
void schedule_pairs(QuantizedProduct& product, const Parameters& parameters,
                    const Halide::LoopLevel& tile, const RVar& step);

}  // namespace sbcformer::schedules
