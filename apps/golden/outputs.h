// What the authors' model computes in float64 on the formula weights and input.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

namespace sbcformer {

struct GoldenBlock {
  std::string_view name;
  std::size_t size;
  float rms;
  std::array<float, 32> samples;
};

struct GoldenOutputs {
  std::span<const GoldenBlock> blocks;
  std::span<const float> logits;
};

// The build writes the definition from tests/golden. Throws Error for an unknown variant.
GoldenOutputs golden_outputs(std::string_view variant);

}  // namespace sbcformer
