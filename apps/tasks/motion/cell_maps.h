// A frame reduced to a grid of cells, and the Halide kernels that work on it. generators/motion.h
// says what they compute.
#pragma once

#include <vector>

#include "apps/tasks/motion/boxes.h"
#include "runtime/image/picture.h"
#include "runtime/kernels/cell_flags.h"

namespace sbcformer::tasks {

// Laid out as plane, row, column.
template <typename Value, int kPlanes>
struct CellMap {
  CellMap() = default;
  explicit CellMap(Size grid, Value value = {})
      : size(grid), values(pixels_in(grid) * kPlanes, value) {}

  // The first plane's part of the box.
  void fill(const Box& box, Value value) {
    const Box inside = overlap(box, all_of(size));
    for (int y = inside.y; y < inside.bottom() && inside.width > 0; ++y)
      std::fill_n(&values[y * size.width + inside.x], inside.width, value);
  }

  Size size;
  std::vector<Value> values;
};

using Detail = CellMap<float, 3>;
using Plane = CellMap<float, 1>;
using Flags = CellMap<std::uint8_t, 1>;

// All of it, with at most 160 cells along its long side. Throws Error.
Picture cells_of(Bytes encoded);

// The maps of one call have one size.
Detail detail_of(const Picture& cells);
Flags changes_in(const Detail& frame, const Detail& background, const Detail& recent,
                 const Plane& flicker);
void learn_detail(Detail& mean, const Detail& frame, const Plane& rates);
void learn_flicker(Plane& flicker, const Detail& frame, const Detail& recent, const Plane& rates);

}  // namespace sbcformer::tasks
