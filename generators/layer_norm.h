// The statistics of a layer norm over channels. Before a dense layer only `scale` is needed: the
// loader folds the norm's weight and bias into that layer, and centres its rows to cancel the mean.
#pragma once

#include "generators/coordinates.h"

namespace sbcformer::generators {

struct LayerNorm {
  RDom channels;
  Func moments;  // (p): the sums of the offsets from channel 0, and of their squares.
  Func mean;     // (p)
  Func scale;    // (p): one over the standard deviation.
};

inline LayerNorm layer_norm(const Func& pixels, const Expr& depth) {
  constexpr float kEpsilon = 1e-6F;
  LayerNorm norm{RDom(0, depth, "channel"), Func("moments"), Func("mean"), Func("scale")};
  // Measuring from one of the samples takes a single pass, and a large mean cancels no digits.
  const Expr offset = pixels(norm.channels, p) - pixels(0, p);
  norm.moments(p) = {0.0F, 0.0F};
  norm.moments(p) = {norm.moments(p)[0] + offset, norm.moments(p)[1] + offset * offset};

  const Expr share = 1.0F / Halide::cast<float>(depth);
  const Expr mean_offset = norm.moments(p)[0] * share;
  const Expr variance = max(norm.moments(p)[1] * share - mean_offset * mean_offset, 0.0F);
  norm.mean(p) = pixels(0, p) + mean_offset;
  norm.scale(p) = 1.0F / sqrt(variance + kEpsilon);
  return norm;
}

}  // namespace sbcformer::generators
