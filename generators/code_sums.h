// The ways to sum the products of activations' and weights' codes. In integers all give the same
// sum, and each is what some processor's instructions do fastest.
#pragma once

#include "generators/coordinates.h"
#include "runtime/kernels/product_form.h"

namespace sbcformer::generators {

inline const Var half{"half"};  // Of a group of four terms.

struct QuantizedWeights {
  Func code;        // (c, k, tap), within +-127, or a float.
  Func scale;       // (c)
  Func less_codes;  // (c, part): minus the sum of the codes, for the zero of unsigned activations.
  Func less_pairs;  // (c): minus the sum of the pairs' products.
  Func balance;     // (k): evens out the input channels; the codes hold its inverse.
  Func level;       // (k): a channel's constant part, which a linear layer's bias stands in for.
};

struct CodeFormat : ProductForm {
  Halide::Type type;  // Of the activations.
  // Unless zero, terms this far apart are first added in 16 bits, where two signed ones always fit.
  int pair_distance = 0;
};

struct CodeTerms {
  Func operand;  // (k, tap, p) or, for pairs, (term in a step, step, tap, p).
  QuantizedWeights weights;
  Expr depth;
  int parts = 1;
  int taps = 1;  // Of each part.
};

struct CodeSum {
  int parts = 1;
  int taps = 1;
  Func operand;
  // The input channel, then the tap within a part. In a format with steps, the step comes first
  // instead, and what lies within it last.
  RDom terms;
  Func sum{"sum"};  // (c, p, part), with a part for each scale that the activations have.

  // With narrow sums.
  RDom two{0, 2, "two"};
  RDom groups;
  Func dot{"dot"};        // (half, c, p, k, tap): two terms of the group k.
  Func narrow{"narrow"};  // (half, c, p, k, tap): those of all groups of the step k.

  // With pairs.
  RDom steps;                         // The term in a group, the step, and the tap.
  Func step_weights{"step_weights"};  // (term in a group, c, group, step, tap)
  Func cross_lanes{"cross_lanes"};    // (k, p): the activations' products in every step's pair k,
  Func cross{"cross"};                // (p): and in all pairs.
  Func factors{"factors"};            // (term in a group, 0 or 1, c, p, step, tap), if signed.

