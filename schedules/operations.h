// The operations that a kernel can be built for: algorithms joined to a kernel's buffers, and not
// yet scheduled. Each target builds those that it wants as separate pipelines.
#pragma once

#include <optional>

#include "generators/attention.h"
#include "generators/convolution.h"
#include "generators/layer_norm.h"
#include "generators/quantized.h"
#include "schedules/ports.h"

namespace sbcformer::schedules {

struct Operation {
  Func output;
  // The parts that this operation has.
  std::optional<Product> product;
  std::optional<QuantizedProduct> quantized;  // In int8, instead of the product.
  Func padded_input;                          // A convolution's.
  Func biased;                      // The product plus its bias, where a depthwise layer follows.
  std::vector<Func> small_weights;  // All but the product's.
  std::optional<LayerNorm> norm;
  std::optional<Depthwise> depthwise;
  std::optional<Attention> attention;
  Func pooled;  // The head's.

  [[nodiscard]] bool multiplies() const { return product || quantized; }
};

// A product's input channels are cut into `runs`: see generators/dense.h.
Operation define_operation(const Parameters& parameters, Ports& ports, int runs = 1);

}  // namespace sbcformer::schedules
