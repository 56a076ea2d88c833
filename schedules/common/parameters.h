// One kernel's entry in a parameter file. schedules/compiler/parameter_keys.cpp has the values that
// each may take, and says which kernels need it.
#pragma once

#include <string>

#include "runtime/base/variant.h"
#include "runtime/kernels/kernel_table.h"

namespace sbcformer::schedules {

// Which folder of schedules/ has a library's loops.
enum class Loops { kCpu, kNeon, kCuda };

// In the shape, zero stands for any size.
struct Parameters : LayerShape {
  std::string operation;
  Loops loops = Loops::kCpu;
  Precision precision = Precision::kFp32;

  int panel = 0;              // The channels, and
  int tile_pixels = 0;        // the pixels, of a CPU's register tile or a GPU's block.
  bool exact_panels = false;  // The kernel takes only layers whose channels fill its panels.
  int tile_channels = 0;      // Of attention's values.

  // On a CPU.
  int lanes = 0;                    // Floats in a vector.
  int unroll = 0;                   // Terms in one turn of the inner loop.
  int prefetches = 0;               // Cache lines of the next panel that such a turn fetches,
  int prefetch_distance = 0;        // or of its own, this many bytes ahead.
  int unroll_taps = 9;              // Of the first convolution's window.
  int unroll_columns = kTokenSide;  // Of a depthwise layer.
  bool unroll_rows = false;         // Of the GELU before it.
  int tile_queries = 0;             // Attention's scores.
  int tile_keys = 0;
  bool values_by_tile = false;  // Makes attention's values a tile at a time, for a small cache.
  int winograd_rows = 0;   // Unless zero, convolves by Winograd's filter, this many rows at a time.
  bool adams2019 = false;  // Leaves the loops to Halide's autoscheduler.

  // On codes, in int8 or with pairs. ProductForm explains how these go together.
  int pairs = 0;           // In one turn of the inner loop. Each saves one multiplication of two.
  int quantize_lanes = 0;  // The vector that makes the input's codes.
  int block_tiles = 0;     // Unless zero, they are made for this many tiles at a time.

  // In int8.
  int group = 0;      // The terms that one instruction adds,
  int code_bits = 0;  // and the form in which it takes the activations.
  bool unsigned_codes = false;
  bool narrow_sums = false;  // Adds a turn's terms in 16 bits, which leaves the activations 7.

  // With NEON.
  bool lane_operands = false;  // Multiplies by lanes of a register, and not by broadcasts.
  bool source_order = false;   // LLVM may not reorder the instructions.
  int pair_distance = 0;       // See CodeFormat.
  int register_channels = 0;   // Of a tile of such pairs.

  // On a GPU. docs/gpu.md has the rules that they must keep.
  int thread_channels = 0;  // A thread's register tile.
  int thread_pixels = 0;
  int slices = 0;        // Threads that share one sum.
  int turns = 0;         // Of the loop over a slice.
  bool preload = false;  // Loads the weights before waiting for the input.
  int norm_lanes = 0;    // Threads that share one pixel's layer norm.
  int threads = 0;       // Of a block, where there is no product.

  // Each switches the file of that name in schedules/passes. So does `prefetches`, by being zero.
  bool zero_border = true;
  bool llvm_flags = true;
  bool aligned_loads = true;
  bool dependent_launch = true;

  [[nodiscard]] const LayerShape& shape() const { return *this; }
  // Divides any depth that the entry leaves open. The stem's maps may have 24 or 48 channels.
  [[nodiscard]] int depth_factor() const {
    return operation != "convolve_relu" ? 32 : (side == 28 ? 16 : 8);
  }
  [[nodiscard]] ProductForm form() const {
    if (precision == Precision::kFp32)
      return pairs > 0 ? ProductForm{1, 1, unroll, pairs} : ProductForm{};
    if (pairs > 0 || narrow_sums) return {group, 127, unroll, pairs, pair_distance > 0};
    return {group, unsigned_codes ? 255 : 127};
  }
};

}  // namespace sbcformer::schedules
