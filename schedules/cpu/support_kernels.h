// The CPU kernels that are no part of the network: the resize, and the measure of the peak rate.
#pragma once

#include "schedules/ports.h"

namespace sbcformer::schedules {

// Arguments: source (byte, x, y), each output's first tap, weights (tap, output), result.
Halide::Pipeline resize_across(Ports& ports);
Halide::Pipeline resize_down(Ports& ports);

// Arguments: start values (panel, tile_pixels, steps), of which only step 0 is read, and the result
// (panel, tile_pixels). Each step is one multiply-add on each value.
Halide::Pipeline peak(const Parameters& parameters, Ports& ports);

}  // namespace sbcformer::schedules
