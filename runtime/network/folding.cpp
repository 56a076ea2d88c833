#include "runtime/network/folding.h"

#include <algorithm>
#include <cmath>

#include "runtime/base/error.h"
#include "runtime/base/finite.h"

namespace sbcformer {
namespace {

std::vector<float> read_vector(const TensorSource& tensors, const std::string& name, int size) {
  std::vector<float> values(size);
  tensors.read(name, 0, values);
  return values;
}

// What happens to each output channel after its sum: times `scale`, plus `shift`.
struct ChannelTransform {
  std::vector<float> scale;
  std::vector<float> shift;
};

ChannelTransform transform_after(const Folding& folding, const TensorSource& tensors) {
  constexpr double kBatchNormEpsilon = 1e-5;
  const int channels = folding.channels();
  ChannelTransform after{std::vector<float>(channels, 1), std::vector<float>(channels)};
  if (!folding.bias.empty()) after.shift = read_vector(tensors, folding.bias, channels);
  if (const std::string& norm = folding.batch_norm; !norm.empty()) {
    const auto weight = read_vector(tensors, norm + ".weight", channels);
    const auto bias = read_vector(tensors, norm + ".bias", channels);
    const auto mean = read_vector(tensors, norm + ".running_mean", channels);
    const auto variance = read_vector(tensors, norm + ".running_var", channels);
    for (int c = 0; c < channels; ++c) {
      if (variance[c] < 0) throw Error("the tensor {}.running_var has a negative value", norm);
      const double scale = weight[c] / std::sqrt(variance[c] + kBatchNormEpsilon);
      after.scale[c] = static_cast<float>(scale);
      after.shift[c] = static_cast<float>((double{after.shift[c]} - mean[c]) * scale + bias[c]);
    }
  }
  for (int c = 0; c < folding.scaled_channels; ++c) {
    after.scale[c] *= folding.scale;
    after.shift[c] *= folding.scale;
  }
  return after;
}

// One folding's rows of one panel: the biases, then a row for each term.
struct PanelRows {
  float* bias;
  std::ptrdiff_t width;

  [[nodiscard]] float* term(int index) const { return bias + (1 + index) * width; }
};

// From the checkpoint's (tap, k, channel) to a panel's rows, with each channel scaled.
void transpose(const float* source, std::span<const float> scale, int depth, int taps,
               const PanelRows& rows) {
  const std::ptrdiff_t terms = std::ptrdiff_t{depth} * taps;
  const std::ptrdiff_t channels = std::ssize(scale);
  int k = 0;
  // Four terms at a time, which the compiler turns in registers.
  for (; taps == 1 && k + 4 <= depth; k += 4) {
    float* __restrict row = rows.term(k);
    for (int c = 0; c < channels; ++c) {
      for (int at = 0; at < 4; ++at)
        row[at * rows.width + c] = source[c * terms + k + at] * scale[c];
    }
  }
  for (; k < depth; ++k) {
    for (int tap = 0; tap < taps; ++tap) {
      const float* column = &source[k * taps + tap];
      float* row = rows.term(k + depth * tap);
      for (int c = 0; c < channels; ++c) row[c] = column[c * terms] * scale[c];
    }
  }
}

// With rows that sum to zero, W (x - mean) is W x, so the kernel need not subtract the mean.
void fold_layer_norm(const PanelRows& rows, std::span<const float> weight,
                     std::span<const float> bias) {
  const int depth = static_cast<int>(weight.size());
  std::vector<float> row_mean(rows.width);
  for (int k = 0; k < depth; ++k) {
    float* row = rows.term(k);
    const float norm_weight = weight[k];
    const float norm_bias = bias[k];
    for (int c = 0; c < rows.width; ++c) {
      rows.bias[c] += row[c] * norm_bias;
      row[c] *= norm_weight;
      row_mean[c] += row[c];
    }
  }
  for (float& sum : row_mean) sum /= static_cast<float>(depth);
  for (int k = 0; k < depth; ++k) {
    std::ranges::transform(std::span(rows.term(k), rows.width), row_mean, rows.term(k),
                           std::minus{});
  }
}

}  // namespace

void fold(const Layer& layer, const Folding& folding, const TensorSource& tensors, float* first_row,
          std::size_t panel_floats) {
  const int width = layer.kernel->panel;
  const int depth = folding.depth();
  const int taps = folding.taps();
  const std::size_t terms = folding.terms();
  const ChannelTransform after = transform_after(folding, tensors);
  std::vector<float> norm_weight;
  std::vector<float> norm_bias;
  if (!folding.layer_norm.empty()) {
    norm_weight = read_vector(tensors, folding.layer_norm + ".weight", depth);
    norm_bias = read_vector(tensors, folding.layer_norm + ".bias", depth);
  }

  std::vector<float> source(width * terms);
  for (int panel = 0; panel < layer.panels(); ++panel) {
    const int first = panel * width;
    const int channels = std::min(width, folding.channels() - first);
    tensors.read(folding.weight.name, first * terms, std::span(source).first(channels * terms));

    const PanelRows rows{first_row + panel * panel_floats, width};
    std::copy_n(&after.shift[first], channels, rows.bias);
    transpose(source.data(), std::span(after.scale).subspan(first, channels), depth, taps, rows);
    if (!norm_weight.empty()) fold_layer_norm(rows, norm_weight, norm_bias);
    // The activations would turn what follows from an infinity into ordinary numbers.
    if (!all_finite({rows.bias, (1 + terms) * width})) {
      throw Error("the tensor {} is not finite in fp32 once its norm is folded in",
                  folding.weight.name);
    }
  }
}

}  // namespace sbcformer
