// The 3x3 stride-2 convolution of the stem and of the downsampling between stages.
#pragma once

#include "generators/dense.h"

namespace sbcformer::generators {

struct Convolution {
  Func padded;
  Product product;
};

// `side` is the output's.
inline Convolution strided_convolution(const Func& grid, const Func& weight, const Expr& depth,
                                       int side) {
  const Func padded = zero_padded(grid, 2 * side);
  Func window("operand");
  window(k, tap, p) = padded(k, 2 * (p % side) + tap % 3 - 1, 2 * (p / side) + tap / 3 - 1);
  return {padded, product(window, weight, depth, 9)};
}

}  // namespace sbcformer::generators
