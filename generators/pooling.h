// Average pooling, to the token grid and, in the head, to one pixel.
#pragma once

#include "generators/coordinates.h"

namespace sbcformer::generators {

inline Func average_pool(const Func& grid, int ratio) {
  Expr sum = 0.0F;
  for (int at = 0; at < ratio * ratio; ++at) {
    sum += grid(c, ratio * x + at % ratio, ratio * y + at / ratio);
  }
  Func pooled("pooled");
  pooled(c, x, y) = sum * (1.0F / static_cast<float>(ratio * ratio));
  return pooled;
}

}  // namespace sbcformer::generators
