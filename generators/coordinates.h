// The coordinates that all algorithms share. A map is either a list of pixels, (c, p), or a square
// grid, (c, x, y), with p = x + side * y. Both are views of the same channel-last memory.
#pragma once

#include <Halide.h>

namespace sbcformer::generators {

using Halide::Expr;
using Halide::Func;
using Halide::RDom;
using Halide::Var;

inline const Var c{"c"};
inline const Var p{"p"};
inline const Var x{"x"};
inline const Var y{"y"};
inline const Var k{"k"};        // An input channel.
inline const Var tap{"tap"};    // A position in a filter's window, row by row.
inline const Var part{"part"};  // One of several sums that make an output.

// A layer's folded parameters: weight(c, k) for output channel c, and bias(c).
struct Affine {
  Func weight;
  Func bias;
};

inline Func as_grid(const Func& pixels, int side) {
  Func grid(pixels.name() + "_grid");
  grid(c, x, y) = pixels(c, x + side * y);
  return grid;
}

inline Func zero_padded(const Func& grid, int side, const Expr& zero = 0.0F) {
  const auto inside = [&](const Var& v) { return Halide::likely(v >= 0 && v < side); };
  Func padded("padded");
  padded(c, x, y) =
      select(inside(y) && inside(x), grid(c, clamp(x, 0, side - 1), clamp(y, 0, side - 1)), zero);
  return padded;
}

}  // namespace sbcformer::generators
