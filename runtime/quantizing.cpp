#include "runtime/quantizing.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace sbcformer {
namespace {

constexpr float kLargestCode = 127;  // Two products of -128 would overflow NEON's 16-bit sums.
constexpr float kTiny = 1e-30F;

class Quantizer {
 public:
  Quantizer(const Layer& layer, const float* folded)
      : layer_(layer),
        folded_(folded),
        width_(layer.kernel->panel),
        depth_(layer.foldings[0].depth()),
        terms_(layer.foldings[0].terms()) {}

  // A channel that training made large meets a column of weights that it made small, and the other
  // way round. Scaling each channel by its column's norm undoes that, so that no channel takes all
  // of a pixel's 8 bits. Rows count equally, whatever their own size.
  void find_balance(float* balance) {
    std::vector<float> squares(static_cast<std::size_t>(depth_) * width_);
    for (int panel = 0; panel < layer_.panels(); ++panel) {
      const std::vector<float> factor = row_factors(panel, 1, std::vector<float>(depth_, 1));
      std::vector<float> norm(width_);
      for (int term = 0; term < terms_; ++term) {
        const float* row = weights(panel, term);
        for (int c = 0; c < width_; ++c) norm[c] += square(row[c] * factor[c]);
      }
      for (int c = 0; c < width_; ++c) norm[c] = factor[c] / std::sqrt(std::max(norm[c], 1.0F));
      for (int term = 0; term < terms_; ++term) {
        const float* row = weights(panel, term);
        float* column = &squares[static_cast<std::size_t>(term % depth_) * width_];
        for (int c = 0; c < width_; ++c) column[c] += square(row[c] * norm[c]);
      }
    }
    for (int k = 0; k < depth_; ++k) {
      const float* column = &squares[static_cast<std::size_t>(k) * width_];
      balance[k] = std::sqrt(std::reduce(column, column + width_));
      inverse_balance_.push_back(balance[k] > 0 ? 1 / balance[k] : 0);
    }
  }

  void write_panel(int panel, float* rows) const {
    const int group = layer_.kernel->group;
    const int parts = layer_.parts();
    const std::vector<float> factor = row_factors(panel, kLargestCode, inverse_balance_);
    std::copy_n(weights(panel, -1), width_, rows);
    for (int c = 0; c < width_; ++c) rows[width_ + c] = 1 / factor[c];

    auto* codes = reinterpret_cast<std::int8_t*>(rows + layer_.float_rows() * width_);
    std::vector<std::int32_t> row_codes(width_);
    std::vector<std::int32_t> sums(static_cast<std::size_t>(parts) * width_);
    for (int term = 0; term < terms_; ++term) {
      const float* row = weights(panel, term);
      const float inverse = inverse_balance_[term % depth_];
      std::int32_t* sum = &sums[static_cast<std::size_t>(term / (terms_ / parts)) * width_];
      for (int c = 0; c < width_; ++c) {
        const float value = row[c] * inverse * factor[c];
        row_codes[c] = static_cast<std::int32_t>(value + std::copysign(0.5F, value));
        sum[c] += row_codes[c];
      }
      std::int8_t* first = codes + term / group * group * width_ + term % group;
      for (int c = 0; c < width_; ++c) first[c * group] = static_cast<std::int8_t>(row_codes[c]);
    }
    std::ranges::transform(sums, rows + 2 * width_,
                           [](std::int32_t sum) { return std::bit_cast<float>(-128 * sum); });
  }

  // The kernel subtracts the levels, so the biases take on their products, with unrounded weights.
  void add_levels(int panel, std::span<const float> levels, float* biases) const {
    std::vector<double> sums(biases, biases + width_);
    for (int k = 0; k < std::ssize(levels); ++k) {
      if (levels[k] == 0) continue;
      for (int c = 0; c < width_; ++c) sums[c] += double{levels[k]} * weights(panel, k)[c];
    }
    std::ranges::copy(sums, biases);
  }

 private:
  static float square(float value) { return value * value; }

  [[nodiscard]] const float* weights(int panel, int term) const {
    return folded_ + (static_cast<std::ptrdiff_t>(panel) * (1 + terms_) + 1 + term) * width_;
  }

  // What makes each row's largest weight `target`, once its columns are multiplied by `columns`.
  [[nodiscard]] std::vector<float> row_factors(int panel, float target,
                                               const std::vector<float>& columns) const {
    std::vector<float> peak(width_, kTiny);
    for (int term = 0; term < terms_; ++term) {
      const float* row = weights(panel, term);
      const float column = columns[term % depth_];
      for (int c = 0; c < width_; ++c) peak[c] = std::max(peak[c], std::abs(row[c] * column));
    }
    for (float& value : peak) value = target / value;
    return peak;
  }

  const Layer& layer_;
  const float* folded_;
  int width_;
  int depth_;
  int terms_;
  std::vector<float> inverse_balance_;
};

}  // namespace

void quantize_weights(const Layer& layer, const float* folded, std::span<const float> levels,
                      float* packed) {
  Quantizer quantizer(layer, folded);
  quantizer.find_balance(packed + layer.end_of_panels());
  std::ranges::copy(levels, packed + layer.end_of_panels() + layer.shape.depth);
  for (int panel = 0; panel < layer.panels(); ++panel) {
    float* rows = packed + layer.first_weight + panel * layer.panel_floats();
    quantizer.write_panel(panel, rows);
    quantizer.add_levels(panel, levels, rows);
  }
}

}  // namespace sbcformer
