// Scales the crop's bytes by ImageNet's statistics, rounding at each step as torchvision does.
#include <array>
#include <cstddef>

#include "runtime/error.h"
#include "runtime/image/crop.h"

namespace sbcformer {
namespace {

constexpr std::array<float, 3> kMean{0.485F, 0.456F, 0.406F};
constexpr std::array<float, 3> kDeviation{0.229F, 0.224F, 0.225F};

// A table, because two divisions for each value are slow on small processors.
constexpr auto kNormalized = [] {
  std::array<std::array<float, 256>, 3> table{};
  for (std::size_t channel = 0; channel < 3; ++channel) {
    for (std::size_t byte = 0; byte < 256; ++byte) {
      table[channel][byte] =
          (static_cast<float>(byte) / 255 - kMean[channel]) / kDeviation[channel];
    }
  }
  return table;
}();

}  // namespace

void normalize(const Crop& crop, std::span<float> input) {
  if (input.size() != crop.size()) {
    throw Error("the input has room for {} values, not {}", input.size(), crop.size());
  }
  for (std::size_t pixel = 0; pixel < crop.size(); pixel += 3) {
    for (std::size_t channel = 0; channel < 3; ++channel) {
      input[pixel + channel] = kNormalized[channel][crop[pixel + channel]];
    }
  }
}

}  // namespace sbcformer