  [[nodiscard]] Expr tap_at(const Expr& in_part) const { return taps * part + in_part; }
};

// The weights are scaled so that no 16-bit sum can overflow, whatever the activations are. The
// first addition saturates only because x86 has no instruction for one that does not.
inline void add_narrow_sums(CodeSum& s, const CodeTerms& in, const ProductForm& form,
                            const Expr& start) {
  s.groups = RDom(0, form.step / 4, "groups");
  const Expr channel = 4 * k + 2 * half + s.two;
  s.dot(half, c, p, k, tap) = Halide::cast<std::int16_t>(0);
  s.dot(half, c, p, k, tap) =
      saturating_add(s.dot(half, c, p, k, tap),
                     widening_mul(in.operand(channel, tap, p), in.weights.code(c, channel, tap)));
  s.narrow(half, c, p, k, tap) = Halide::cast<std::int16_t>(0);
  s.narrow(half, c, p, k, tap) += s.dot(half, c, p, form.step / 4 * k + s.groups, tap);

  s.terms = RDom(0, in.depth / form.step, 0, in.taps, 0, 2, "term");
  s.sum(c, p, part) = start;
  s.sum(c, p, part) += Halide::cast<int>(s.narrow(s.terms.z, c, p, s.terms.x, s.tap_at(s.terms.y)));
}

// Of floats, or of two bytes.
inline Expr wide_product(const Expr& first, const Expr& second) {
  if (first.type().is_float()) return first * second;
  return Halide::cast<int>(first) * Halide::cast<int>(second);
}

inline Expr pair_product(const Expr& a0, const Expr& a1, const Expr& w0, const Expr& w1) {
  return wide_product(a0 + cast(a0.type(), w1), cast(w0.type(), a1) + w0);
}

// A step is one pair of groups. No factor is -128, so two products fit in 16 bits.
inline void add_signed_pairs(CodeSum& s, const CodeTerms& in, const CodeFormat& form,
                             const Expr& start) {
  using Halide::cast;
  s.factors(x, y, c, p, k, tap) = cast<std::int8_t>(in.operand(form.group * y + x, k, tap, p)) +
                                  in.weights.code(c, form.step * k + form.group * (1 - y) + x, tap);
  s.terms = RDom(0, in.depth / form.step, 0, in.taps, 0, form.pair_distance, "term");
  const auto product = [&](const Expr& at) {
    return widening_mul(s.factors(at, 0, c, p, s.terms.x, s.terms.y),
                        s.factors(at, 1, c, p, s.terms.x, s.terms.y));
  };
  s.sum(c, p, part) = start;
  s.sum(c, p, part) += cast<int>(product(s.terms.z) + product(s.terms.z + form.pair_distance));
}

// Winograd's inner product: a0 w0 + a1 w1 = (a0 + w1) (a1 + w0) - a0 a1 - w0 w1. The last two are
// summed once for each pixel and once for each channel, so two additions replace a multiplication.
inline void add_pairs(CodeSum& s, const CodeTerms& in, const CodeFormat& form, const Expr& start) {
  const bool in_floats = form.type.is_float();
  s.steps = RDom(0, form.group, 0, in.depth / form.step, 0, in.taps, "steps");
  const auto paired = [&](int from) {
    const Expr code = in.operand(from + form.group * k + s.steps.x, s.steps.y, s.steps.z, p);
    return form.signed_pairs ? Halide::cast<std::int8_t>(code) : code;
  };
  const auto no_weight = [&](int member) {
    return in_floats ? Expr(0.0F) : Halide::cast<std::int8_t>(form.offset_of(member));
  };
  s.cross_lanes(k, p) = cast(start.type(), 0);
  s.cross_lanes(k, p) += pair_product(paired(0), paired(form.step / 2), no_weight(1), no_weight(2));
  Expr cross = s.cross_lanes(0, p);
  for (int pair = 1; pair < form.pairs; ++pair) cross += s.cross_lanes(pair, p);
  s.cross(p) = cross;
  const Expr corrected = start + reinterpret(start.type(), in.weights.less_pairs(c)) - s.cross(p);
  if (form.signed_pairs) return add_signed_pairs(s, in, form, corrected);

  const int groups = form.step / form.group;
  s.terms =
      RDom(0, in.depth / form.step, 0, in.taps, 0, groups - form.pairs, 0, form.group, "term");
  const RDom& term = s.terms;
  s.step_weights(x, c, y, k, tap) = in.weights.code(c, form.step * k + form.group * y + x, tap);
  const auto a = [&](int at) {
    return in.operand(form.place(at).term + term.w, term.x, term.y, p);
  };
  const auto w = [&](int at) { return s.step_weights(term.w, c, at, term.x, term.y); };
  std::vector<Expr> products;
  for (int at = 0; at < groups; ++at) {
    const int member = form.place(at).member;
    if (member == 0) products.push_back(wide_product(a(at), w(at)));
    if (member == 1) products.push_back(pair_product(a(at), a(at + 1), w(at), w(at + 1)));
  }
  s.sum(c, p, part) = corrected;
  s.sum(c, p, part) += mux(s.terms.z, products);
}

// `zero` is the activations' code for it, in the part's row.
inline CodeSum sum_codes(const CodeTerms& in, const CodeFormat& format, const Expr& zero) {
  using Halide::cast;
  CodeSum s{in.parts, in.taps, in.operand};
  Expr start = format.type.is_float() ? Expr(0.0F) : Expr(0);
  if (format.type.is_uint())
    start = zero * Halide::reinterpret<int>(in.weights.less_codes(c, part));
  if (format.step > 0) {
    format.pairs > 0 ? add_pairs(s, in, format, start) : add_narrow_sums(s, in, format, start);
    return s;
  }
  s.sum(c, p, part) = start;
  const int distance = format.pair_distance;
  s.terms = RDom(0, distance == 0 ? in.depth : in.depth / 2, 0, in.taps, "term");
  const auto term = [&](const Halide::Type& wide, const Expr& channel) {
    const Expr at = s.tap_at(s.terms.y);
    return cast(wide, in.operand(channel, at, p)) * cast(wide, in.weights.code(c, channel, at));
  };
  if (distance == 0) {
    s.sum(c, p, part) += term(Halide::Int(32), s.terms.x);
  } else {
    const Expr first = s.terms.x / distance * 2 * distance + s.terms.x % distance;
    s.sum(c, p, part) +=
        cast<int>(term(Halide::Int(16), first) + term(Halide::Int(16), first + distance));
  }
  return s;
}

}  // namespace sbcformer::generators
