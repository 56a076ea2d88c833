// The matrix products on codes. Weights have one scale for each output channel; activations are
// scaled as they arrive, with one scale for each pixel or, before a convolution, for each row. No
// scale depends on which part of the map a thread computes.
//
// In int8 the codes are whole numbers, and their sums are exact. A paired product in fp32 has codes
// too, which are floats: scaled alike, and not rounded.
#pragma once

#include "generators/code_sums.h"
#include "generators/convolution.h"

namespace sbcformer::generators {

struct Quantizer {
  RDom span;    // The channels and columns that share a scale.
  Func extent;  // (y): what the scale is taken from.
  Func factor;  // (y): from a value to its code.
  Func step;    // (y): and back.
  Func zero;    // (y): the code of zero, in 32 bits.
  Func code;    // (c, x, y)
};

// Defines `q.extent`, and returns the size that the largest code stands for. Unsigned codes span
// only the values that occur, which gains a bit after a GELU or a ReLU. Pairs of floats lose the
// fewest digits when the activations and the weights are vectors of the same length.
inline Expr measure(Quantizer& q, const Expr& value, const Halide::Type& type) {
  if (type.is_float()) {
    q.extent(y) = 0.0F;
    q.extent(y) += value * value;
    return sqrt(q.extent(y) + 1e-30F);
  }
  // The bits of floats of one sign order as integers do. Unlike floats, they keep a NaN.
  using Halide::reinterpret;
  if (type.is_uint()) {
    q.extent(y) = {0, Expr(0x80000000U)};
    q.extent(y) = {max(q.extent(y)[0], reinterpret<int>(value)),
                   max(q.extent(y)[1], reinterpret<unsigned>(value))};
    return reinterpret<float>(q.extent(y)[0]) - reinterpret<float>(q.extent(y)[1]) + 1e-30F;
  }
  q.extent(y) = 0;
  q.extent(y) = max(q.extent(y), reinterpret<int>(abs(value)));
  return reinterpret<float>(q.extent(y)) + 1e-30F;
}

inline Quantizer quantize(const Func& grid, const Func& balance, const Expr& depth, int width,
                          const CodeFormat& format) {
  using Halide::cast;
  using Halide::reinterpret;
  Quantizer q{RDom(0, depth, 0, width, "span"),
              Func("extent"),
              Func("factor"),
              Func("step"),
              Func("zero"),
              Func("code")};
  Func balanced("balanced");
  balanced(c, x, y) = grid(c, x, y) * balance(c);
  const Expr range = measure(q, balanced(q.span.x, q.span.y, y), format.type);
  const bool is_unsigned = format.type.is_uint();
  // Rounding the zero can move all codes up by one.
  const auto codes = static_cast<float>(format.largest_code - (is_unsigned ? 1 : 0));
  q.factor(y) = codes / range;
  q.step(y) = range * (1 / codes);
  // A little more than a half, so that no rounding error can take the lowest value below zero.
  q.zero(y) =
      is_unsigned ? cast<int>(0.501F - reinterpret<float>(q.extent(y)[1]) * q.factor(y)) : 0;

  const Expr scaled = balanced(c, x, y) * q.factor(y);
  // Adding 1.5 * 2^23 leaves the nearest integer in a float's low bits.
  const Expr rounder = reinterpret<float>(0x4B400000 + q.zero(y));
  q.code(c, x, y) =
      format.type.is_float() ? scaled : cast(format.type, reinterpret<int>(scaled + rounder));
  return q;
}

struct QuantizedProduct : CodeSum {
  Quantizer quantizer;
  Func codes;   // As the product reads them: (c, x, y), padded for a convolution.
  Func result;  // (c, p), in float and without the bias.
};

// `row_of(part)` is the row whose scale that part of pixel p has.
template <typename Row>
QuantizedProduct multiply_codes(const Quantizer& quantizer, const Func& codes,
                                const CodeTerms& terms, const CodeFormat& format,
                                const Row& row_of) {
  QuantizedProduct q{sum_codes(terms, format, quantizer.zero(row_of(part))), quantizer, codes,
                     Func("dequantized")};
  const auto scaled = [&](int index) {
    return Halide::cast<float>(q.sum(c, p, index)) * quantizer.step(row_of(index));
  };
  Expr total = scaled(0);
  for (int index = 1; index < q.parts; ++index) total += scaled(index);
  // Left free, the compiler orders these steps differently for different rows of a tile.
  q.result(c, p) = strict_float(total * terms.weights.scale(c));
  return q;
}

// `windows` is (k, tap, p), and each pixel has one scale.
inline QuantizedProduct quantized_product(const Func& windows, const QuantizedWeights& weights,
                                          const Expr& depth, int taps, const CodeFormat& format) {
  const Quantizer quantizer = quantize(windows, weights.balance, depth, taps, format);
  Func operand("operand");
  Func codes = quantizer.code;
  if (format.pairs > 0) {
    // Pairs need their operands sooner than the cache can fetch seven rows side by side. So each
    // tile's codes are one run, step by step.
    constexpr int kTile = kPairedPixels;
    codes = Func("tiled_codes");
    codes(c, x, k, tap, y) = quantizer.code(c + format.step * k, tap, x + kTile * y);
    operand(c, k, tap, p) = codes(c, p % kTile, k, tap, p / kTile);
  } else {
    operand(k, tap, p) = codes(k, tap, p);
  }
  return multiply_codes(quantizer, codes, {operand, weights, depth, 1, taps}, format,
                        [](const Expr& /*part*/) { return Expr(p); });
}

inline QuantizedProduct quantized_dense(const Func& pixels, const QuantizedWeights& weights,
                                        const Expr& depth, const CodeFormat& format) {
  Func column("column");
  column(k, tap, p) = pixels(k, p);
  return quantized_product(column, weights, depth, 1, format);
}

inline QuantizedProduct quantized_convolution(const Func& grid, const QuantizedWeights& weights,
                                              const Expr& depth, int side,
                                              const CodeFormat& format) {
  if (format.pairs > 0) {
    return quantized_product(strided_windows(zero_padded(grid, 2 * side), side), weights, depth, 9,
                             format);
  }
  const Quantizer quantizer = quantize(grid, weights.balance, depth, 2 * side, format);
  const Func codes = zero_padded(quantizer.code, 2 * side,
                                 cast(format.type, quantizer.zero(clamp(y, 0, 2 * side - 1))));
  return multiply_codes(quantizer, codes, {strided_windows(codes, side), weights, depth, 3, 3},
                        format, [&](const Expr& row) { return max(2 * (p / side) + row - 1, 0); });
}

}  // namespace sbcformer::generators
