// Learns a head from embeddings: multinomial logistic regression with an L2 penalty.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace sbcformer::tasks {

struct Example {
  std::span<const float> embedding;
  std::size_t label = 0;
  bool held_out = false;
  std::size_t scene_size = 1;  // Itself and its near copies.
  std::size_t scene = 0;       // Within its class, from zero.
};

struct LearntHead {
  std::vector<float> weight;  // A row for each class.
  std::vector<float> bias;
  std::vector<std::size_t> held_out_guesses;  // By a head that had not seen them, in their order.
};

// Minimises what scikit-learn's LogisticRegression(C=1, class_weight="balanced") does, first
// without the examples that are held out and then with all. Each class needs one that is not held
// out. The bits of the result do not depend on `threads`.
LearntHead learn_head(std::span<const Example> examples, std::size_t classes, int threads);

}  // namespace sbcformer::tasks
