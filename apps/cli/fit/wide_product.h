// Matrix products on the wide vectors of x86. Eigen uses only those that the whole program is
// compiled for, and at a thousand classes that would take several times as long.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstring>

namespace sbcformer::cli {

// Covers as many whole tiles of two vectors by four columns as fit, and returns their rows.
template <typename Lanes>
[[gnu::always_inline]] inline Eigen::Index add_tiles(const Eigen::MatrixXf& left, const auto& right,
                                                     Eigen::MatrixXf& sums) {
  constexpr int kLanes = sizeof(Lanes) / sizeof(float);
  constexpr int kColumns = 4;
  Eigen::Index row = 0;
  for (; row + 2 * kLanes <= sums.rows(); row += 2 * kLanes) {
    for (Eigen::Index first = 0; first < sums.cols(); first += kColumns) {
      // A last tile that is too narrow repeats its last column.
      const auto column = [&](int i) { return std::min(first + i, sums.cols() - 1); };
      Lanes upper[kColumns];
      Lanes lower[kColumns];
#pragma GCC unroll 4
      for (int i = 0; i < kColumns; ++i) {
        std::memcpy(&upper[i], &sums(row, column(i)), sizeof(Lanes));
        std::memcpy(&lower[i], &sums(row + kLanes, column(i)), sizeof(Lanes));
      }
      for (Eigen::Index term = 0; term < left.cols(); ++term) {
        Lanes top;
        Lanes bottom;
        std::memcpy(&top, &left(row, term), sizeof top);
        std::memcpy(&bottom, &left(row + kLanes, term), sizeof bottom);
#pragma GCC unroll 4
        for (int i = 0; i < kColumns; ++i) {
          const float factor = right(term, column(i));
          upper[i] += top * factor;
          lower[i] += bottom * factor;
        }
      }
#pragma GCC unroll 4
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
  Eigen::Index rest = sums.rows();
#ifdef __x86_64__
  using Floats8 [[gnu::vector_size(32)]] = float;
  using Floats16 [[gnu::vector_size(64)]] = float;
  if (__builtin_cpu_supports("avx512f")) {
    rest -= [&]() __attribute__((target("avx512f"))) {
      return add_tiles<Floats16>(left, right, sums);
    }
    ();
  } else if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    rest -= [&]() __attribute__((target("avx2,fma"))) {
      return add_tiles<Floats8>(left, right, sums);
    }
    ();
  }
#endif
  sums.bottomRows(rest).noalias() += left.bottomRows(rest) * right;
}

}  // namespace sbcformer::cli
