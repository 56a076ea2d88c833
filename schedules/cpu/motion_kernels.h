// The CPU kernels that find motion. A map is (x, y) or (x, y, colour), in whole kCellMultiples.
#pragma once

#include "schedules/common/ports.h"

namespace sbcformer::schedules {

// Arguments: four-byte pixels (byte, x, y), and their detail.
Halide::Pipeline motion_detail(Ports& ports);

// Arguments: the detail of the frame, the background and the recent frames, the flicker, and flags.
Halide::Pipeline motion_change(Ports& ports);

// Arguments: the mean, the frame's detail, rates, and the result, which may be the mean.
Halide::Pipeline motion_learn(Ports& ports);

// The same, with the recent frames' detail after the frame's.
Halide::Pipeline motion_flicker(Ports& ports);

}  // namespace sbcformer::schedules
