// The solver's inner loops on the wide vectors of x86. Eigen uses only those that the whole program
// is compiled for, and at a thousand classes that would take several times as long.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstring>
#include <numbers>
#include <span>
#include <vector>

namespace sbcformer::cli {

// Calls `loop` with a vector of the widest type, and returns how many elements that has covered.
// Eigen does the rest, which is everything on Arm. `loop` must be always_inline.
Eigen::Index on_wide_vectors([[maybe_unused]] const auto& loop) {
#ifdef __x86_64__
  using Floats8 [[gnu::vector_size(32)]] = float;
  using Floats16 [[gnu::vector_size(64)]] = float;
  if (__builtin_cpu_supports("avx512f")) {
    return [&]() __attribute__((target("avx512f"))) {
      return loop(Floats16{});
    }
    ();
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return [&]() __attribute__((target("avx2,fma"))) {
      return loop(Floats8{});
    }
    ();
  }
#endif
  return 0;
}

// From `row` on, covers as many whole tiles two vectors high as fit, and returns the next row.
template <typename Lanes>
[[gnu::always_inline]] inline Eigen::Index add_tiles(Eigen::Index row, const Eigen::MatrixXf& left,
                                                     const auto& right, Eigen::MatrixXf& sums) {
  constexpr int kLanes = sizeof(Lanes) / sizeof(float);
  constexpr int kColumns = kLanes == 16 ? 8 : 4;  // Half of the registers hold sums.
  struct alignas(sizeof(Lanes)) Pair {
    Lanes top;
    Lanes bottom;
  };
  std::vector<Pair> panel(left.cols());  // In `left`, these straddle cache lines and pages.
  for (; row + 2 * kLanes <= sums.rows(); row += 2 * kLanes) {
    for (Eigen::Index term = 0; term < left.cols(); ++term) {
      std::memcpy(&panel[term], &left(row, term), sizeof(Pair));
    }
    for (Eigen::Index first = 0; first < sums.cols(); first += kColumns) {
      // A last tile that is too narrow repeats its last column.
      const auto column = [&](int i) { return std::min(first + i, sums.cols() - 1); };
      Lanes upper[kColumns];
      Lanes lower[kColumns];
#pragma GCC unroll 8
      for (int i = 0; i < kColumns; ++i) {
        std::memcpy(&upper[i], &sums(row, column(i)), sizeof(Lanes));
        std::memcpy(&lower[i], &sums(row + kLanes, column(i)), sizeof(Lanes));
      }
      for (Eigen::Index term = 0; term < left.cols(); ++term) {
#pragma GCC unroll 8
        for (int i = 0; i < kColumns; ++i) {
          const float factor = right(term, column(i));
          upper[i] += panel[term].top * factor;
          lower[i] += panel[term].bottom * factor;
        }
      }
#pragma GCC unroll 8
      for (int i = 0; i < kColumns; ++i) {
        std::memcpy(&sums(row, column(i)), &upper[i], sizeof(Lanes));
        std::memcpy(&sums(row + kLanes, column(i)), &lower[i], sizeof(Lanes));
      }
    }
  }
  return row;
}

// sums += left * right
void add_product(const Eigen::MatrixXf& left, const auto& right, Eigen::MatrixXf& sums) {
  const Eigen::Index rest =
      sums.rows() -
      on_wide_vectors([&]<typename Lanes>(const Lanes&) __attribute__((always_inline)) {
        using Floats4 [[gnu::vector_size(16)]] = float;
        return add_tiles<Floats4>(add_tiles<Lanes>(0, left, right, sums), left, right, sums);
      });
  sums.bottomRows(rest).noalias() += left.bottomRows(rest) * right;
}

Eigen::MatrixXf product(const Eigen::MatrixXf& left, const auto& right) {
  Eigen::MatrixXf sums = Eigen::MatrixXf::Zero(left.rows(), right.cols());
  add_product(left, right, sums);
  return sums;
}

// Lower powers would lead to subnormal numbers, which are slow.
inline constexpr float kLowestPower = -30;

// e^x = 2^n e^r, where n is whole and e^r is close enough to 1 for six terms of its series.
template <typename Lanes>
[[gnu::always_inline]] inline Eigen::Index exponentiate_vectors(std::span<float> values,
                                                                float highest) {
  using Integers [[gnu::vector_size(sizeof(Lanes))]] = unsigned;
  constexpr std::size_t kLanes = sizeof(Lanes) / sizeof(float);
  constexpr float kRounder =
      0x1.8p23F;  // Adding it leaves the nearest whole number in the low bits.
  std::size_t done = 0;
  for (; done + kLanes <= values.size(); done += kLanes) {
    Lanes x;
    std::memcpy(&x, &values[done], sizeof x);
    x -= highest;
    x = x < kLowestPower ? kLowestPower : x;
    const Lanes rounded = x * std::numbers::log2e_v<float> + kRounder;
    const Lanes r = x - (rounded - kRounder) * std::numbers::ln2_v<float>;
    const Lanes series =
        1 + r * (1 + r * (1 / 2.F + r * (1 / 6.F + r * (1 / 24.F + r * (1 / 120.F)))));
    const Integers bits =
        reinterpret_cast<Integers>(series) + (reinterpret_cast<Integers>(rounded) << 23);
    std::memcpy(&values[done], &bits, sizeof bits);
  }
  return static_cast<Eigen::Index>(done);
}

// values = e^(values - highest)
inline void exponentiate(Eigen::Ref<Eigen::ArrayXf> values, float highest) {
  const Eigen::Index rest =
      values.size() -
      on_wide_vectors([&]<typename Lanes>(const Lanes&) __attribute__((always_inline)) {
        return exponentiate_vectors<Lanes>(std::span(values.data(), values.size()), highest);
      });
  values.tail(rest) = (values.tail(rest) - highest).max(kLowestPower).exp();
}

}  // namespace sbcformer::cli
