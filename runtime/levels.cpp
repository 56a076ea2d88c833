#include "runtime/levels.h"

#include <algorithm>
#include <cmath>

namespace sbcformer {
namespace {

// A norm tells the centre and the spread of what follows it. A smaller centre costs few bits, and
// the data may well cancel it.
float level_of(float centre, float spread) {
  constexpr float kLeastSpreads = 6;
  return std::abs(centre) > kLeastSpreads * std::abs(spread) ? centre : 0;
}

std::vector<float> after_batch_norm(const Folding& folding, const TensorSource& tensors) {
  std::vector<float> levels(folding.channels());
  std::vector<float> spreads(levels.size());
  tensors.read(folding.batch_norm + ".bias", 0, levels);
  tensors.read(folding.batch_norm + ".weight", 0, spreads);
  std::ranges::transform(levels, spreads, levels.begin(), level_of);
  return levels;
}

// The layer's inputs have unit variance, so a row's length is its output's spread.
std::vector<float> after_layer_norm(const Layer& layer, std::span<const float> folded) {
  const std::size_t width = layer.kernel->panel;
  std::vector<float> levels;
  for (const float* row = folded.data(); std::ssize(levels) < layer.shape.channels;) {
    const float* biases = row;
    std::vector<float> squares(width);
    for (int term = 0; term < layer.shape.depth; ++term) {
      row += width;
      for (std::size_t c = 0; c < width; ++c) squares[c] += row[c] * row[c];
    }
    row += width;
    for (std::size_t c = 0; c < width; ++c) {
      levels.push_back(level_of(biases[c], std::sqrt(squares[c])));
    }
  }
  levels.resize(layer.shape.channels);
  return levels;
}

float gelu(float value) {
  return value == 0 ? 0 : value * std::erfc(-value / std::sqrt(2.0F)) / 2;
}

}  // namespace

std::vector<float> Levels::before(const Layer& layer) const {
  const Map& map = program_.maps[layer.inputs.front()];
  const std::vector<float>& all = by_map_[map.storage];
  if (all.empty()) return {};
  return {all.begin() + map.first_channel, all.begin() + map.first_channel + map.channels};
}

// Only these maps can have a constant that the next bias takes back. In the others, it would meet a
// layer norm or a convolution's padding.
void Levels::follow(const Layer& layer, std::span<const float> folded) {
  const std::string_view operation = layer.kernel->operation;
  std::vector<float> levels;
  if (operation.starts_with("norm_dense") && !folded.empty()) {
    levels = after_layer_norm(layer, folded);
  } else if (operation == "expand" || operation == "depthwise_gelu" || operation == "attend" ||
             operation == "upsample") {
    levels = after_batch_norm(layer.foldings.back(), tensors_);
  }
  if (operation != "norm_dense" && operation != "upsample") {
    std::ranges::transform(levels, levels.begin(), gelu);
  }
  // Attention's weights sum to one, so the constants of the values, which come last, pass through.
  if (const std::vector<float> qkv = before(layer); operation == "attend" && !qkv.empty()) {
    std::ranges::transform(levels, std::span(qkv).last(levels.size()), levels.begin(), std::plus{});
  }

  if (std::ranges::all_of(levels, [](float level) { return level == 0; })) return;
  const Map& map = program_.maps[layer.output];
  by_map_[map.storage].resize(program_.maps[map.storage].channels);
  std::ranges::copy(levels, by_map_[map.storage].begin() + map.first_channel);
}

}  // namespace sbcformer
