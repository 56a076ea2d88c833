// The 3x3 stride-2 convolution of the stem and of the downsampling between stages.
#pragma once

#include "generators/dense.h"

namespace sbcformer::generators {

struct Convolution {
  Func padded;
  Product product;
};

// The input under each tap of each output pixel: (k, tap, p). `side` is the output's. As in
// `dense`, the channels can be cut into `runs`, which are `run_length` long.
inline Func strided_windows(const Func& padded, int side, int runs = 1,
                            const Expr& run_length = 0) {
  Func window("operand");
  const Expr at = tap / runs;
  window(k, tap, p) = padded(k + run_length * (tap % runs), 2 * (p % side) + at % 3 - 1,
                             2 * (p / side) + at / 3 - 1);
  return window;
}

inline Convolution strided_convolution(const Func& grid, const Func& weight, const Expr& depth,
                                       int side, int runs) {
  const Func padded = zero_padded(grid, 2 * side);
  const Func windows = strided_windows(padded, side, runs, depth / runs);
  return {padded, product(windows, weight, depth / runs, 9 * runs)};
}

}  // namespace sbcformer::generators
