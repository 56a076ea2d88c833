#include "runtime/network/quantizing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

namespace sbcformer {
namespace {

constexpr float kLargestCode = 127;  // Two products of -128 would overflow NEON's 16-bit sums.
constexpr float kTiny = 1e-30F;

template <typename Real>
Real square(Real value) {
  return value * value;
}

}  // namespace

Quantizer::Quantizer(const Layer& layer, const float* folded, std::vector<float> levels)
    : layer_(layer),
      folded_(folded),
      width_(layer.kernel->panel),
      depth_(layer.foldings[0].depth()),
      terms_(layer.foldings[0].terms()),
      levels_(std::move(levels)) {
  const ProductForm& form = layer.kernel->form;
  const int groups = form.pairs > 0 ? form.step / form.group : 1;
  for (int at = 0; at < groups; ++at) places_.push_back(form.place(at));
  find_balances();
}

// A channel that training made large meets a column of weights that it made small, and the other
// way round. Scaling each channel by its column's norm undoes that, so that no channel takes all of
// a pixel's 8 bits. Rows count equally, whatever their own size.
void Quantizer::find_balances() {
  // This divides every panel, and the order of the sums must not depend on a panel's width.
  constexpr int kLanes = 8;
  const std::vector<float> ones(depth_, 1);
  std::vector<std::array<float, kLanes>> squares(terms_);
  for (int panel = 0; panel < layer_.panels(); ++panel) {
    const std::vector<float> factors = unit_factors(panel, ones);
    const float* row = weights(panel, 0);
    for (auto& column : squares) {
      std::array sums = column;
      for (int first = 0; first < width_; first += kLanes, row += kLanes) {
#pragma GCC unroll 1  // Unrolled, it is not vectorised.
        for (int c = 0; c < kLanes; ++c) sums[c] += square(row[c] * factors[first + c]);
      }
      column = sums;
    }
  }
  for (int k = 0; k < depth_; ++k) {
    float sum = 0;
    for (int term = k; term < terms_; term += depth_)
      sum = std::accumulate(squares[term].begin(), squares[term].end(), sum);
    const float balance = balances_.emplace_back(std::sqrt(sum));
    inverse_balances_.push_back(balance > 0 ? 1 / balance : 0);
  }
}

void Quantizer::write_panel(int panel, float* rows, float* codes) const {
  const ProductForm& form = layer_.kernel->form;
  const float largest = form.pairs > 0 ? kPairedOffset - 1 : kLargestCode;
  std::vector<float> factors = layer_.is_int8() ? row_factors(panel, largest, inverse_balances_)
                                                : unit_factors(panel, inverse_balances_);
  if (form.has_narrow_sums()) fit_narrow_sums(panel, factors);
  rows = std::ranges::copy(biases(panel), rows).out;
  rows = std::ranges::transform(factors, rows, [](float factor) { return 1 / factor; }).out;
  if (layer_.is_int8()) {
    write_bytes(panel, factors.data(), rows, reinterpret_cast<std::int8_t*>(codes));
  } else {
    write_floats(panel, factors.data(), rows + width_, codes);
  }
}

// Unsigned activations make a 16-bit sum largest when they pick out the weights of one sign. Lowers
// each row's factor until those fit, even if all of them round up.
void Quantizer::fit_narrow_sums(int panel, std::vector<float>& factors) const {
  const ProductForm& form = layer_.kernel->form;
  std::vector<float> worst(width_, kTiny);
  std::vector<float> sum(width_);
  std::vector<float> magnitude(width_);
  for (int step = 0; step < terms_; step += form.step) {
    for (const int half : {0, 2}) {
      std::ranges::fill(sum, 0);
      std::ranges::fill(magnitude, 0);
      for (int term = step + half; term < step + form.step; term += form.group) {
        const float* row = weights(panel, term);
        const float* inverse = &inverse_balances_[term % depth_];
        for (int c = 0; c < width_; ++c) {
          const float first = row[c] * inverse[0];
          const float second = row[width_ + c] * inverse[1];
          sum[c] += first + second;
          magnitude[c] += std::abs(first) + std::abs(second);
        }
      }
      for (int c = 0; c < width_; ++c)
        worst[c] = std::max(worst[c], (magnitude[c] + std::abs(sum[c])) / 2);
    }
  }
  const int room = INT16_MAX / form.largest_code - form.step / 4;
  for (int c = 0; c < width_; ++c) {
    const float share = static_cast<float>(room) / (worst[c] * factors[c]);
    // The largest weight stays a whole number.
    if (share < 1) factors[c] *= std::floor(share * kLargestCode) / kLargestCode;
  }
}

void Quantizer::write_bytes(int panel, const float* factor, float* sums, std::int8_t* codes) const {
  const ProductForm form = layer_.kernel->form;
  const int group = form.group;
  const int parts = layer_.parts();
  const int width = width_;  // A store of a code could be one to a member, for all GCC knows.
  std::vector<std::int32_t> negated((parts + (form.pairs > 0 ? 1 : 0)) * width);
  std::int32_t* less_pairs = negated.data() + parts * width;
  std::vector<std::int32_t> held(2 * group * width);  // The last group, and a pair's second.
  for (int step = 0; step < terms_; step += group * static_cast<int>(places_.size())) {
    std::int32_t* less_codes = &negated[step / (terms_ / parts) * width];
    const float* inverses = &inverse_balances_[step % depth_];
    for (const auto [first, member] : places_) {
      const int offset = form.offset_of(member);
      for (int term = 0; term < group; ++term) {
        const float* row = weights(panel, step + first + term);
        const float inverse = inverses[first + term];
        std::int32_t* own = &held[(2 * term + member / 2) * width];
        for (int c = 0; c < width; ++c) {
          const float value = row[c] * inverse * factor[c];
          const auto code = static_cast<std::int32_t>(value + std::copysign(0.5F, value));
          less_codes[c] -= code;
          own[c] = code + offset;
        }
        for (int c = 0; c < width; ++c) codes[c * group + term] = static_cast<std::int8_t>(own[c]);
        if (member < 2) continue;
        // The kernel's product of the activations has the offsets' product in it too.
        for (int c = 0; c < width; ++c)
          less_pairs[c] -= own[c] * own[c - width] - form.offset_of(1) * offset;
      }
      codes += group * width;
    }
  }
  std::memcpy(sums, negated.data(), negated.size() * sizeof(negated[0]));
}

void Quantizer::write_floats(int panel, const float* factor, float* sums, float* codes) const {
  std::fill_n(sums, width_, 0.0F);
  for (int step = 0; step < terms_; step += layer_.kernel->form.step) {
    const float* inverses = &inverse_balances_[step % depth_];
    for (const auto [term, member] : places_) {
      const float* row = weights(panel, step + term);
      const float inverse = inverses[term];
      for (int c = 0; c < width_; ++c) codes[c] = row[c] * inverse * factor[c];
      if (member == 2) {
        for (int c = 0; c < width_; ++c) sums[c] -= codes[c] * codes[c - width_];
      }
      codes += width_;
    }
  }
}

// The kernel subtracts the levels, so the biases take on their products, with unrounded weights.
std::vector<float> Quantizer::biases(int panel) const {
  std::vector<double> sums(weights(panel, -1), weights(panel, 0));
  for (int k = 0; k < std::ssize(levels_); ++k) {
    if (levels_[k] == 0) continue;
    for (int c = 0; c < width_; ++c) sums[c] += double{levels_[k]} * weights(panel, k)[c];
  }
  return {sums.begin(), sums.end()};
}

// Every depth is a multiple of four, and taking four terms at a time spares most stores.
template <typename Real>
std::vector<Real> Quantizer::row_squares(int panel, const std::vector<float>& columns) const {
  const std::ptrdiff_t width = width_;
  std::vector<Real> sums(width);
  for (int term = 0; term < terms_; term += 4) {
    const float* row = weights(panel, term);
    const float* at = &columns[term % depth_];
    const std::array<Real, 4> column{at[0], at[1], at[2], at[3]};
    for (int c = 0; c < width; ++c) {
      sums[c] += square(row[c] * column[0]) + square(row[width + c] * column[1]) +
                 square(row[2 * width + c] * column[2]) + square(row[3 * width + c] * column[3]);
    }
  }
  return sums;
}

// What makes each row's length one, once its columns are multiplied by `columns`.
std::vector<float> Quantizer::unit_factors(int panel, const std::vector<float>& columns) const {
  std::vector<float> factors = row_squares<float>(panel, columns);
  const auto factor = [](double squares) {
    return 1 / std::max<double>(std::sqrt(squares), kTiny);
  };
  if (std::ranges::all_of(factors, [](float sum) { return sum > kTiny && sum < 1 / kTiny; })) {
    std::ranges::transform(factors, factors.begin(), factor);
  } else {
    std::ranges::transform(row_squares<double>(panel, columns), factors.begin(), factor);
  }
  return factors;
}

// What makes each row's largest weight `target`, once its columns are multiplied by `columns`.
std::vector<float> Quantizer::row_factors(int panel, float target,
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

}  // namespace sbcformer
