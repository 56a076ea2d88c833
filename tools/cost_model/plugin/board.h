// What the model knows of a board. boards.py gives the values, and says where they come from.
#pragma once

#include <cstdint>

namespace sbcformer::cost_model {

using Cycles = double;
using Line = std::uint64_t;  // An address divided by kLineBytes.

inline constexpr int kLineBytes = 64;
inline constexpr int kPageLines = 4096 / kLineBytes;

// Each latency is what that level adds to the one before it.
struct Board {
  int cores = 0;
  int megahertz = 0;
  int l1_bytes = 0;
  int l1_ways = 0;
  int own_l2_bytes = 0;  // Zero if the shared cache comes next.
  Cycles own_l2_latency = 0;
  int shared_bytes = 0;
  Cycles shared_latency = 0;
  bool inclusive = false;       // A line that leaves the shared cache leaves the others.
  bool random_victims = false;  // In the shared cache.
  Cycles memory_latency = 0;
  int small_tlb = 0;  // Entries.
  int large_tlb = 0;
  int misses = 0;  // That one L1 can have outstanding.
  Cycles mispredict = 0;

  // How long one line occupies the way into an L1, the shared cache, or the memory.
  Cycles fill_cycles = 0;
  Cycles shared_cycles = 0;
  Cycles read_cycles = 0;
  Cycles write_cycles = 0;
  int window = 0;          // Instructions that a core runs past a load before it needs the value.
  int streams = 0;         // That the hardware prefetcher follows.
  int prefetch_lines = 0;  // How far ahead it goes.
};

}  // namespace sbcformer::cost_model
