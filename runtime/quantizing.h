// Turns a layer's folded fp32 weights into int8, with no calibration data.
#pragma once

#include "runtime/program.h"

namespace sbcformer {

// `folded` is the layer's first folding as fp32 panels: a row of biases, then one for each term.
// `levels` has the constant in each input channel, or is empty. Writes that folding's rows of each
// panel, and the balances and levels of the input channels.
void quantize_weights(const Layer& layer, const float* folded, std::span<const float> levels,
                      float* packed);

}  // namespace sbcformer
