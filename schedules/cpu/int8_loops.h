// The loops of a quantised product on a CPU.
#pragma once

#include "generators/quantized.h"
#include "schedules/ports.h"

namespace sbcformer::schedules {

// Quantises the kernel's whole input first, and then sums one tile at each turn of `tile`.
// `step` names the loop that takes `unroll` terms at a time.
void schedule_int8(QuantizedProduct& product, const Parameters& parameters,
                   const Halide::LoopLevel& tile, const RVar& step);

void broadcast_groups_as_words(Halide::Pipeline& pipeline);

}  // namespace sbcformer::schedules
