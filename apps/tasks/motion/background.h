// What a fixed camera sees when nothing is there, learnt as it goes.
#pragma once

#include <span>

#include "apps/tasks/motion/cell_maps.h"

namespace sbcformer::tasks {

// How a part of the frame is learnt. A later kind overrides an earlier one.
enum class Learning {
  kAtOnce,       // What is there now is the background.
  kOnlyFlicker,  // It may be a visitor, or a branch in the wind.
  kNone,         // It is a visitor, or is likely to be.
};

struct Patch {
  Box box;
  Learning learning;
};

class Background {
 public:
  Background(const Picture& cells, double seconds);

  // Call the two in turn for each frame. `patches` are what the frame before left.
  [[nodiscard]] Flags compare(const Picture& cells, std::span<const Patch> patches);
  void learn(double seconds, std::span<const Patch> patches);
  // Whether the last frame was in another light, so that all but the patches was learnt anew.
  [[nodiscard]] bool was_relearnt() const { return was_relearnt_; }

 private:
  struct Light {
    explicit Light(const Picture& cells);

    std::vector<float> brightness;  // The logarithms of a sample of the cells.
    float colourfulness = 0;
  };

  [[nodiscard]] bool has_other_light(const Light& now) const;

  double began_;
  double learnt_;  // The last frame's time.
  Light light_;    // As when all was last learnt at once.
  bool was_relearnt_ = false;
  Detail frame_;
  Detail still_;
  Detail recent_;
  Plane flicker_;
};

}  // namespace sbcformer::tasks
