// One pass of Pillow's fixed-point resize, along the rows or down the columns of four-byte pixels.
#pragma once

#include "generators/coordinates.h"

namespace sbcformer::generators {

struct ResizePass {
  RDom taps;
  Func sum;
  Func output;
};

// `sample` gives the byte under a tap of output `position`.
template <typename Sample>
ResizePass resize_pass(const Func& weights, const Expr& tap_count, const Var& position,
                       const Sample& sample) {
  constexpr int kFractionBits = 22;
  ResizePass pass{RDom(0, tap_count, "taps"), Func("sum"), Func("resized")};
  pass.sum(c, x, y) = 0;
  pass.sum(c, x, y) += weights(pass.taps, position) * Halide::cast<int>(sample(pass.taps));
  pass.output(c, x, y) = Halide::saturating_cast<uint8_t>(
      (pass.sum(c, x, y) + (1 << (kFractionBits - 1))) >> kFractionBits);
  return pass;
}

}  // namespace sbcformer::generators
