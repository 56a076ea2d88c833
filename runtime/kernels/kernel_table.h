// What the generated libraries offer the runtime: for each target, a table of kernels.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/include/sbcformer/types.hpp"
#include "runtime/kernels/product_form.h"

struct halide_filter_metadata_t;

namespace sbcformer {

// The sizes of a layer. In a kernel's shape, zero stands for any size.
struct LayerShape {
  int side = 0;      // Of the output map.
  int depth = 0;     // Input channels; attention's key size.
  int channels = 0;  // Output channels.

  bool operator==(const LayerShape&) const = default;
  [[nodiscard]] bool covers(const LayerShape& layer) const {
    const auto fits = [](int offered, int wanted) { return offered == 0 || offered == wanted; };
    return fits(side, layer.side) && fits(depth, layer.depth) && fits(channels, layer.channels);
  }
};

// Attention's position bias is packed as (query, key, head), with this many queries.
inline constexpr int kPaddedTokens = 64;

// Whether the operation multiplies its input by a matrix. Only those have int8 kernels.
constexpr bool multiplies(std::string_view operation) {
  return operation.contains("dense") || operation.starts_with("convolve") || operation == "expand";
}

// A kernel's arguments are its user context, input maps, packed weights, any further buffer that
// its operation names, and last its output. It computes whatever region the output buffer covers,
// provided that is whole panels of channels and at least one tile of pixels.
struct Kernel {
  std::string_view operation;
  LayerShape shape;
  // Weights are packed as (channel within a panel, row, panel). For each folded layer that the
  // operation applies, a panel has a row of biases and then a row for each term of the sum.
  int panel;
  int tile_pixels;
  // With codes, the first layer's rows are its biases, its scales, minus each part's sum of codes
  // and, with pairs, minus the sum of their products. Its codes follow all rows, as (term within a
  // group, channel, group), and the balances of its input channels and then their levels follow all
  // panels.
  ProductForm form;
  int (*run)(void** arguments);
  const halide_filter_metadata_t* (*metadata)();
  // Its operation and what its entry in the parameter file sets, as "dense panel=64 side=7".
  // No two kernels that a target uses have the same. Those in int8 begin with "int8".
  std::string_view entry;
  bool exact_panels;  // It takes only layers whose channels fill its panels.
  Precision precision;

  [[nodiscard]] bool fits(std::string_view wanted, const LayerShape& layer, Precision in) const {
    return operation == wanted && precision == in && shape.covers(layer) &&
           (!exact_panels || layer.channels % panel == 0) && (layer.side != 1 || shape.side == 1);
  }
};

// How a CPU's plan cuts the large maps into bands of rows.
struct Banding {
  int band_bytes = 0;    // A band of a layer's input should stay in this much cache.
  int min_rows = 0;      // Below this the rows that bands share cost more than a split by channel.
  int shared_bytes = 0;  // The size of that cache if all cores share it, and otherwise zero.

  bool operator==(const Banding&) const = default;
};

// Between these, every plan is right. The least shared cache holds a 7x7 layer's maps whole.
inline constexpr int kMinBandBytes = 1 << 14;
inline constexpr int kMinSharedBytes = 1 << 18;
inline constexpr int kMaxCacheBytes = 1 << 26;

// Products for which an int8 library says that it has no kernel.
struct Fp32Layers {
  std::string_view operation;
  LayerShape shape;
};

struct KernelTable {
  std::string_view target;
  Banding banding;
  std::span<const Kernel> kernels;
  Precision precision = Precision::kFp32;  // Of its products.
  std::span<const Fp32Layers> in_fp32;
};

// The first kernel that fits, or null. Later ones that fit are the tuner's candidates.
inline const Kernel* find_kernel(const KernelTable& table, std::string_view operation,
                                 const LayerShape& shape = {},
                                 Precision precision = Precision::kFp32) {
  for (const Kernel& kernel : table.kernels) {
    if (kernel.fits(operation, shape, precision)) return &kernel;
  }
  return nullptr;
}

}  // namespace sbcformer
