// Gathers changed cells into the things that they may belong to.
#pragma once

#include <vector>

#include "apps/tasks/motion/cell_maps.h"

namespace sbcformer::tasks {

struct Region {
  Box box;  // In cells.
  int changed = 0;
  int moving = 0;
  int gained = 0;

  // What it is the outline of, in the whole frame.
  [[nodiscard]] Box in_pixels(Size grid, Size whole) const;
  [[nodiscard]] bool moves() const { return moving * 8 > changed; }
  // It has at least a whole outline, which noise and scattered leaves lack.
  [[nodiscard]] bool is_solid() const { return changed >= 4 * long_side(box); }
  // The detail is in the background, so it is probably the place that something has left.
  [[nodiscard]] bool is_vacated() const { return gained * 4 < changed; }
};

// The largest first, at most 16. Specks are left out.
std::vector<Region> regions_in(Flags flags);

}  // namespace sbcformer::tasks
