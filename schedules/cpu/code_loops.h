// The loops of a product on codes, on a CPU.
#pragma once

#include "schedules/cpu/cpu_loops.h"

namespace sbcformer::schedules {

// Makes the codes of all pixels that a turn of `level` needs, before any of its sums.
void quantize_input(QuantizedProduct& product, const Parameters& parameters,
                    const Halide::LoopLevel& level);

}  // namespace sbcformer::schedules
