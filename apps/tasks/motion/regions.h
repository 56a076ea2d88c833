// Gathers changed cells into the things that they may belong to.
#pragma once

#include <vector>

#include "apps/tasks/motion/cell_maps.h"

namespace sbcformer::tasks {

struct Region {
  Box box;  // In cells.
  int changed = 0;
  int moving = 0;
  // It looks like its surroundings, and its background did not: something has left this place.
  bool is_vacated = false;

  // What it is the outline of, in the whole frame.
  [[nodiscard]] Box in_pixels(Size grid, Size whole) const;
  [[nodiscard]] bool moves() const { return moving * 8 > changed; }
  // It has at least a whole outline, which noise and scattered leaves lack.
  [[nodiscard]] bool is_solid() const { return changed >= 4 * long_side(box); }
};

// How many cells of the box have all these bits.
int count_with(const Flags& flags, int bits, const Box& box);

// The largest first, at most 16. Specks are left out.
std::vector<Region> regions_in(Flags flags);

}  // namespace sbcformer::tasks
