#include "tests/network/naive_layer.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "runtime/base/variant.h"

namespace sbcformer {
namespace {

void standardize(std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / count;
  for (double& value : values) value -= mean;
  const double variance =
      std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / count;
  for (double& value : values) value /= std::sqrt(variance + 1e-6);
}

}  // namespace

double gelu(double value) {
  return value * (1 + std::erf(value / std::numbers::sqrt2)) / 2;
}

double coarse_gelu(double value) {
  const double size = std::abs(value);
  const double root = 0.95980389 - 0.053342642 * size - 0.015735018 * size * size;
  return std::max(value, 0.0) - size * std::pow(std::max(root, 0.0), 16);
}

double NaiveLayer::tensor(const std::string& name, int index) {
  float value = 0;
  tensors_.read(name, index, {&value, 1});
  return value;
}

double NaiveLayer::input(int channel, int pixel, int which) const {
  const MapId whole = layer_.inputs[which];
  for (const auto& [id, values] : maps_) {
    const Map& map = program_.maps[id];
    const int own = id == whole ? channel : channel - map.first_channel;
    if ((id == whole || map.storage == whole) && own >= 0 && own < map.channels) {
      return values.at(pixel * map.channels + own);
    }
  }
  return NAN;
}

double NaiveLayer::finish(const Folding& folding, int channel, double sum) {
  if (!folding.bias.empty()) sum += tensor(folding.bias, channel);
  if (const std::string& norm = folding.batch_norm; !norm.empty()) {
    sum = (sum - tensor(norm + ".running_mean", channel)) /
              std::sqrt(tensor(norm + ".running_var", channel) + 1e-5) *
              tensor(norm + ".weight", channel) +
          tensor(norm + ".bias", channel);
  }
  return channel < folding.scaled_channels ? sum * folding.scale : sum;
}

double NaiveLayer::dense(int channel, int pixel) {
  const Folding& folding = layer_.foldings.front();
  const int depth = folding.depth();
  std::vector<double> values(depth);
  for (int k = 0; k < depth; ++k) values[k] = input(k, pixel);
  if (const std::string& norm = folding.layer_norm; !norm.empty()) {
    standardize(values);
    for (int k = 0; k < depth; ++k)
      values[k] = values[k] * tensor(norm + ".weight", k) + tensor(norm + ".bias", k);
  }
  std::vector<float> row(depth);
  tensors_.read(folding.weight.name, channel * row.size(), row);
  return finish(folding, channel,
                std::inner_product(values.begin(), values.end(), row.begin(), 0.0));
}

// A 3x3 convolution over `source(k, pixel)`.
template <typename Source>
double NaiveLayer::window(const Folding& folding, int channel, int pixel, int stride,
                          Source source) {
  const int side = layer_.shape.side;
  std::vector<float> filter(folding.terms());
  tensors_.read(folding.weight.name, channel * filter.size(), filter);
  double sum = 0;
  for (int tap = 0; tap < 9; ++tap) {
    const int x = pixel % side * stride + tap % 3 - 1;
    const int y = pixel / side * stride + tap / 3 - 1;
    if (std::min(x, y) < 0 || std::max(x, y) >= side * stride) continue;
    for (int k = 0; k < folding.depth(); ++k)
      sum += filter[k * 9 + tap] * source(k, y * side * stride + x);
  }
  return finish(folding, channel, sum);
}

double NaiveLayer::attend(int channel, int pixel) {
  const int key_size = layer_.shape.depth;
  const int keys = layer_.heads() * key_size;
  const int head = channel / (2 * key_size);
  const auto value = [&](int /*k*/, int token) { return input(2 * keys + channel, token); };
  double sum = 0;
  double total = 0;
  for (int other = 0; other < kTokens; ++other) {
    const int distance = 7 * std::abs(pixel / 7 - other / 7) + std::abs(pixel % 7 - other % 7);
    double score = tensor(layer_.position_bias.name, head * kTokens + distance);
    for (int k = head * key_size; k < (head + 1) * key_size; ++k)
      score += input(k, pixel) * input(keys + k, other);
    total += std::exp(score);
    sum += std::exp(score) *
           (value(0, other) + gelu(window(layer_.foldings[0], channel, other, 1, value)));
  }
  return sum / total;
}

double NaiveLayer::pool(int channel, int pixel) const {
  const int side = layer_.shape.side;
  const int ratio = program_.maps[layer_.inputs[0]].side / side;
  double sum = 0;
  for (int y = pixel / side * ratio; y < (pixel / side + 1) * ratio; ++y) {
    for (int x = pixel % side * ratio; x < (pixel % side + 1) * ratio; ++x)
      sum += input(channel, y * side * ratio + x);
  }
  return sum / (ratio * ratio);
}

double NaiveLayer::upsample(int channel, int pixel) {
  const int side = layer_.shape.side;
  const int ratio = side / kTokenSide;
  const int x = pixel % side;
  const int y = pixel / side;
  const Folding& folding = layer_.foldings[0];
  const double weight =
      tensor(folding.weight.name, (channel * ratio + y % ratio) * ratio + x % ratio);
  return finish(folding, channel, input(channel, y / ratio * kTokenSide + x / ratio) * weight);
}

double NaiveLayer::embed(int channel) {
  std::vector<double> means(layer_.shape.channels);
  for (int c = 0; c < layer_.shape.channels; ++c) means[c] = pool(c, 0);
  standardize(means);
  const Folding& norm = layer_.foldings[0];
  return finish(norm, channel, means[channel] * tensor(norm.weight.name, channel));
}

double NaiveLayer::at(int channel, int pixel) {
  const std::string_view operation = layer_.kernel->operation;
  const auto activate = layer_.is_int8() ? coarse_gelu : gelu;
  if (operation.starts_with("convolve")) {
    const double sum =
        window(layer_.foldings[0], channel, pixel, 2, [&](int k, int at) { return input(k, at); });
    return operation == "convolve_relu" ? std::max(sum, 0.0) : sum;
  }
  if (operation == "expand" || operation == "depthwise_gelu") {
    return activate(window(layer_.foldings.back(), channel, pixel, 1, [&](int /*k*/, int at) {
      return operation == "expand" ? activate(dense(channel, at)) : input(channel, at);
    }));
  }
  if (operation == "attend") return attend(channel, pixel);
  if (operation.starts_with("pool")) return pool(channel, pixel);
  if (operation == "upsample") return upsample(channel, pixel);
  if (operation == "embed") return embed(channel);

  const double sum = dense(channel, pixel);
  if (operation.ends_with("_gelu")) return activate(sum);
  if (operation == "dense_add") return sum + input(channel, pixel, 1);
  if (operation == "dense_gate")
    return std::clamp(sum + 3, 0.0, 6.0) / 6 * input(channel, pixel, 1);
  return sum;
}

}  // namespace sbcformer
