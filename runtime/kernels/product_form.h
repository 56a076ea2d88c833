// How a kernel forms its matrix product, as far as its callers and its weights' packing must know.
#pragma once

#include <algorithm>

namespace sbcformer {

// A kernel with pairs takes only whole tiles of this many pixels, counted from the map's first.
inline constexpr int kPairedPixels = 7;
// Paired integer codes have 7 bits, and the activations' are unsigned. A weight is stored this much
// lower if its sum with an activation is to be a signed byte, and higher for an unsigned one.
inline constexpr int kPairedOffset = 64;

// All zeros is the plain product of floats. Any other works on codes: see generators/code_sums.h.
struct ProductForm {
  int group = 0;         // The terms of a channel whose weights lie side by side.
  int largest_code = 0;  // Of the activations.
  // Unless zero, the terms come in steps of this many. Without pairs, that means narrow sums: the
  // first two terms of all groups in a step are added in 16 bits, and so are the last two.
  int step = 0;
  int pairs = 0;  // The first few groups of a step are paired with those half a step later.
  bool signed_pairs = false;  // Both sums of a pair are signed, and not only one.

  [[nodiscard]] bool has_codes() const { return group > 0; }
  [[nodiscard]] bool has_narrow_sums() const { return step > 0 && pairs == 0; }

  // With pairs, a step's groups of weights lie in the order of their use. Pairs and plain groups
  // alternate for as long as both last, to keep the adders and the multipliers busy together.
  struct Place {
    int term;    // The group's first, within the step.
    int member;  // 1 or 2 for those of a pair, and otherwise zero.
  };

  [[nodiscard]] int offset_of(int member) const {
    return member == 0 ? 0 : member == 1 || signed_pairs ? -kPairedOffset : kPairedOffset;
  }

  [[nodiscard]] Place place(int index) const {
    if (pairs == 0) return {index * group, 0};
    const int mixed = std::min(pairs, step / group - 2 * pairs);
    const auto paired = [&](int at) {
      return Place{at / 2 * group + at % 2 * step / 2, 1 + at % 2};
    };
    const auto plain = [&](int at) { return Place{paired(2 * pairs + at).term, 0}; };
    if (index < 3 * mixed) return index % 3 < 2 ? paired(index - index / 3) : plain(index / 3);
    return mixed < pairs ? paired(index - mixed) : plain(index - 2 * pairs);
  }
};

}  // namespace sbcformer
