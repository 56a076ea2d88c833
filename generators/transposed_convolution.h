// The depthwise transposed convolution that spreads each token over its square of the stage's map.
#pragma once

#include "generators/coordinates.h"

namespace sbcformer::generators {

inline Func transposed_convolution(const Func& tokens, const Affine& filter, int ratio) {
  Func spread("spread");
  spread(c, x, y) =
      tokens(c, x / ratio, y / ratio) * filter.weight(c, x % ratio + ratio * (y % ratio)) +
      filter.bias(c);
  return spread;
}

}  // namespace sbcformer::generators
