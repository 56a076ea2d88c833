#include "runtime/program.h"

#include "runtime/model/variant.h"

namespace sbcformer {

int Layer::panel_rows() const {
  int rows = 0;
  for (const Folding& folding : foldings) rows += 1 + folding.terms();
  return rows;
}

std::size_t Layer::end_of_weights() const {
  return first_position_bias() + static_cast<std::size_t>(heads()) * kTokens * kPaddedTokens;
}

}  // namespace sbcformer
