// Divides a program among a CPU's threads.
//
// Large maps go by bands of rows. A band passes through a chain of layers with no barrier between
// them, and the maps inside the chain exist only one band at a time, in cache. The 49-token layers
// go by panels of output channels, so that each core reads only its share of the weights.
// No sum is ever divided, so the results do not depend on the number of threads.
#pragma once

#include "runtime/kernel_call.h"

namespace sbcformer {

struct Piece {
  std::size_t layer = 0;
  Region region;
};

// What runs between two barriers.
struct Phase {
  std::vector<std::vector<Piece>> tasks;  // One for each thread.
  Interval layers;
};

struct WorkSplit {
  std::vector<Phase> phases;
  // For each storage that stays inside a chain, the pixels of its largest band; otherwise zero.
  std::vector<int> band_pixels;
};

WorkSplit split_work(const Program& program, int threads);

// The whole rows of an input that some pixels of the layer's output depend on.
Interval pixels_read(const Layer& layer, const Map& input, Interval output_pixels);

}  // namespace sbcformer
