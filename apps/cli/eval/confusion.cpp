#include "apps/cli/eval/confusion.h"

#include <algorithm>
#include <cmath>

namespace sbcformer::cli {

void Confusion::add(const Prediction& prediction, std::size_t true_class) {
  const std::vector<float>& logits = prediction.logits;
  const std::size_t guess = std::ranges::max_element(logits) - logits.begin();
  Row& row = rows_[true_class];
  ++row.images;
  ++(guess == true_class ? row.right : row.taken_for[guess]);
  if (guess == true_class) return;

  double doubt = 0;
  for (std::size_t i = 0; i < logits.size(); ++i) {
    if (i != guess) doubt += std::exp(double{logits[i]} - logits[guess]);
  }
  mistakes_.insert(std::ranges::upper_bound(mistakes_, doubt, {}, &Mistake::doubt),
                   {prediction.path, true_class, guess, doubt, prediction.crop});
  if (mistakes_.size() > kMistakesKept) mistakes_.pop_back();
}

}  // namespace sbcformer::cli
