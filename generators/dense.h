// The matrix product under every linear layer and dense convolution.
#pragma once

#include "generators/coordinates.h"

namespace sbcformer::generators {

struct Product {
  Func weight;   // (c, k, tap)
  Func operand;  // (k, tap, p)
  RDom terms;    // Input channel, then tap.
  Func sum;      // (c, p), without the bias.
};

inline Product product(const Func& operand, const Func& weight, const Expr& depth, int taps) {
  Product result{Func("matrix"), operand, RDom(0, depth, 0, taps, "term"), Func("sum")};
  const RDom& term = result.terms;
  result.weight(c, k, tap) = weight(c, k + depth * tap);
  result.sum(c, p) = 0.0F;
  result.sum(c, p) += result.weight(c, term.x, term.y) * operand(term.x, term.y, p);
  return result;
}

// A linear layer or, which is the same, a 1x1 convolution. The input channels can be cut into equal
// `runs`, each counted as a tap, so that a schedule can take the same few from every run.
inline Product dense(const Func& pixels, const Func& weight, const Expr& depth, int runs) {
  Func operand("operand");
  operand(k, tap, p) = pixels(k + depth / runs * tap, p);
  return product(operand, weight, depth / runs, runs);
}

}  // namespace sbcformer::generators
