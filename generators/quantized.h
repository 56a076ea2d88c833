// The matrix products in int8. Weights have one scale for each output channel; activations are
// quantised as they arrive, with one scale for each pixel or, before a convolution, for each row.
// Sums are exact in int32, and no scale depends on which part of the map a thread computes.
#pragma once

#include "generators/convolution.h"

namespace sbcformer::generators {

// A sum has one part for each scale that its activations have.
inline const Var part{"part"};

struct QuantizedWeights {
  Func code;     // (c, k, tap), within +-127.
  Func scale;    // (c)
  Func start;    // (c, part): cancels the offset of unsigned activations.
  Func balance;  // (k): evens out the input channels; the codes hold its inverse.
  Func level;    // (k): a channel's constant part, which a linear layer's bias stands in for.
};

// The arithmetic is the same in every format. Each is what some processor's instructions take.
struct CodeFormat {
  Halide::Type type;  // Of the activations.
  // Unless zero, terms this far apart are first added in 16 bits, where two always fit.
  int pair_distance = 0;
};

struct Quantizer {
  RDom span;    // The channels and columns that share a scale.
  Func peak;    // (y): the bits of the largest magnitude, which order as integers do.
  Func factor;  // (y): from a value to its code.
  Func step;    // (y): and back.
  Func code;    // (c, x, y)
};

// Codes are within +-127 of zero_code(type), whichever type a processor wants them in.
inline Expr zero_code(const Halide::Type& type) {
  return Halide::cast(type, type.is_uint() ? 128 : 0);
}

inline Quantizer quantize(const Func& grid, const Func& balance, const Expr& depth, int width,
                          const Halide::Type& type) {
  constexpr float kLargestCode = 127;
  Quantizer q{RDom(0, depth, 0, width, "span"), Func("peak"), Func("factor"), Func("step"),
              Func("code")};
  Func balanced("balanced");
  balanced(c, x, y) = grid(c, x, y) * balance(c);
  q.peak(y) = 0;
  q.peak(y) = max(q.peak(y), Halide::reinterpret<int>(abs(balanced(q.span.x, q.span.y, y))));
  const Expr peak = Halide::reinterpret<float>(q.peak(y)) + 1e-30F;
  q.factor(y) = kLargestCode / peak;
  q.step(y) = peak * (1 / kLargestCode);
  // Adding 1.5 * 2^23 leaves the nearest integer in a float's low bits.
  const Expr rounder = 12582912.0F + Halide::cast<float>(zero_code(type));
  q.code(c, x, y) = cast(type, Halide::reinterpret<int>(balanced(c, x, y) * q.factor(y) + rounder));
  return q;
}

struct QuantizedProduct {
  Quantizer quantizer;
  Func codes;    // As the product reads them: (c, x, y), padded for a convolution.
  Func operand;  // (k, tap, p)
  RDom terms;    // Input channel, then tap within a part.
  Func sum;      // (c, p, part)
  int parts = 1;
  Func result;  // (c, p), in float and without the bias.
};

// `row_of(part)` is the row whose scale that part of pixel p has. A part has `parts` taps.
template <typename Row>
void multiply_codes(QuantizedProduct& q, const QuantizedWeights& weights, const Expr& depth,
                    const CodeFormat& format, const Row& row_of) {
  using Halide::cast;
  const int distance = format.pair_distance;
  q.terms = RDom(0, distance == 0 ? depth : depth / 2, 0, q.parts, "term");
  const auto term = [&](const Halide::Type& wide, const Expr& channel) {
    const Expr at = q.parts * part + q.terms.y;
    return cast(wide, q.operand(channel, at, p)) * cast(wide, weights.code(c, channel, at));
  };
  q.sum = Func("sum");
  q.sum(c, p, part) = format.type.is_uint() ? weights.start(c, part) : Expr(0);
  if (distance == 0) {
    q.sum(c, p, part) += term(Halide::Int(32), q.terms.x);
  } else {
    const Expr first = q.terms.x / distance * 2 * distance + q.terms.x % distance;
    q.sum(c, p, part) +=
        cast<int>(term(Halide::Int(16), first) + term(Halide::Int(16), first + distance));
  }

  const auto scaled = [&](int index) {
    return cast<float>(q.sum(c, p, index)) * q.quantizer.step(row_of(index));
  };
  Expr total = scaled(0);
  for (int index = 1; index < q.parts; ++index) total += scaled(index);
  q.result = Func("dequantized");
  // Left free, the compiler orders these steps differently for different rows of a tile.
  q.result(c, p) = strict_float(total * weights.scale(c));
}

inline QuantizedProduct quantized_dense(const Func& pixels, const QuantizedWeights& weights,
                                        const Expr& depth, const CodeFormat& format) {
  Func column("column");
  column(c, x, y) = pixels(c, y);
  QuantizedProduct q{quantize(column, weights.balance, depth, 1, format.type)};
  q.codes = q.quantizer.code;
  q.operand = Func("operand");
  q.operand(k, tap, p) = q.codes(k, 0, p);
  multiply_codes(q, weights, depth, format, [](int /*part*/) { return Expr(p); });
  return q;
}

inline QuantizedProduct quantized_convolution(const Func& grid, const QuantizedWeights& weights,
                                              const Expr& depth, int side,
                                              const CodeFormat& format) {
  QuantizedProduct q{.quantizer = quantize(grid, weights.balance, depth, 2 * side, format.type),
                     .parts = 3};
  q.codes = zero_padded(q.quantizer.code, 2 * side, zero_code(format.type));
  q.operand = strided_windows(q.codes, side);
  multiply_codes(q, weights, depth, format,
                 [&](int row) { return max(2 * (p / side) + row - 1, 0); });
  return q;
}

}  // namespace sbcformer::generators
