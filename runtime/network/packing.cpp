#include "runtime/network/packing.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/base/variant.h"
#include "runtime/network/folding.h"
#include "runtime/network/levels.h"
#include "runtime/network/quantizing.h"

namespace sbcformer {
namespace {

// In the layout that Kernel::form describes.
void pack_codes(const Layer& layer, const Quantizer& quantizer, float* packed) {
  std::ranges::copy(quantizer.levels(),
                    std::ranges::copy(quantizer.balances(), packed + layer.end_of_panels()).out);
  for (int index = 0; index < layer.panels(); ++index) {
    float* rows = packed + layer.first_weight + index * layer.panel_floats();
    quantizer.write_panel(index, rows, rows + layer.float_rows() * layer.kernel->panel);
  }
}

// The checkpoint has one value for each distance; kernels want one for each pair of tokens.
void pack_position_bias(const Layer& layer, const TensorSource& tensors, float* packed) {
  std::vector<float> by_distance(layer.heads() * kTokens);
  tensors.read(layer.position_bias.name, 0, by_distance);
  for (int head = 0; head < layer.heads(); ++head) {
    for (int key = 0; key < kTokens; ++key, packed += kPaddedTokens) {
      for (int query = 0; query < kTokens; ++query) {
        const int rows = std::abs(query / kTokenSide - key / kTokenSide);
        const int columns = std::abs(query % kTokenSide - key % kTokenSide);
        packed[query] = by_distance[head * kTokens + rows * kTokenSide + columns];
      }
    }
  }
}

// Layers share `scratch`, since fresh pages cost as much as folding does.
void pack_layer(const Layer& layer, const TensorSource& tensors, Levels* levels,
                std::vector<float>& scratch, float* packed) {
  float* first_row = packed + layer.first_weight;
  std::span<float> folded;
  for (const Folding& folding : layer.foldings) {
    if (layer.has_codes() && &folding == layer.foldings.data()) {
      const std::size_t panel_floats = std::size_t{1U + folding.terms()} * layer.kernel->panel;
      scratch.resize(std::max(scratch.size(), panel_floats * layer.panels()));
      folded = std::span(scratch).first(panel_floats * layer.panels());
      std::ranges::fill(folded.last(panel_floats), 0);  // Its channels may not fill it.
      fold(layer, folding, tensors, folded.data(), panel_floats);
      const Quantizer quantizer(layer, folded.data(),
                                levels != nullptr ? levels->before(layer) : std::vector<float>());
      pack_codes(layer, quantizer, packed);
    } else {
      fold(layer, folding, tensors, first_row, layer.panel_floats());
    }
    first_row += std::ptrdiff_t{layer.rows_of(folding)} * layer.kernel->panel;
  }
  if (layer.heads() > 0) pack_position_bias(layer, tensors, packed + layer.end_of_panels());
  if (levels != nullptr) levels->follow(layer, folded);
}

}  // namespace

void pack_layer(const Layer& layer, const TensorSource& tensors, float* packed) {
  std::vector<float> scratch;
  pack_layer(layer, tensors, nullptr, scratch, packed);
}

void pack_weights(const Program& program, const TensorSource& tensors, float* packed) {
  Levels levels(program, tensors);
  const bool has_codes = std::ranges::any_of(program.layers, &Layer::has_codes);
  std::vector<float> scratch;
  for (const Layer& layer : program.layers) {
    pack_layer(layer, tensors, has_codes ? &levels : nullptr, scratch, packed);
  }
}

}  // namespace sbcformer
