// The 3x3 stride-2 convolution of the stem and of the downsampling between stages.
#pragma once

#include "generators/dense.h"

namespace sbcformer::generators {

struct Convolution {
  Func padded;
  Product product;
};

// The input under each tap of each output pixel: (k, tap, p). `side` is the output's.
inline Func strided_windows(const Func& padded, int side) {
  Func window("operand");
  window(k, tap, p) = padded(k, 2 * (p % side) + tap % 3 - 1, 2 * (p / side) + tap / 3 - 1);
  return window;
}

inline Convolution strided_convolution(const Func& grid, const Func& weight, const Expr& depth,
                                       int side) {
  const Func padded = zero_padded(grid, 2 * side);
  return {padded, product(strided_windows(padded, side), weight, depth, 9)};
}

}  // namespace sbcformer::generators
