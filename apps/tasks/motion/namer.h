// Shows the network a square of a frame.
#pragma once

#include <vector>

#include "apps/tasks/chosen_model.h"
#include "apps/tasks/motion/boxes.h"
#include "runtime/image/picture.h"

namespace sbcformer::tasks {

struct Sighting {
  Box square;
  Picture crop;
  std::vector<float> logits;
  std::vector<float> embedding;
  Guess top;
  double familiarity = 0;  // Below one, it is unknown.

  [[nodiscard]] bool is_known() const { return familiarity >= 1; }
  // The cosine of their embeddings.
  [[nodiscard]] double likeness(const Sighting& other) const;
};

// Above this likeness, two crops show the same things, though swayed or in another light.
inline constexpr double kSameThings = 0.7;
// In a bland infrared frame, a vole can leave more than that, but not this much.
inline constexpr double kSurelySame = 0.9;

// With room around it, since the network sees only the middle.
Box square_around(const Box& box, Size frame);

class Namer {
 public:
  Namer(const ChosenModel& chosen, int threads) : context_(chosen.model, threads) {}

  // Throws Error.
  Sighting look(Bytes encoded, const Box& square);

 private:
  Context context_;
};

}  // namespace sbcformer::tasks
