// Decides what a shot shows, from its comparison with its neighbours.
#pragma once

#include "apps/tasks/sort/comparison.h"

namespace sbcformer::tasks {

struct Finding {
  bool is_empty = false;
  Sighting sighting;       // If it is empty, there is only a crop, which shows the whole frame.
  std::optional<Box> box;  // Of the change, in pixels.
  int stray_cells = 0;     // That have changed in an empty one.

  // To choose among a video's frames.
  [[nodiscard]] std::pair<bool, double> rank() const { return {!is_empty, sighting.familiarity}; }
};

// Everything throws Error.
class Finder {
 public:
  Finder(const ChosenModel& chosen, bool wants_pictures);

  Finding find(const Comparison& comparison);
  // Only what differs, which takes no run of the network if nothing does.
  std::optional<Finding> find_change(const Comparison& comparison);

 private:
  struct Named {
    Sighting sighting;
    bool is_background = false;  // The model knows it as its class "empty".
  };

  Named name(const Shot& shot, const Box& square);
  Named name_all(const Shot& shot);
  bool is_explained(const Comparison& comparison, const Region& region, const Sighting& sighting);

  Namer namer_;
  bool knows_looks_;
  bool wants_pictures_;      // Of the empty frames.
  std::size_t empty_class_;  // Past the last, if there is none.
};

}  // namespace sbcformer::tasks
