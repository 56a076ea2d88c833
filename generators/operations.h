// The operations that a kernel can be built for: algorithms joined into one, and not yet
// scheduled. Each target builds those that it wants as separate pipelines.
#pragma once

#include <optional>

#include "generators/attention.h"
#include "generators/convolution.h"
#include "generators/layer_norm.h"
#include "generators/quantized.h"
#include "generators/winograd.h"
#include "runtime/kernels/kernel_table.h"

namespace sbcformer::generators {

// Where an operation gets its values, each as the kernel's next argument. How they lie in memory
// is a schedule's business.
class Operands {
 public:
  virtual ~Operands() = default;

  // A list of pixels in 2 dimensions, and a grid in 3.
  virtual Halide::ImageParam map(const std::string& name, int dimensions) = 0;
  // The grid under a convolution of stride 2.
  virtual Halide::ImageParam doubled_grid() = 0;
  [[nodiscard]] virtual Expr depth_of(const Halide::ImageParam& map) const = 0;
  // The next folded layer, whose sums have `terms` terms.
  virtual Affine affine(const Expr& terms) = 0;
  // The first layer as codes, and its bias. Its activations have a scale for each part.
  virtual std::pair<QuantizedWeights, Func> quantized(const Expr& depth, int parts) = 0;
  // (query, key, head)
  virtual Halide::ImageParam position_bias() = 0;
};

struct Operation {
  Func output;
  // The parts that this operation has.
  std::optional<Product> product;
  std::optional<QuantizedProduct> quantized;    // With codes, instead of the product.
  std::optional<WinogradConvolution> winograd;  // Likewise.
  Func padded_input;                            // A convolution's.
  Func biased;                      // The product plus its bias, where a depthwise layer follows.
  std::vector<Func> small_weights;  // All but the product's.
  std::optional<LayerNorm> norm;
  std::optional<Depthwise> depthwise;
  std::optional<Attention> attention;
  Func pooled;  // The head's.

  [[nodiscard]] bool multiplies() const { return product || quantized || winograd; }
};

struct Request {
  std::string operation;
  LayerShape shape;
  std::optional<CodeFormat> codes;  // In int8, or with pairs.
  bool winograd = false;
  int runs = 1;  // That a product's input channels are cut into: see dense.h.
};

Operation define_operation(const Request& request, Operands& operands);

}  // namespace sbcformer::generators
