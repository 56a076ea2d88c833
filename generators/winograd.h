// The 3x3 stride-2 convolution by Winograd's minimal filter: 25 multiplications for a square of
// four outputs, where the plain form takes 36. Along one axis, two outputs are
//
//   y0 = g0 d0 + g1 d1 + g2 d2 = [g0 (d0 - d2) + g1 d1] + [(g0 + g2) d2]
//   y1 = g0 d2 + g1 d3 + g2 d4 = [(g0 + g2) d2] + [g1 d3 + g2 (d4 - d2)]
//
// The three brackets along each axis make nine parts, of which each output adds four.
#pragma once

#include "generators/coordinates.h"

namespace sbcformer::generators {

struct WinogradConvolution {
  static constexpr int kProducts = 25;

  Func differences{"differences"};  // (k, x, y, p): the five operands each way of the square p.
  Func filter{"filter"};            // (c, k, x, y): g0, g1, g0 + g2 and g2 each way.
  RDom terms;                       // Input channel, then the term of a bracket across and down.
  Func sum{"sum"};                  // (c, p, part)
  Expr result;                      // At (c, x, y), without the bias.
};

// `side` is the output's, and even. An output depends only on its own window, so the rows that
// `grid` has beyond those windows may hold anything.
inline WinogradConvolution winograd_convolution(const Func& grid, const Func& weight,
                                                const Expr& depth, int side) {
  WinogradConvolution w;
  const int squares = side / 2;
  const Func padded = zero_padded(grid, 2 * side);
  const auto operands = [](const Var& which, const auto& d) {
    return mux(which, {d(0) - d(2), d(1), d(2), d(3), d(4) - d(2)});
  };
  w.differences(k, x, y, p) = operands(y, [&](int row) {
    return operands(x, [&](int column) {
      return padded(k, 4 * (p % squares) + column - 1, 4 * (p / squares) + row - 1);
    });
  });
  const auto factors = [](const Var& which, const auto& g) {
    return mux(which, {g(0), g(1), g(0) + g(2), g(2)});
  };
  w.filter(c, k, x, y) = factors(y, [&](int row) {
    return factors(x, [&](int column) { return weight(c, k + depth * (3 * row + column)); });
  });

  RDom& term = w.terms = RDom(0, depth, 0, 2, 0, 2, "term");
  const Expr across = part % 3;
  const Expr down = part / 3;
  term.where(term.y == 0 || across != 1);
  term.where(term.z == 0 || down != 1);
  const auto operand = [](const Expr& bracket, const Expr& at) {
    return (3 * bracket + 1) / 2 + at;
  };
  const auto factor = [](const Expr& bracket, const Expr& at) {
    return clamp(mux(bracket, {at, 2, 1 + 2 * at}), 0, 3);
  };
  w.sum(c, p, part) = 0.0F;
  w.sum(c, p, part) += w.filter(c, term.x, factor(across, term.y), factor(down, term.z)) *
                       w.differences(term.x, operand(across, term.y), operand(down, term.z), p);

  const auto bracket = [&](int offset) {
    return w.sum(c, x / 2 + squares * (y / 2), x % 2 + 3 * (y % 2) + offset);
  };
  // Left free, the compiler orders these additions differently for different pixels.
  w.result = strict_float((bracket(0) + bracket(1)) + (bracket(3) + bracket(4)));
  return w;
}

}  // namespace sbcformer::generators
