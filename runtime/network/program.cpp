#include "runtime/network/program.h"

#include "runtime/base/variant.h"

namespace sbcformer {

int Layer::rows_of(const Folding& folding) const {
  if (!has_codes() || &folding != foldings.data()) return 1 + folding.terms();
  return 2 + parts() + (kernel->form.pairs > 0 ? 1 : 0);
}

int Layer::float_rows() const {
  int rows = 0;
  for (const Folding& folding : foldings) rows += rows_of(folding);
  return rows;
}

int Layer::panel_rows() const {
  return float_rows() + (has_codes() ? foldings.front().terms() / codes_per_float() : 0);
}

std::size_t Layer::end_of_weights() const {
  return end_of_panels() + (has_codes() ? 2 * shape.depth : heads() * kTokens * kPaddedTokens);
}

}  // namespace sbcformer
