// Elementwise functions, as polynomials that vectorise on every target. Halide's own erf divides,
// and its exp needs a rounding instruction that 32-bit Arm lacks.
#pragma once

#include <initializer_list>

#include "generators/coordinates.h"

namespace sbcformer::generators {

using Activation = Expr (*)(const Expr&);

inline Expr polynomial(const Expr& at, std::initializer_list<float> highest_power_first) {
  Expr value;
  for (const float coefficient : highest_power_first) {
    value = value.defined() ? value * at + coefficient : Expr(coefficient);
  }
  return value;
}

// The exact GELU is max(v, 0) - |v| * Q(|v|), where Q is the normal distribution's tail. Q's 16th
// root is nearly straight, so a minimax quintic and four squarings are within 1e-6 of it.
// The norm after a channel that hardly ever fires multiplies it by up to 316. So the fit is ten
// times closer from 3.5 on, and the tail is followed down to 1e-14.
inline Expr gelu(const Expr& value) {
  const Expr magnitude = min(abs(value), 7.5F);
  Expr tail = polynomial(magnitude, {-4.64777805e-05F, 0.000698582891F, -0.00141088039F,
                                     -0.0177528511F, -0.0477855173F, 0.957606364F});
  for (int squaring = 0; squaring < 4; ++squaring) tail = tail * tail;
  return max(value, 0.0F) - magnitude * tail;
}

// For int8, whose own error is ten times larger: within 2e-3, and 4e-4 from 3 on. Its tail ends in
// an exact zero, since the norm after a dead channel magnifies whatever is left.
inline Expr coarse_gelu(const Expr& value) {
  const Expr magnitude = abs(value);
  Expr tail = max(polynomial(magnitude, {-0.015735018F, -0.053342642F, 0.95980389F}), 0.0F);
  for (int squaring = 0; squaring < 4; ++squaring) tail = tail * tail;
  return max(value, 0.0F) - magnitude * tail;
}

inline Expr relu(const Expr& value) {
  return max(value, 0.0F);
}

inline Expr hard_sigmoid(const Expr& value) {
  return clamp(value * (1.0F / 6) + 0.5F, 0.0F, 1.0F);
}

// e to a power that is at most zero, with a relative error of 2e-7.
inline Expr exp_of_negative(const Expr& value) {
  const Expr power_of_two = max(value * 1.44269504F, -100.0F);
  const Expr whole = Halide::cast<int>(power_of_two - 0.5F);
  const Expr rest = polynomial(
      power_of_two - Halide::cast<float>(whole),
      {0.00132670694F, 0.00967555464F, 0.0555074319F, 0.2402212F, 0.693146948F, 1.00000007F});
  return Halide::reinterpret<float>(Halide::reinterpret<int>(rest) + (whole << 23));
}

}  // namespace sbcformer::generators
