// The network for one variant and target: a list of kernels, the maps between them, and how each
// one's weights are made from the checkpoint. It holds no data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "runtime/base/rounding.h"
#include "runtime/checkpoint/tensor_source.h"
#include "runtime/kernels/kernel_table.h"

namespace sbcformer {

// An index into Program::maps.
using MapId = std::size_t;
inline constexpr MapId kInputMap = 0;

// A square map of pixels, channel last.
struct Map {
  int side = 0;
  int channels = 0;
  // Maps that are concatenated live side by side in one storage, so that nothing is copied.
  MapId storage = 0;
  int first_channel = 0;

  [[nodiscard]] int pixels() const { return side * side; }
};

// A weight tensor and the modules that fold into it, by name. An empty name is an absent module.
struct Folding {
  TensorSpec weight;
  std::string bias;
  std::string batch_norm;   // After the layer.
  std::string layer_norm;   // Before it.
  int scaled_channels = 0;  // The first outputs, which are multiplied by `scale`.
  float scale = 1;

  [[nodiscard]] int channels() const { return static_cast<int>(weight.shape[0]); }
  [[nodiscard]] int taps() const {
    return weight.shape.size() == 4 ? static_cast<int>(weight.shape[2] * weight.shape[3]) : 1;
  }
  [[nodiscard]] int depth() const {
    return weight.shape.size() > 1 ? static_cast<int>(weight.shape[1]) : 1;
  }
  [[nodiscard]] int terms() const { return depth() * taps(); }
};

struct Layer {
  std::string name;
  std::string block;  // The module whose output this layer's is, if any.
  const Kernel* kernel = nullptr;
  LayerShape shape;
  std::vector<MapId> inputs;
  MapId output = 0;
  int halo = 0;  // One where the layer reads a 3x3 window.
  std::vector<Folding> foldings;
  TensorSpec position_bias;  // Attention's.
  std::int64_t multiply_adds = 0;
  std::size_t first_weight = 0;  // In floats, within the packed weights.

  [[nodiscard]] int panels() const { return divide_up(shape.channels, kernel->panel); }
  [[nodiscard]] bool is_int8() const { return kernel->precision == Precision::kInt8; }
  [[nodiscard]] bool has_codes() const { return kernel->form.has_codes(); }
  [[nodiscard]] int codes_per_float() const { return is_int8() ? 4 : 1; }
  // How many scales the codes of one sum have: without pairs, one for each row of its window.
  [[nodiscard]] int parts() const {
    return kernel->form.pairs == 0 && foldings.front().taps() > 1 ? 3 : 1;
  }
  // A row is a panel's width in floats. The first few hold floats, and any others codes.
  [[nodiscard]] int rows_of(const Folding& folding) const;
  [[nodiscard]] int float_rows() const;
  [[nodiscard]] int panel_rows() const;
  [[nodiscard]] std::size_t panel_floats() const {
    return static_cast<std::size_t>(panel_rows()) * kernel->panel;
  }
  [[nodiscard]] int heads() const {
    return position_bias.shape.empty() ? 0 : static_cast<int>(position_bias.shape[0]);
  }
  // The position bias, or the balances and levels of a layer with codes, follow the panels.
  [[nodiscard]] std::size_t end_of_panels() const {
    return first_weight + panels() * panel_floats();
  }
  [[nodiscard]] std::size_t end_of_weights() const;
};

struct Program {
  const KernelTable* table = nullptr;
  std::vector<Map> maps;
  std::vector<Layer> layers;

  [[nodiscard]] std::size_t weight_floats() const { return layers.back().end_of_weights(); }
};

}  // namespace sbcformer
