// Turns a layer's folded fp32 weights into codes, with no calibration data.
#pragma once

#include "runtime/network/program.h"

namespace sbcformer {

class Quantizer {
 public:
  // `folded` is the layer's first folding, in panels that follow each other. `levels` has the
  // constant in each input channel, or is empty.
  Quantizer(const Layer& layer, const float* folded, std::vector<float> levels);

  // The kernel takes an input channel's level off, and then multiplies it by its balance.
  [[nodiscard]] const std::vector<float>& levels() const { return levels_; }
  [[nodiscard]] const std::vector<float>& balances() const { return balances_; }
  // Writes its biases, scales and sums to `rows`, as Kernel::form describes.
  void write_panel(int panel, float* rows, float* codes) const;

 private:
  [[nodiscard]] const float* weights(int panel, int term) const {
    return folded_ + (static_cast<std::ptrdiff_t>(panel) * (1 + terms_) + 1 + term) * width_;
  }
  [[nodiscard]] std::vector<float> row_factors(int panel, float target,
                                               const std::vector<float>& columns) const;
  template <typename Real>
  [[nodiscard]] std::vector<Real> row_squares(int panel, const std::vector<float>& columns) const;
  [[nodiscard]] std::vector<float> unit_factors(int panel, const std::vector<float>& columns) const;
  [[nodiscard]] std::vector<float> biases(int panel) const;
  void fit_narrow_sums(int panel, std::vector<float>& factors) const;
  void write_bytes(int panel, const float* factor, float* sums, std::int8_t* codes) const;
  void write_floats(int panel, const float* factor, float* sums, float* codes) const;
  void find_balances();

  const Layer& layer_;
  const float* folded_;
  int width_;
  int depth_;
  int terms_;
  std::vector<ProductForm::Place> places_;  // Of one step's groups.
  std::vector<float> levels_;
  std::vector<float> balances_;
  std::vector<float> inverse_balances_;
};

}  // namespace sbcformer
