// The depthwise 3x3 convolution and GELU of an InvRes block and of attention's values.
#pragma once

#include "generators/activations.h"

namespace sbcformer::generators {

struct Depthwise {
  Func padded;
  Func activated;  // (c, x, y)
};

inline Depthwise depthwise_gelu(const Func& grid, const Affine& filter, int side,
                                Activation activation = gelu) {
  Depthwise result{zero_padded(grid, side), Func("depthwise")};
  Expr sum = filter.bias(c);
  for (int at = 0; at < 9; ++at) {
    sum += filter.weight(c, at) * result.padded(c, x + at % 3 - 1, y + at / 3 - 1);
  }
  result.activated(c, x, y) = activation(sum);
  return result;
}

}  // namespace sbcformer::generators
